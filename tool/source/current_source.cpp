#include "source/current_source.hpp"

#include "model/records/step_record.hpp"
#include "plan/step_settings.hpp"
#include "source/mirror.hpp"
#include "source/upstream.hpp"
#include "support/error.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

void add_git_commit(const SourceSpec& spec, const SourceOptions& options, CurrentSource& source) {
    std::string& commit = source.files[commit_name] = unknown_value;
    // The ref is among the settings, and a commit's id cannot come to mean another.
    if (is_full_commit(spec.ref)) return;
    const GitRemote remote{spec.git};
    Variables refs;
    try {
        refs = remote.list_refs({.folder = "/", .timeout = std::min(options.timeout, Seconds{120})});
    } catch (const Error& error) {
        if (remote.is_local()) throw;
        source.warnings.push_back(fmt::format("cannot check that the source's ref has not moved: {}", error.what()));
        return;
    }
    const std::string name = full_ref_name(refs, spec.ref.empty() ? "HEAD" : spec.ref);
    if (name.empty()) {
        if (!looks_like_commit(spec.ref))
            source.warnings.push_back(fmt::format("{} no longer has '{}'", remote.url(), spec.ref));
        return;
    }
    const std::string& tip = refs.at(refs.contains(name + "^{}") ? name + "^{}" : name);
    if (remote.is_local() || name.starts_with("refs/tags/")) {
        commit = tip;
    } else {
        source.branch_tip = tip;
    }
}

// A checksum is among the settings. A local file that this machine lacks was downloaded by the job that built.
std::string digest_of_download(const std::string& url, const std::string& sha256) {
    if (!sha256.empty() || !is_on_this_machine(url)) return unknown_value;
    const fs::path file = url_decode(url.substr(url.find('/', url.starts_with('/') ? 0 : 7)));
    return fs::is_regular_file(file) ? sha256_of_file(file) : unknown_value;
}

std::string digest_of_patch(const PatchSpec& patch) {
    return patch.url.empty() ? sha256_of_file(patch.path) : digest_of_download(patch.url, patch.sha256);
}

}  // namespace

CurrentSource current_source(const SourceSpec& spec, const SourceOptions& options) {
    CurrentSource source;
    if (!spec.git.empty()) add_git_commit(spec, options, source);
    if (!spec.path.empty()) {
        Log log;
        const Upstream folder = folder_upstream(spec, options, log);
        source = {folder.files, folder.observed};
    }
    for (std::size_t i = 0; i < spec.archives.size(); ++i)
        source.files[archive_fact(i)] = digest_of_download(spec.archives[i].url, spec.archives[i].sha256);
    for (std::size_t i = 0; i < spec.patches.size(); ++i)
        source.files[patch_fact(i, spec.patches[i].name)] = digest_of_patch(spec.patches[i]);
    return source;
}

bool is_first_format_source(SourceSpec spec, const SourceOptions& options, const SourceRecord& built,
                            bool has_fixed_path) {
    if (built.archives.size() != spec.archives.size() || built.patches.size() != spec.patches.size()) return false;
    spec.recipe.clear();
    Log log;
    const Upstream folder = folder_upstream(spec, options, log);
    // The old digest also covers the tags and the depth of the clone, which may differ. But a whole checkout without
    // changes is told by its commit, unless --set could have chosen another folder for the build.
    if (has_fixed_path && !built.commit.empty() && built.commit == folder.record.commit && !built.modified &&
        !folder.record.modified && checkout_root(spec.path) == fs::canonical(spec.path))
        return true;
    // SOURCE_DATE_EPOCH may have been set for the build alone.
    for (const std::optional<std::int64_t>& epoch : {spec.epoch, std::optional{built.epoch}}) {
        std::string digest = fingerprint(1, folder.first_format_identity, epoch);
        for (std::size_t i = 0; i < spec.archives.size(); ++i)
            digest = fingerprint(digest, built.archives[i].second, spec.archives[i].only, spec.archives[i].into);
        for (std::size_t i = 0; i < spec.patches.size(); ++i)
            digest = fingerprint(digest, built.patches[i].second, spec.patches[i].strip);
        if (digest == built.digest) return true;
    }
    return false;
}

}  // namespace slipway
