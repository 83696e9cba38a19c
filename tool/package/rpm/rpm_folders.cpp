#include "package/rpm/rpm_folders.hpp"

#include "package/rpm/rpm_database.hpp"

namespace slipway {
namespace {

// Those of every distro, for where no rpm database can be asked.
bool is_system_folder(const std::string& path) {
    static const Strings exact = words(
        "bin boot etc home lib lib64 opt run sbin srv tmp usr var etc/opt var/opt var/cache var/lib var/log var/run "
        "var/spool var/tmp etc/bash_completion.d etc/cron.d etc/cron.daily etc/default etc/init.d etc/ld.so.conf.d "
        "etc/logrotate.d etc/modprobe.d etc/pam.d etc/profile.d etc/security etc/security/limits.d etc/sudoers.d "
        "etc/sysconfig etc/sysctl.d etc/systemd etc/systemd/system etc/udev etc/udev/rules.d etc/xdg usr/local");
    static const Strings under_usr = words(
        "bin etc games include lib lib32 lib64 libexec sbin share src lib/cmake lib64/cmake lib/pkgconfig "
        "lib64/pkgconfig lib/debug lib/firmware lib/modules lib/python3 lib/systemd lib/systemd/system "
        "lib/systemd/user lib/sysusers.d lib/tmpfiles.d lib/udev lib/udev/rules.d share/aclocal share/applications "
        "share/bash-completion share/bash-completion/completions share/cmake share/doc share/doc/packages share/icons "
        "share/info share/licenses share/locale share/man share/metainfo share/pixmaps share/pkgconfig share/zsh "
        "share/zsh/site-functions");
    static const Strings patterns = words(
        "share/man/* share/locale/* share/icons/hicolor* lib/*-linux-gnu lib/*-linux-gnueabihf lib/*-linux-*/cmake "
        "lib/*-linux-*/pkgconfig lib*/python3.[0-9] lib*/python3.[0-9][0-9] lib*/python3*/site-packages "
        "lib*/python3*/dist-packages");
    if (path.empty() || has(exact, path)) return true;
    if (!is_below(path, "usr") && !is_below(path, "lib")) return false;
    std::string rest = path;
    if (is_below(path, "usr")) rest = path_below(path, is_below(path, "usr/local") ? "usr/local" : "usr");
    return has(under_usr, rest) ||
           std::ranges::any_of(patterns, [&](const std::string& pattern) { return glob_match(pattern, rest); });
}

// A folder such as /etc/ssh/sshd_config.d belongs to the program that reads it, as do those above it.
bool is_drop_in_folder(const std::string& path, const std::string& project) {
    return path.ends_with(".d") && !contains(lower(path), lower(project)) &&
           (is_below(path, "etc") || is_below(path, "usr") || is_below(path, "lib"));
}

bool is_empty_folder(const PackageJob& job, const Entry& folder) {
    const Listing& all = job.tree.listing();
    const auto next = std::ranges::upper_bound(all, std::string_view{folder.path}, in_tree_order, &Entry::path);
    return find_entry(all, folder.path) != nullptr && (next == all.end() || !is_below((*next)->path, folder.path));
}

}  // namespace

void drop_shared_folders(const PackageJob& job, Listing& entries) {
    const std::string prefix = job.prefix();
    const RpmDatabase database = job.rpm_database();
    const auto is_in_own_prefix = [&](const std::string& path) {
        return !is_system_folder(prefix) && (path == prefix || is_below(path, prefix));
    };
    std::set<std::string_view> shared;
    for (std::size_t i = 0; i + 1 < entries.size(); ++i) {
        const Entry& entry = *entries[i];
        // Nothing else would create an empty folder, or give one its owner.
        if (!is_below(entries[i + 1]->path, entry.path) || entry.ownership != nullptr) continue;
        if (is_in_own_prefix(entry.path) || !is_drop_in_folder(entry.path, job.package.name)) continue;
        for (std::string_view path = entry.path; !path.empty(); path = parent_of(path)) shared.insert(path);
    }
    Listing changed;
    std::erase_if(entries, [&](const Entry* entry) {
        if (entry->type != EntryType::folder) return false;
        const Ownership& ours = ownership_of(*entry);
        const RpmDatabase::Folder* theirs = database.folder(entry->path);
        // Packages that agree about a folder may all own it, and the last to be removed takes it along.
        const bool differs = theirs != nullptr &&
                             (theirs->mode != entry->mode || theirs->user != ours.user || theirs->group != ours.group);
        const bool is_dropped = (is_below(prefix, entry->path) && !is_below(entry->path, "opt")) ||
                                is_system_folder(entry->path) || differs ||
                                (shared.contains(entry->path) && entry->ownership == nullptr) ||
                                (theirs != nullptr && !is_in_own_prefix(entry->path) && !is_empty_folder(job, *entry));
        if (is_dropped && entry->ownership != nullptr) changed.push_back(entry);
        return is_dropped;
    });
    if (!changed.empty()) job.warn("cannot set the owner of a folder that another package has: " + some_paths(changed));
}

}  // namespace slipway
