#include "publish/publish.hpp"

#include <mutex>

#include "model/manifest.hpp"
#include "publish/asset_names.hpp"
#include "publish/gate.hpp"
#include "publish/release_target.hpp"
#include "support/error.hpp"
#include "support/fingerprint.hpp"
#include "support/parallel.hpp"

namespace slipway {
namespace {

template <class Visit>
void for_each_target(const PublishSpec& spec, const Visit& visit) {
    for (const GithubTarget& target : spec.github) visit(target);
}

std::vector<Publication> ship(const PublishSpec& spec, const Shipment& shipment, const PublishOptions& given) {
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
        for_each_target(spec, [&](const auto& target) { publish_to(target, shipment, rehearsal); });
    }
    std::vector<Publication> publications;
    for_each_target(spec, [&](const auto& target) { publications.push_back(publish_to(target, shipment, options)); });
    return publications;
}

bool is_checksum_list(const LocalFile& file) {
    const std::string name = lower(file.name);
    const bool named_so = name.ends_with("sums") || name.ends_with("sums.txt") || name.ends_with(".sha256");
    return named_so && file.size < (std::uint64_t{1} << 20U);
}

}  // namespace

void check_credentials(const PublishSpec& spec) {
    for_each_target(spec, [](const auto& target) { check_access(target); });
}

std::vector<Publication> publish(const PublishSpec& spec, const std::vector<Artifact>& planned, const fs::path& folder,
                                 const PublishOptions& options) {
    const std::vector<Artifact> artifacts = pass_gate(spec, planned, folder);
    Shipment shipment{.build = spec.version};
    for (const Artifact& artifact : artifacts) {
        shipment.files.push_back({artifact.file, folder / artifact.file, artifact.size, artifact.sha256});
    }
    // The folder's own list may name more files than were planned.
    const TempDir scratch;
    if (!artifacts.empty()) {
        write_file(scratch / checksums_name, checksums_text(artifacts));
        shipment.files.push_back(local_file(scratch / checksums_name));
        shipment.files.back().is_index = true;
    }
    return ship(spec, shipment, options);
}

std::vector<Publication> upload_files(const PublishSpec& spec, const std::vector<fs::path>& files,
                                      const PublishOptions& options) {
    Mistakes mistakes;
    Shipment shipment;
    for (const fs::path& path : files) {
        const auto twin = std::ranges::find(shipment.files, path.filename().string(), &LocalFile::name);
        if (!fs::is_regular_file(path)) {
            mistakes.add(fs::is_directory(path) ? UsageError{path.string() + " is a folder",
                                                             "name the files in it, as in " + (path / "*").string()}
                                                : UsageError{path.string() + " is not a file", "check the name"});
        } else if (twin == shipment.files.end()) {
            shipment.files.push_back({.name = path.filename(), .path = path, .size = fs::file_size(path)});
        } else if (!fs::equivalent(twin->path, path)) {
            mistakes.add(UsageError{fmt::format("{} and {} have the same name", twin->path.string(), path.string()),
                                    "rename one"});
        }
    }
    mistakes.throw_if_any();
    // Early, so that nobody waits for a file to be hashed only to hear that it is too large.
    if (std::ranges::count(spec.github, "", &GithubTarget::server) > 0) check_github_limits(shipment.files);

    parallel_for(shipment.files.size(), core_count(), [&](std::size_t i) {
        shipment.files[i] = local_file(shipment.files[i].path);
        shipment.files[i].is_index = is_checksum_list(shipment.files[i]);
    });
    Variables digests;
    for (const LocalFile& file : shipment.files) digests[file.name] = file.sha256;
    shipment.build = fingerprint(digests).substr(0, 12);
    return ship(spec, shipment, options);
}

}  // namespace slipway
