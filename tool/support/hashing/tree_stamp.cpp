#include "support/hashing/tree_stamp.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <map>

#include "support/hashing/fingerprint.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace slipway {
namespace {

struct StampedEntry {
    fs::path path;
    struct stat facts{};
};

// By their paths below the root. What is in a folder that cannot be read is left out.
std::map<std::string, StampedEntry> entries_below(const fs::path& root, const SkipPath& skip) {
    std::map<std::string, StampedEntry> entries;
    const auto add = [&](const fs::path& path) {
        StampedEntry& entry = entries[path.native().substr(root.native().size())];
        entry.path = path;
        ::lstat(path.c_str(), &entry.facts);
    };
    if (!fs::is_directory(root)) {
        if (fs::exists(fs::symlink_status(root))) add(root);
        return entries;
    }
    for (fs::recursive_directory_iterator entry{root, fs::directory_options::skip_permission_denied};
         entry != fs::recursive_directory_iterator{}; ++entry) {
        if (skip && skip(entry->path())) {
            entry.disable_recursion_pending();
        } else {
            add(entry->path());
        }
    }
    return entries;
}

std::string entry_text(const StampedEntry& entry, StampBy by) {
    const struct stat& facts = entry.facts;
    const unsigned mode = facts.st_mode & (by == StampBy::portable_content ? S_IFMT | S_IXUSR : ~0U);
    if (S_ISLNK(facts.st_mode)) return "link " + fs::read_symlink(entry.path).string();
    if (!S_ISREG(facts.st_mode)) return std::to_string(mode);
    if (by == StampBy::any_change) {
        return fmt::format("{} {} {}.{} {}.{}", mode, facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec,
                           facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
    }
    if (by == StampBy::size_and_time || ::access(entry.path.c_str(), R_OK) != 0)
        return fmt::format("{} {} {}", mode, facts.st_size, facts.st_mtime);
    return fmt::format("{} {}", mode, sha256_of_file(entry.path));
}

}  // namespace

std::string tree_stamp(const fs::path& root, StampBy by, const SkipPath& skip) {
    std::map<std::string, StampedEntry> entries = entries_below(root, skip);
    if (by == StampBy::portable_content)
        std::erase_if(entries, [](const auto& entry) { return S_ISDIR(entry.second.facts.st_mode); });
    std::vector<const StampedEntry*> list;
    for (const auto& [name, entry] : entries) list.push_back(&entry);
    Strings texts(list.size());
    const bool reads_files = by == StampBy::content || by == StampBy::portable_content;
    parallel_for(list.size(), reads_files ? core_count() : 1,
                 [&](std::size_t i) { texts[i] = entry_text(*list[i], by); });
    return fingerprint(keys_of(entries), texts);
}

std::uint64_t tree_size(const fs::path& root, const SkipPath& skip) {
    std::uint64_t total = 0;
    for (const auto& [name, entry] : entries_below(root, skip)) {
        if (S_ISREG(entry.facts.st_mode)) total += entry.facts.st_size;
    }
    return total;
}

}  // namespace slipway
