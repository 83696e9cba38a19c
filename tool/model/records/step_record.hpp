#pragma once

#include <functional>
#include <map>
#include <memory>

#include "model/records/step_kind.hpp"
#include "support/text.hpp"

namespace slipway {

// All that one step can see, by name. It holds no path of the host and no secret, so it can be stored and sent on.
struct StepInputs {
    StepKind kind{};
    int revision = 0;
    // What the recipe says. Known at plan time.
    Variables settings;
    // The project's files and commits that it reads, such as a patch or a Dockerfile. Known in any checkout.
    Variables files;
    // The digests of what it takes from earlier steps.
    Variables inputs;
    // What it sees of the machine that runs it: index URLs, the GPU, the host's tools, mounts.
    Variables observed;

    // The step's key in the cache.
    [[nodiscard]] std::string key() const;
};

struct StepRecord;
using RecordPtr = std::shared_ptr<const StepRecord>;

// One run of a step, with the runs that it built on. An artifact's record is thus the whole chain that made it.
struct StepRecord {
    // "CELL/NAME" in the whole plan.
    std::string step;
    StepInputs inputs;
    // The digest of what it made. Empty if it has not finished.
    std::string output;
    // These help to explain a difference, but are never one themselves: the --set values, the source's place.
    Variables notes;
    std::map<StepKind, RecordPtr> needs;
    // The hash of all of the above. `seal` sets it.
    std::string id;

    // This record or the nearest one of that kind below it. Null if there is none.
    [[nodiscard]] const StepRecord* find(StepKind kind) const;
    void for_each(const std::function<void(const StepRecord&)>& visit) const;
    // The hash of the settings of the whole chain.
    [[nodiscard]] std::string settings_digest() const;
};

RecordPtr seal(StepRecord record);

// Among the `notes`, before the name of each input.
inline constexpr std::string_view given_input_start = "--set ";
// Those notes, by the input's name.
Variables given_inputs(const StepRecord& record);

// The revision in a record that was made up for a manifest of format 1, which had none.
inline constexpr int migrated_revision = 0;
// Among the `files` of a source.
inline constexpr const char* commit_name = "commit";
std::string patch_fact(std::size_t index, const std::string& name);
std::string archive_fact(std::size_t index);
// Among the `files` of an install test: the digest of the recipe's wheel of that name, which it was offered.
inline std::string sibling_fact(const std::string& name) { return "the wheel of " + name; }
// Among the `observed` of a source.
inline constexpr const char* tags_name = "the list of tags";
// Among the `notes` of a source: its folder or repository.
inline constexpr const char* origin_note = "place";
// Among the `files` that a plan expects: this cannot be told here, as for a download without a checksum.
inline constexpr const char* unknown_value = "?";

// How a record holds a value: as it is if that is short and plain, else as its digest. A secret, and a text that holds
// one of `private_values`, is always a digest. Both forms of one value are equal in keys and comparisons.
std::string recorded_value(const std::string& value, const Strings& private_values = {});
// Names are stored in ASCII, since JSON cannot hold every file name.
std::string recorded_name(std::string_view name);
bool same_recorded_value(const std::string& first, const std::string& second);
// The hash of recorded values.
std::string digest_of_values(const Variables& values);

}  // namespace slipway
