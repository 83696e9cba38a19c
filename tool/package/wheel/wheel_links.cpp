#include "package/wheel/wheel_links.hpp"

#include "support/error.hpp"

namespace slipway {
namespace {

// Follows symlinks as the kernel will once the tree is installed. Returns null if the path leaves the tree or loops.
const Entry* resolve_in_tree(const Listing& tree, const std::string& path) {
    int hops_left = 40;
    Strings ahead = words(path, "/");
    std::ranges::reverse(ahead);
    const Entry* at = tree.front();
    while (!ahead.empty()) {
        if (at->type != EntryType::folder) return nullptr;
        const std::string step = std::move(ahead.back());
        ahead.pop_back();
        if (step == ".") continue;
        const std::string below = at->path.empty() ? step : at->path + "/" + step;
        const Entry* next = find_entry(tree, step == ".." ? parent_of(at->path) : below);
        if (next == nullptr || (next->type == EntryType::symlink && --hops_left < 0)) return nullptr;
        if (next->type == EntryType::symlink) {
            const Strings segments = words(next->link_target, "/");
            ahead.insert(ahead.end(), segments.rbegin(), segments.rend());
            next = next->link_target.starts_with('/') ? tree.front() : at;
        }
        at = next;
    }
    return at;
}

class LinkExpander {
public:
    explicit LinkExpander(const PackageJob& job) : job_{&job} {}

    void add(const std::string& name, const Entry& entry) {
        if (matches_any(job_->output.exclude, name, job_->prefix())) return;
        if (entry.type != EntryType::folder && matches_any(job_->output.exclude, entry.path, job_->prefix())) {
            throw Error{
                fmt::format("a link would put /{} into the wheel as /{}, although it is excluded", entry.path, name),
                "a wheel has no links, only copies: exclude the link too"};
        }
        if (entry.type == EntryType::file) files.push_back({name, &entry});
        if (entry.type != EntryType::symlink) return;
        const Listing& tree = job_->tree.listing();
        const std::string hint = "a wheel has no links, only copies: remove it, or exclude it from the wheel";
        const Entry* target = resolve_in_tree(tree, entry.path);
        if (target == nullptr)
            job_->refuse(entry, "it links to " + entry.link_target + ", which is not in the tree", hint);
        if (target->type == EntryType::file) return add(name, *target);
        if (has(open_links_, &entry)) job_->refuse(entry, "it links to a folder that leads back to it", hint);
        open_links_.push_back(&entry);
        for (auto inner = std::ranges::upper_bound(tree, target->path, in_tree_order, &Entry::path);
             inner != tree.end() && is_below((*inner)->path, target->path); ++inner) {
            add(fmt::format("{}/{}", name, path_below((*inner)->path, target->path)), **inner);
        }
        open_links_.pop_back();
    }

    std::vector<WheelFile> files;

private:
    const PackageJob* job_;
    Listing open_links_;
};

// Returns every path where the loader will look for a library because of some file's RUNPATH.
std::set<std::string> paths_the_loader_tries(const std::vector<WheelFile>& files) {
    std::set<std::string> paths;
    for (const auto& [name, entry] : files) {
        if (entry->elf() == nullptr || name != entry->path) continue;
        for (const std::string& folder : entry->elf()->runpath) {
            const std::string origin{parent_of(name)};
            const fs::path resolved = replace_all(replace_all(folder, "${ORIGIN}", origin), "$ORIGIN", origin);
            for (const std::string& soname : entry->elf()->needed) paths.insert((resolved / soname).lexically_normal());
        }
    }
    return paths;
}

bool is_shared_library(const Entry& entry) { return entry.elf() != nullptr && !entry.elf()->soname.empty(); }

void keep_one_name_per_library(const PackageJob& job, std::vector<WheelFile>& files) {
    const std::set<std::string> tried = paths_the_loader_tries(files);
    const auto preference = [&](const WheelFile& file) {
        const std::string_view folder = parent_of(file.name);
        return std::tuple{tried.contains(file.name), path_below(file.name, folder) == file.entry->elf()->soname,
                          folder == parent_of(file.entry->path), file.name == file.entry->path};
    };
    std::map<const Entry*, WheelFile> best;
    for (const WheelFile& file : files) {
        if (!is_shared_library(*file.entry)) continue;
        WheelFile& chosen = best.try_emplace(file.entry, file).first->second;
        if (preference(file) > preference(chosen)) chosen = file;
    }
    Strings dropped;
    std::erase_if(files, [&](const WheelFile& file) {
        const bool is_spare =
            is_shared_library(*file.entry) && best.at(file.entry).name != file.name && !tried.contains(file.name);
        if (is_spare) dropped.emplace_back(path_below(file.name, job.prefix()));
        return is_spare;
    });
    if (!dropped.empty()) {
        job.warn("holds each library once, under the name that the loader asks for, and so not " + join(dropped, ", "));
    }
}

}  // namespace

std::vector<WheelFile> files_without_links(const PackageJob& job) {
    const Listing entries = job.prefix_entries();
    LinkExpander expander{job};
    expander.files.reserve(entries.size());
    Listing empty_folders;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        expander.add(entries[i]->path, *entries[i]);
        const bool is_empty = i + 1 == entries.size() || !is_below(entries[i + 1]->path, entries[i]->path);
        if (entries[i]->type == EntryType::folder && is_empty) empty_folders.push_back(entries[i]);
    }
    if (!empty_folders.empty()) job.warn("cannot hold empty folders, so it leaves out " + some_paths(empty_folders));
    keep_one_name_per_library(job, expander.files);
    return std::move(expander.files);
}

}  // namespace slipway
