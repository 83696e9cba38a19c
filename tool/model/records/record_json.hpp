#pragma once

#include "model/artifact.hpp"
#include "model/records/contents.hpp"
#include "model/records/step_record.hpp"
#include "support/json.hpp"

namespace slipway {

// Records in JSON: an object of them by id, in which each names its needs by id. A shared record is stored once.

class RecordWriter {
public:
    // Returns the id.
    std::string add(const RecordPtr& record);
    [[nodiscard]] Json json() const;

private:
    std::map<std::string, RecordPtr> records_;
};

class RecordReader {
public:
    explicit RecordReader(const Json& records) : records_(records) {}
    // Null for an empty id. Throws if the record or one below it is missing or damaged.
    RecordPtr get(const std::string& id) { return id.empty() ? nullptr : read(id, 0); }

private:
    RecordPtr read(const std::string& id, int depth);

    // Sorted, for quick look-ups.
    nlohmann::json records_;
    std::map<std::string, RecordPtr> read_;
};

// Empty fields are left out.
Json contents_json(const Contents& contents);
Contents contents_from(const Json& json);

Json origin_json(const Origin& origin);
Origin origin_from(const Json& json);

}  // namespace slipway
