#pragma once

#include "publish/publish.hpp"
#include "sign/openpgp.hpp"

namespace slipway {

struct LocalFile {
    std::string name;
    fs::path path;
    std::uint64_t size = 0;
    std::string sha256;
    // It describes other files, as SHA256SUMS does, and so goes up after them.
    bool is_index = false;
    // For an artifact.
    std::optional<Format> format;
    std::vector<Platform> platforms;
};

// What goes to the targets.
struct ReleaseFiles {
    // Tells the builds of a rolling release apart: the version.
    std::string build;
    std::vector<LocalFile> files;
    std::string name;
    std::optional<SigningKey> key;
    // The folders of kept files that passed the gate, by the name of their check.
    std::map<std::string, fs::path> kept;
};

// Reads the file for its size and digest.
LocalFile local_file(const fs::path& path);

// Writes `text` into `folder` as a file that describes others.
LocalFile index_file(const fs::path& folder, const std::string& name, std::string_view text);

// Throws one Error that lists all of the problems, if there are any.
void refuse_if_any(const std::string& what, const Strings& problems, const Strings& hints);

// Calls `work` for each file, `jobs` at once; the indexes start when all others are done.
void for_each_file(const std::vector<LocalFile>& files, int jobs, const std::function<void(std::size_t)>& work);

// Reports the start of an upload, and every few seconds how far it is.
std::function<void(std::uint64_t)> upload_progress(const LocalFile& file, const PublishOptions& options);

}  // namespace slipway
