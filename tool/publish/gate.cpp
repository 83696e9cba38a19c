#include "publish/gate.hpp"

#include "package/rpm/rpm_signing.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace slipway {
namespace {

struct Objection {
    std::string problem;
    std::string hint;
};

Objection objection_to(const Artifact& planned, const Artifact* built, const fs::path& path, const PublishSpec& spec) {
    const std::string build_again = "`slipway build` makes what is missing or changed";
    if (!fs::is_regular_file(path)) return {"is missing", build_again};
    if (built == nullptr) return {fmt::format("is not in {}", manifest_name), build_again};
    const LocalFile file = local_file(path);
    if (file.sha256 != built->sha256 || file.size != built->size)
        return {"has changed since it was built", build_again};

    if (built->format == Format::rpm && !spec.signing_key.empty() &&
        !is_rpm_signed_by(find_signing_key(spec.signing_key), path)) {
        return {"was built before the recipe asked for signatures by this key", build_again};
    }
    if (built->settings != planned.settings) {
        return {"was built with other inputs or another recipe", "give the same --set as to the build, or build again"};
    }
    // A pass counts only for the tests that the recipe has now.
    Artifact judged = *built;
    if (!planned.tests.empty()) judged.judge(planned);
    const std::string reason = judged.reason.empty() ? "" : ": " + judged.reason;
    if (judged.verified == Verified::failed) {
        return {"failed verification" + reason,
                "fix what failed, then run `slipway release`; the logs are in the output folder"};
    }
    const auto allows = [&](const std::string& pattern) { return glob_match(pattern, built->file); };
    if (judged.verified == Verified::not_run && std::ranges::none_of(spec.allow_unverified, allows)) {
        return {"is not verified" + reason,
                "run `slipway verify`, or name the exception in `publish.allow-unverified`"};
    }
    return {};
}

}  // namespace

Manifest release_manifest(const PublishSpec& spec, const fs::path& folder) {
    std::optional<Manifest> manifest = read_manifest(folder);
    if (!manifest) {
        throw Error{fmt::format("refusing to publish: {} has no {}", folder.string(), manifest_name),
                    "run `slipway build` and `slipway verify` first, or name their folder with --out"};
    }
    if (manifest->name != spec.name || manifest->version != spec.version) {
        throw Error{fmt::format("refusing to publish {} {}: {} holds {} {}", spec.name, spec.version, folder.string(),
                                manifest->name, manifest->version),
                    "give the same --tag, --channel and --set as to the build, or build again"};
    }
    return std::move(*manifest);
}

void require_unchanged(const KeptFiles& kept, const fs::path& folder) {
    const fs::path path = folder / kept_folder / kept.folder;
    if (folder_digest(path) != kept.digest)
        throw Error{path.string() + " has changed since its check ran", "run `slipway build` to restore it"};
}

std::map<std::string, fs::path> pass_kept_files(const PublishSpec& spec, const Manifest& manifest,
                                                const fs::path& folder) {
    std::map<std::string, fs::path> folders;
    for (const BranchTarget& branch : spec.branches) {
        for (const std::string& name : spec.kept) {
            if (name != branch.from && !name.starts_with(branch.from + "/")) continue;
            const auto kept = std::ranges::find(manifest.kept, name, &KeptFiles::folder);
            if (kept == manifest.kept.end() || !spec.checks.contains(kept->checks) ||
                !manifest.passed_checks.contains(kept->checks)) {
                throw Error{fmt::format("refusing to publish the files of '{}': its checks have not passed", name),
                            "run `slipway build`"};
            }
            require_unchanged(*kept, folder);
            folders[branch.from] = fs::absolute(folder / kept_folder / branch.from);
        }
    }
    return folders;
}

Manifest pass_gate(const PublishSpec& spec, const std::vector<Artifact>& planned, const fs::path& folder) {
    const Manifest manifest = release_manifest(spec, folder);
    std::vector<Objection> objections(planned.size());
    parallel_for(planned.size(), core_count(), [&](std::size_t i) {
        objections[i] = objection_to(planned[i], manifest.find(planned[i].file), folder / planned[i].file, spec);
    });

    Strings problems;
    Strings hints;
    Manifest passed = manifest;
    passed.artifacts.clear();
    for (std::size_t i = 0; i < planned.size(); ++i) {
        if (objections[i].problem.empty()) {
            passed.artifacts.push_back(*manifest.find(planned[i].file));
            passed.artifacts.back().cells = planned[i].cells;
        } else {
            problems.push_back(fmt::format("{} {}", planned[i].file, objections[i].problem));
            hints.push_back(objections[i].hint);
        }
    }
    for (const auto& [key, cell] : spec.checks) {
        if (manifest.passed_checks.contains(key)) continue;
        problems.push_back(fmt::format("the checks of {} have not passed", cell));
        hints.emplace_back("run `slipway build` for that cell, with the same --set");
    }
    refuse_if_any("refusing to publish", problems, hints);
    return passed;
}

}  // namespace slipway
