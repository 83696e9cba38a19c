#include "verify/traces.hpp"

#include "verify/installed_files.hpp"

namespace slipway {
namespace {

// Package managers and the loader keep their own state in these paths, so changes there are not leftovers.
const Strings bookkeeping = words(
    "/var/lib/dpkg /var/lib/apt /var/lib/rpm /usr/lib/sysimage /var/lib/dnf /var/lib/yum /var/lib/zypp "
    "/var/cache/apt /var/cache/debconf /var/cache/ldconfig /var/cache/*dnf* /var/cache/yum /var/cache/zypp* "
    "/var/cache/man "
    "/var/log/apt /var/log/dpkg.log /var/log/alternatives.log /var/log/dnf* /var/log/hawkey.log /var/log/yum.log "
    "/var/log/zypp* /var/lib/systemd /var/adm /var/tmp /tmp /run /var/run /etc/ld.so.cache /etc/*- /etc/.pwd.lock "
    "/slipway");
// By the distros' rules an account stays after its package is gone, and these lists are rebuilt and not restored.
const Strings shared_lists = words(
    "/etc/passwd /etc/group /etc/shadow /etc/gshadow /etc/subuid /etc/subgid /var/log/faillog /var/log/lastlog "
    "/usr/share/info/dir* *.cache /usr/share/mime /var/lib/ucf");

bool lies_under(const Strings& patterns, const std::string& path) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
        return glob_match(pattern, path) || glob_match(pattern + "/*", path);
    });
}

bool has_child(const std::set<std::string>& paths, const std::string& folder) {
    const auto next = paths.lower_bound(folder + "/");
    return next != paths.end() && next->starts_with(folder + "/");
}

std::set<std::string> packaged_paths(const ArtifactsUnderTest& artifacts) {
    std::set<std::string> paths;
    for (const PackedFile& file : files_of(artifacts)) paths.insert("/" + file.path);
    return paths;
}

std::set<std::string> changed_or_deleted(const PathChanges& changes) {
    std::set<std::string> paths = changes.changed;
    paths.insert(changes.deleted.begin(), changes.deleted.end());
    return paths;
}

}  // namespace

// The engine still lists a file that was edited and put back, and lists a second edit no more than the first.
Variables Traces::configuration_digests() const {
    const auto has_scripts = [](const ArtifactUnderTest& artifact) { return !artifact.content.scripts.empty(); };
    Variables digests;
    if (std::ranges::none_of(artifacts_, has_scripts)) return digests;
    const Script script{.text = R"(shopt -s globstar dotglob
files=()
for path in /etc/**; do if [[ -f $path && ! -L $path ]]; then files+=("$path"); fi; done
sha256sum -- "${files[@]}" || :)",
                        .as_root = true};
    for (const std::string& line : words(test_.container.output_of(script), "\n"))
        digests[line.substr(line.find('/'))] = line.substr(0, line.find(' '));
    return digests;
}

void Traces::watch(const std::function<void()>& work) {
    const PathChanges before = test_.container.path_changes();
    const Variables digests_before = configuration_digests();
    work();
    now_ = test_.container.path_changes();
    digests_ = configuration_digests();
    std::ranges::set_difference(now_.added, before.added, std::inserter(created_, created_.end()));
    std::ranges::set_difference(changed_or_deleted(now_), changed_or_deleted(before),
                                std::inserter(edited_, edited_.end()));
    for (const auto& [path, digest] : digests_before) {
        if (created_.contains(path) || (digests_.contains(path) && digests_.at(path) == digest)) continue;
        first_digests_.emplace(path, digest);
    }
}

bool Traces::is_accepted(const std::string& path) const {
    return lies_under(bookkeeping, path) || lies_under(test_.spec.leftovers, path);
}

Strings Traces::leftovers() const {
    const std::set<std::string> packaged = packaged_paths(artifacts_);
    Strings left;
    for (const std::string& path : now_.added) {
        // An rpm does not own shared folders such as /etc/ld.so.conf.d, so it cannot remove them.
        const bool is_shared_folder = !packaged.contains(path) && has_child(packaged, path);
        if (created_.contains(path) && !is_shared_folder && !has_child(now_.added, path) && !is_accepted(path))
            left.push_back(path);
    }
    return left;
}

Strings Traces::edits() const {
    const auto counts = [&](const std::string& path) { return !is_accepted(path) && !lies_under(shared_lists, path); };
    Strings paths;
    for (const auto& [path, digest] : first_digests_) {
        if (counts(path) && (!digests_.contains(path) || digests_.at(path) != digest)) paths.push_back(path);
    }
    Strings elsewhere;
    const std::set<std::string> still = changed_or_deleted(now_);
    // dpkg removes a folder such as /opt once it is empty.
    const std::set<std::string> packaged = packaged_paths(artifacts_);
    for (const std::string& path : edited_) {
        if (still.contains(path) && !packaged.contains(path) && counts(path) && !path.starts_with("/etc/") &&
            !has_child(edited_, path))
            elsewhere.push_back(path);
    }
    // A folder is listed as changed once anything has been in it.
    if (!digests_.empty()) {
        append(paths, exchange_fields(test_, elsewhere, R"(while IFS= read -rd '' path; do
    if [[ ! -d $path ]]; then printf '%s\0' "$path"; fi
done)"));
    }
    return paths;
}

}  // namespace slipway
