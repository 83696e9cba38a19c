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

// Those of the libraries' names that another file holds as text, as for dlopen or in a CMake package's files.
std::set<std::string> names_in_use(const std::vector<WheelFile>& files, const std::vector<const WheelFile*>& spare) {
    std::set<std::string> used;
    std::set<const Content*> searched;
    for (const WheelFile& file : spare.empty() ? std::vector<WheelFile>{} : files) {
        // Documents and the records of libtool only talk of libraries.
        const bool may_load = file.entry->elf() != nullptr || (file.entry->mode & 0111U) != 0 ||
                              has(words(".py .cmake .json .conf"), fs::path{file.name}.extension().string());
        if (!may_load || file.name.ends_with(".la") || !searched.insert(file.entry->content).second) continue;
        std::string text;
        const auto search = [&](std::string_view block) {
            constexpr std::size_t longest_name = 256;
            text.erase(0, text.size() - std::min(text.size(), longest_name)).append(block);
            for (std::size_t at = text.find(".so"); at != std::string::npos; at = text.find(".so", at + 1)) {
                const std::size_t end = text.find_first_not_of(".0123456789", at + 3);
                for (const WheelFile* library : spare) {
                    const std::string_view name = path_below(library->name, parent_of(library->name));
                    if (end != std::string::npos && library->entry != file.entry &&
                        std::string_view{text}.substr(0, end).ends_with(name))
                        used.insert(library->name);
                }
            }
        };
        ContentReader{*file.entry->content}.read(search);
        search("\n");
    }
    return used;
}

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
    const auto is_spare = [&](const WheelFile& file) {
        return is_shared_library(*file.entry) && best.at(file.entry).name != file.name && !tried.contains(file.name);
    };
    std::vector<const WheelFile*> spare;
    for (const WheelFile& file : files) {
        // The loader finds the one that is kept by its soname.
        if (is_spare(file) && fs::path{file.name}.filename() != file.entry->elf()->soname) spare.push_back(&file);
    }
    const std::set<std::string> used = names_in_use(files, spare);
    Strings dropped;
    std::erase_if(files, [&](const WheelFile& file) {
        if (!is_spare(file) || used.contains(file.name)) return false;
        dropped.emplace_back(path_below(file.name, job.prefix()));
        return true;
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
