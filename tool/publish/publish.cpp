#include "publish/publish.hpp"

#include <ctime>
#include <mutex>

#include "model/manifest.hpp"
#include "publish/gate.hpp"
#include "publish/install_script.hpp"
#include "publish/releases/asset_names.hpp"
#include "publish/targets.hpp"
#include "support/error.hpp"
#include "support/hashing/fingerprint.hpp"
#include "support/parallel.hpp"

namespace slipway {
namespace {

template <class Visit>
void for_each_target(const PublishSpec& spec, const Visit& visit) {
    std::ranges::for_each(spec.stores, visit);
    std::ranges::for_each(spec.repositories, visit);
    std::ranges::for_each(spec.branches, visit);
    // Last, because publishing a release is what tells the world.
    std::ranges::for_each(spec.releases, visit);
}

std::vector<Publication> ship(const PublishSpec& spec, const ReleaseFiles& outgoing, const PublishOptions& given) {
    std::mutex mutex;
    PublishOptions options = given;
    options.progress = [&](const std::string& line) {
        const std::scoped_lock lock{mutex};
        if (given.progress) given.progress(printable(line));
    };
    std::size_t targets = 0;
    for_each_target(spec, [&](const auto& /*target*/) { ++targets; });
    // Whatever the last target would refuse must be known before the first is written to.
    if (targets > 1 && !options.dry_run) {
        PublishOptions rehearsal = options;
        rehearsal.dry_run = true;
        for_each_target(spec, [&](const auto& target) { publish_to(target, outgoing, rehearsal); });
    }
    std::vector<Publication> publications;
    for_each_target(spec, [&](const auto& target) { publications.push_back(publish_to(target, outgoing, options)); });
    return publications;
}

std::optional<SigningKey> signing_key_of(const PublishSpec& spec) {
    return spec.signing_key.empty() ? std::nullopt : std::optional{find_signing_key(spec.signing_key)};
}

// An `earlier` one that still holds is kept, because some kinds of key never sign the same way twice.
std::string signature_for(const SigningKey& key, const std::string& text, const fs::path& earlier,
                          const Manifest& manifest) {
    if (fs::exists(earlier) && is_signed_by(key, text, read_file(earlier))) return read_file(earlier);
    std::int64_t epoch = 0;
    for (const CellRecord& cell : manifest.cells) epoch = std::max(epoch, cell.source.epoch);
    return openpgp_sign(key, text, SignatureForm::armored, epoch);
}

LocalFile artifact_file(const PublishSpec& spec, const Artifact& artifact, const fs::path& folder) {
    LocalFile file{.name = artifact.file,
                   .path = folder / artifact.file,
                   .size = artifact.size,
                   .sha256 = artifact.sha256,
                   .format = artifact.format};
    for (const std::string& cell : artifact.cells) {
        if (spec.platforms.contains(cell)) file.platforms.push_back(spec.platforms.at(cell));
    }
    return file;
}

// A tag that exists is never moved, so the release would claim a commit that it was not built from.
void require_tags_on_built_commit(const PublishSpec& spec, const PublishOptions& options) {
    for (const ReleaseTarget& target : spec.releases) {
        if (target.tagged_commit.empty() || target.tagged_commit == target.commit) continue;
        const std::string problem = fmt::format("the tag {} is on commit {:.12}, and the release was built from {:.12}",
                                                target.tag, target.tagged_commit, target.commit);
        if (!options.replace)
            throw Error{
                "refusing to publish: " + problem,
                "build the tagged commit, or use a new version or --tag; to publish it all the same, add --replace"};
        if (options.progress) options.progress("warning: " + problem);
    }
}

bool is_checksum_list(const LocalFile& file) {
    const std::string name = lower(file.name);
    const bool named_so = name.ends_with("sums") || name.ends_with("sums.txt") || name.ends_with(".sha256");
    return named_so && file.size < (std::uint64_t{1} << 20U);
}

}  // namespace

void check_signing_key(const PublishSpec& spec) {
    if (const auto key = signing_key_of(spec)) openpgp_sign(*key, "", SignatureForm::binary, std::time(nullptr));
}

void check_credentials(const PublishSpec& spec) {
    for_each_target(spec, [](const auto& target) { check_access(target); });
    check_benchmark_access(spec);
}

std::vector<Publication> publish(const PublishSpec& spec, const std::vector<Artifact>& planned,
                                 const Manifest& manifest, const fs::path& folder, const PublishOptions& options) {
    const std::optional<SigningKey> key = signing_key_of(spec);
    const Manifest passed = pass_gate(spec, planned, manifest, folder, key);
    require_tags_on_built_commit(spec, options);
    ReleaseFiles outgoing{
        .build = spec.version, .name = spec.name, .key = key, .kept = pass_kept_files(spec, passed, folder)};
    for (const Artifact& artifact : passed.artifacts) outgoing.files.push_back(artifact_file(spec, artifact, folder));
    if (outgoing.files.empty()) return ship(spec, outgoing, options);

    // The folder's own list may name more files than were planned.
    Variables extras{{std::string{checksums_name}, checksums_text(passed.artifacts)}};
    if (spec.install_script) extras[install_script_name] = install_script_text(spec, outgoing.files);
    if (outgoing.key) {
        for (const std::string& name : keys_of(extras)) {
            extras[name + ".asc"] = signature_for(*outgoing.key, extras[name], folder / (name + ".asc"), passed);
        }
    }
    const TempDir scratch;
    for (const auto& [name, text] : extras) {
        outgoing.files.push_back(index_file(scratch.path(), name, text));
        // With no targets the output folder is the release, so it gets the script too.
        if (name.starts_with(install_script_name) && !options.dry_run) write_file(folder / name, text);
    }
    return ship(spec, outgoing, options);
}

void sign_checksums(const PublishSpec& spec, const fs::path& folder) {
    const fs::path list = folder / checksums_name;
    const fs::path signature = list.string() + ".asc";
    const std::optional<Manifest> manifest = read_manifest(folder);
    if (const auto key = signing_key_of(spec); key && manifest && fs::exists(list)) {
        write_file(signature, signature_for(*key, read_file(list), signature, *manifest));
    }
}

std::vector<Publication> upload_files(const PublishSpec& spec, const std::vector<fs::path>& files,
                                      const PublishOptions& options) {
    Mistakes mistakes;
    ReleaseFiles outgoing;
    for (const fs::path& path : files) {
        const auto twin = std::ranges::find(outgoing.files, path.filename().string(), &LocalFile::name);
        if (!fs::is_regular_file(path)) {
            mistakes.add(fs::is_directory(path) ? UsageError{path.string() + " is a folder",
                                                             "name the files in it, as in " + (path / "*").string()}
                                                : UsageError{path.string() + " is not a file", "check the name"});
        } else if (twin == outgoing.files.end()) {
            outgoing.files.push_back({.name = path.filename(), .path = path, .size = fs::file_size(path)});
        } else if (!fs::equivalent(twin->path, path)) {
            mistakes.add(UsageError{fmt::format("{} and {} have the same name", twin->path.string(), path.string()),
                                    "rename one"});
        }
    }
    mistakes.throw_if_any();
    // Early, so that nobody waits for a file to be hashed only to hear that it is too large.
    if (std::ranges::count(spec.releases, "", &ReleaseTarget::server) > 0) check_github_limits(outgoing.files);

    parallel_for(outgoing.files.size(), core_count(), [&](std::size_t i) {
        outgoing.files[i] = local_file(outgoing.files[i].path);
        outgoing.files[i].is_index = is_checksum_list(outgoing.files[i]);
    });
    Variables digests;
    for (const LocalFile& file : outgoing.files) digests[file.name] = file.sha256;
    outgoing.build = fingerprint(digests).substr(0, 12);
    return ship(spec, outgoing, options);
}

}  // namespace slipway
