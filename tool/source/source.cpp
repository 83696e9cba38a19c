#include "source/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>

#include "source/download.hpp"
#include "source/history.hpp"
#include "source/patch.hpp"
#include "source/unpacker.hpp"
#include "source/upstream.hpp"
#include "support/error.hpp"
#include "support/tree_stamp.hpp"
#include "support/url.hpp"

// The store:
//   git/HASH/         a bare mirror for each URL
//   downloads/SHA256  files by their content
//   trees/DIGEST/     `tree`, and in `epoch` its epoch and its stamp
// Each entry has its lock beside it.
namespace slipway {
namespace {

// Raise it when the same inputs would give another tree.
constexpr int tree_layout = 1;

Upstream upstream_of(const SourceSpec& spec, const SourceOptions& options, Log& log) {
    if (!spec.git.empty()) return git_upstream(spec, options, log);
    if (!spec.url.empty()) return archive_upstream(spec, options, log);
    if (!spec.path.empty()) return folder_upstream(spec, options, log);
    return {.identity = "archives only", .write = [](const fs::path& tree) {
                fs::create_directories(tree);
                return WrittenTree{};
            }};
}

Patch load_patch(const PatchSpec& spec, const SourceOptions& options, Log& log) {
    const fs::path file = spec.url.empty() ? spec.path : download(spec.url, spec.sha256, options, log);
    if (!fs::is_regular_file(file)) {
        throw Error{fmt::format("the patch {} does not exist", file.string()), "correct `source.patches`"};
    }
    Patch patch{.name = spec.name, .text = read_file(file), .strip = spec.strip};
    if (!spec.sha256.empty()) require_checksum(spec.name, sha256_of(patch.text), spec.sha256);
    return patch;
}

// Leaves nothing of the umask and the clock.
void normalise_tree(const fs::path& path, std::int64_t epoch) {
    const fs::file_status status = fs::symlink_status(path);
    if (fs::is_directory(status)) {
        for (const auto& entry : fs::directory_iterator{path}) normalise_tree(entry.path(), epoch);
    }
    if (!fs::is_symlink(status)) {
        const bool executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
        fs::permissions(path, static_cast<fs::perms>(executable ? 0755 : 0644));
    }
    const std::array<timespec, 2> times{{{.tv_sec = epoch}, {.tv_sec = epoch}}};
    if (::utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) != 0) {
        throw_errno("set the time of " + path.string());
    }
}

// Nothing if the entry is missing or has been changed.
std::optional<std::int64_t> stored_epoch(const fs::path& entry) {
    const Strings stored = fs::exists(entry / "epoch") ? words(read_file(entry / "epoch")) : Strings{};
    if (stored.size() != 2 || !fs::exists(entry / "tree") ||
        stored[1] != fingerprint(stored[0], tree_stamp(entry / "tree", StampBy::size_and_time)))
        return std::nullopt;
    return parse_number(stored[0]);
}

// Returns the epoch.
std::int64_t make_entry(const fs::path& entry, const Upstream& upstream, const SourceSpec& spec,
                        const std::vector<fs::path>& archives, const std::vector<Patch>& patches, Log& log) {
    const fs::path tree = entry / "tree";
    const WrittenTree written = upstream.write(tree);
    for (std::size_t i = 0; i < archives.size(); ++i) {
        log.line("unpacking " + public_url(spec.archives[i].url));
        unpack_archive(archives[i], spec.archives[i], tree);
    }
    for (const Patch& patch : patches) {
        log.line("applying " + patch.name);
        apply_patch(patch, tree, has(written.repositories, tree));
    }
    const std::int64_t epoch = spec.epoch.value_or(written.epoch);
    normalise_tree(tree, epoch);
    for (const fs::path& repository : written.repositories) index_working_tree(repository);
    write_file(
        entry / "epoch",
        fmt::format("{} {}\n", epoch, fingerprint(std::to_string(epoch), tree_stamp(tree, StampBy::size_and_time))));
    return epoch;
}

}  // namespace

SourceTree prepare_source(const SourceSpec& spec, const SourceOptions& options, Log& log) {
    const Upstream upstream = upstream_of(spec, options, log);
    SourceRecord record = upstream.record;
    std::vector<Patch> patches;
    record.digest = fingerprint(tree_layout, upstream.identity, spec.epoch);
    std::vector<fs::path> archives;
    for (const InputArchive& archive : spec.archives) {
        archives.push_back(download(archive.url, archive.sha256, options, log));
        record.archives.emplace_back(public_url(archive.url), archives.back().filename());
        record.digest = fingerprint(record.digest, record.archives.back().second, archive.only, archive.into);
    }
    for (const PatchSpec& patch : spec.patches) {
        patches.push_back(load_patch(patch, options, log));
        record.patches.emplace_back(patch.name, sha256_of(patches.back().text));
        record.digest = fingerprint(record.digest, record.patches.back().second, patch.strip);
    }

    const fs::path entry = options.store / "trees" / record.digest;
    const FileLock lock{entry.string() + ".lock"};
    std::optional<std::int64_t> epoch = stored_epoch(entry);
    if (!epoch) {
        const TempDir work{options.scratch};
        epoch = make_entry(work / "entry", upstream, spec, archives, patches, log);
        remove_tree(entry);
        fs::rename(work / "entry", entry);
    }
    record.epoch = *epoch;
    mark_used(entry);
    return {.path = entry / "tree", .record = record};
}

}  // namespace slipway
