#include "source/mirror.hpp"
#include "source/upstream.hpp"
#include "support/error.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

struct Submodule {
    std::string path;
    std::string commit;
    std::string url;
    // `update = none`
    bool only_on_request = false;
};

std::vector<Submodule> submodules_of(const Git& git) {
    const std::string listing = git.attempt({"config", "-z", "--list", "--blob=HEAD:.gitmodules"}).out;
    Variables settings;
    Variables sections;
    for (const std::string& entry : split(listing, '\0')) {
        const std::size_t end = entry.find('\n');
        if (end == std::string::npos) continue;
        const std::string key = entry.substr(0, end);
        settings[key] = entry.substr(end + 1);
        if (key.ends_with(".path")) sections[without_final_slashes(settings[key])] = key.substr(0, key.size() - 4);
    }
    std::vector<Submodule> submodules;
    // MODE ID STAGE<tab>PATH
    for (const std::string& entry : git.entries({"ls-files", "-z", "--stage"})) {
        if (!entry.starts_with("160000 ")) continue;
        const std::string path = entry.substr(entry.find('\t') + 1);
        if (!sections.contains(path)) continue;
        submodules.push_back({.path = path,
                              .commit = words(entry).at(1),
                              .url = settings[sections[path] + "url"],
                              .only_on_request = settings[sections[path] + "update"] == "none"});
    }
    return submodules;
}

std::string submodule_url(const std::string& parent, const Submodule& submodule) {
    std::string_view url = submodule.url;
    if (!url.starts_with("./") && !url.starts_with("../")) {
        // Else a foreign repository could copy any repository on this machine into a release.
        if (GitRemote{submodule.url}.is_local() && !GitRemote{parent}.is_local()) {
            throw Error{fmt::format("the submodule {} names the local path '{}'", submodule.path, printable(url)),
                        "leave it out by listing the others in `source.submodules`"};
        }
        return submodule.url;
    }
    std::string base = without_final_slashes(parent) + "/";
    for (; url.starts_with("./") || url.starts_with("../"); url.remove_prefix(url.find('/') + 1)) {
        const std::size_t cut = base.find_last_of("/:", base.size() - 2);
        const bool below_host = cut != std::string::npos && cut >= url_origin(base).size();
        if (url.starts_with("../") && below_host) base.resize(cut + 1);
    }
    return base.append(url);
}

class GitCheckout {
public:
    GitCheckout(const SourceOptions& options, Log& log) : options_{options}, log_{log} {}

    // `wanted` are paths below `tree`; each is fetched with all of its own submodules.
    void write(const std::string& url, const MirroredCommit& source, const fs::path& tree, bool all, Strings wanted) {
        write_history(source.history, source.mirror, tree);
        const Git git{.folder = tree, .timeout = options_.timeout};
        git.run({"read-tree", "--reset", "-u", "HEAD"});
        repositories.push_back(tree);
        if (!all && wanted.empty()) return;

        Strings known;
        for (const Submodule& submodule : submodules_of(git)) {
            known.push_back(submodule.path);
            const bool whole = std::erase(wanted, submodule.path) > 0 || (all && !submodule.only_on_request);
            const Strings nested = take_below(wanted, submodule.path + "/");
            if (!whole && nested.empty()) continue;
            const std::string address = submodule_url(url, submodule);
            write(address, mirror_commit(GitRemote{address}, submodule.commit, options_, log_), tree / submodule.path,
                  whole, nested);
        }
        if (wanted.empty()) return;
        throw Error{fmt::format("{} has no submodule '{}'", public_url(url), wanted.front()),
                    known.empty() ? "it has none; correct `source.submodules`" : suggest(wanted.front(), known)};
    }

    std::vector<fs::path> repositories;

private:
    static Strings take_below(Strings& paths, const std::string& prefix) {
        Strings below;
        for (const std::string& path : paths) {
            if (path.starts_with(prefix)) below.push_back(path.substr(prefix.size()));
        }
        std::erase_if(paths, [&](const std::string& path) { return path.starts_with(prefix); });
        return below;
    }

    const SourceOptions& options_;
    Log& log_;
};

}  // namespace

Upstream git_upstream(const SourceSpec& spec, const SourceOptions& options, Log& log) {
    const GitRemote remote{spec.git};
    const MirroredCommit source = mirror_commit(remote, spec.ref, options, log);
    Strings wanted;
    for (const fs::path path : spec.submodules)
        wanted.push_back(without_final_slashes(path.lexically_normal().string()));
    Upstream upstream{.record = {.origin = remote.url(), .commit = source.history.commit},
                      .identity = fingerprint("git", source.history, spec.all_submodules, wanted),
                      .write = [source, wanted, &spec, &options, &log](const fs::path& tree) {
                          GitCheckout checkout{options, log};
                          checkout.write(spec.git, source, tree, spec.all_submodules, wanted);
                          return WrittenTree{.epoch = source.history.time, .repositories = checkout.repositories};
                      }};
    source.history.describe("", upstream.files, upstream.observed);
    return upstream;
}

}  // namespace slipway
