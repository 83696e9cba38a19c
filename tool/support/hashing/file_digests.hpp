#pragma once

#include <array>
#include <map>
#include <mutex>

#include "support/files.hpp"

namespace slipway {

// The SHA-256 of files, each read only once for as long as it stays the same. That is told by its inode, its size and
// its times, among them the time of the inode's last change, which no program can set back. Safe to share between
// threads.
class FileDigests {
public:
    FileDigests() = default;
    // Starts with what `save` wrote to this file, unless that is missing or damaged.
    explicit FileDigests(fs::path file);

    std::string sha256(const fs::path& path);
    // For a file that the caller has just written, and that nobody else may write.
    void remember(const fs::path& path, const std::string& sha256);
    // Keeps the digests that were asked for, and drops the rest.
    void save();

private:
    using Identity = std::array<std::int64_t, 5>;
    struct Known {
        std::array<char, 64> sha256{};
        bool used = false;
    };

    static Identity identity_of(const fs::path& path);
    void add(const Identity& identity, const std::string& sha256);

    fs::path file_;
    std::mutex mutex_;
    std::map<Identity, Known> known_;
    bool has_new_ = false;
};

// For the large files that several parts of one command look at, such as artifacts. Nothing outlasts the process.
std::string sha256_read_once(const fs::path& path);

}  // namespace slipway
