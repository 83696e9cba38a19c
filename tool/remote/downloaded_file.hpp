#pragma once

#include <functional>

#include "support/files.hpp"
#include "support/hashing/hash.hpp"

namespace slipway {

// One attempt at a download, hashed as it arrives. The file appears only on `commit`.
class DownloadedFile {
public:
    explicit DownloadedFile(const fs::path& destination) : file_{destination} {}

    // For `HttpRequest::receive`.
    std::function<void(std::string_view)> receiver() {
        return [this](std::string_view bytes) {
            file_.write(bytes);
            hash_.update(bytes);
            size_ += bytes.size();
        };
    }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    // Call it once, after the last byte.
    std::string sha256() { return hash_.hex(); }
    void commit() { file_.commit(); }

private:
    PendingFile file_;
    Hash hash_;
    std::uint64_t size_ = 0;
};

}  // namespace slipway
