#include "source/download.hpp"
#include "source/unpacker.hpp"
#include "source/upstream.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

// Steps into a single top folder.
fs::path content_root(const fs::path& folder) {
    const std::vector<fs::directory_entry> top{fs::directory_iterator{folder}, {}};
    return top.size() == 1 && fs::is_directory(top[0].symlink_status()) ? top[0].path() : folder;
}

}  // namespace

Upstream archive_upstream(const SourceSpec& spec, const SourceOptions& options, Log& log) {
    const auto fetch = [&spec, &options, &log](const std::string& sha256) {
        return download(spec.url, sha256, options, log);
    };
    const std::string sha256 = spec.sha256.empty() ? fetch("").filename().string() : lower(spec.sha256);
    const std::string origin = public_url(spec.url);
    return {.record = {.origin = origin},
            .identity = fingerprint("archive", sha256),
            .write = [fetch, sha256, origin](const fs::path& tree) {
                const fs::path unpacked = tree.string() + ".unpacked";
                const std::int64_t newest = unpack_archive(fetch(sha256), {.url = origin}, unpacked);
                fs::rename(content_root(unpacked), tree);
                remove_tree(unpacked);
                return WrittenTree{.epoch = newest > 0 ? newest : fixed_epoch};
            }};
}

}  // namespace slipway
