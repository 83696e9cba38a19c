#include "package/tree/linkage.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "elf/rocm_libraries.hpp"

namespace slipway {
namespace {

using Names = std::unordered_set<std::string>;

// What the parts of one output use of each other.
class PartGraph {
public:
    PartGraph(const std::vector<Part>& parts, const PackageSpec& package, const PackageOutput& output)
        : parts_{parts}, package_{package}, output_{output} {
        for (const Part& part : parts) {
            for (const Entry* entry : part.entries) {
                if ((entry->elf() == nullptr && entry->type != EntryType::symlink) || !is_packed(*entry)) continue;
                code_[part.component.name].push_back(entry);
                if (entry->elf() != nullptr && entry->elf()->arch != package.arch) continue;
                libraries_[part.component.name].emplace(entry->name());
                if (entry->elf() != nullptr) libraries_[part.component.name].insert(entry->elf()->soname);
            }
        }
        for (const Part& part : parts) add_uses(part.component);
        for (const Part& part : parts) {
            const std::string& name = part.component.name;
            if (part.component.states_needs || !has(part.component.needs, main_component)) continue;
            if (path_between(main_component, name).empty() && !only_links_to_others(name))
                needs_[name].emplace(main_component, "by default");
        }
    }

    // The component that holds the library, or nothing. Its own comes first.
    [[nodiscard]] std::string holder_of(const std::string& soname, const std::string& user) {
        if (libraries_[user].contains(soname)) return user;
        for (const Part& part : parts_) {
            if (libraries_[part.component.name].contains(soname)) return part.component.name;
        }
        return {};
    }

    // With the reason for each.
    const Variables& needs_of(const std::string& name) { return needs_[name]; }

    // The reason of each step on a way from one to the other. Empty if there is none.
    Strings path_between(const std::string& from, const std::string& to, Strings visited = {}) {
        visited.push_back(from);
        for (const auto& [next, reason] : needs_[from]) {
            Strings path{fmt::format("{} needs {} {}", from, next, reason)};
            if (next == to) return path;
            const Strings rest = has(visited, next) ? Strings{} : path_between(next, to, visited);
            append(path, rest);
            if (!rest.empty()) return path;
        }
        return {};
    }

private:
    [[nodiscard]] bool is_packed(const Entry& entry) const {
        const std::string prefix = package_.prefix.substr(1);
        return (output_.include.empty() || matches_any(output_.include, entry.path, prefix)) &&
               !matches_any(output_.exclude, entry.path, prefix);
    }

    [[nodiscard]] std::string holder_of_target(const Entry& link) const {
        const fs::path target = (fs::path{"/"} / parent_of(link.path) / link.link_target).lexically_normal();
        for (const Part& part : parts_) {
            const Entry* found = find_entry(part.entries, target.relative_path().string());
            if (found != nullptr && found->type != EntryType::folder && is_packed(*found)) return part.component.name;
        }
        return {};
    }

    void add_uses(const Component& component) {
        Variables& needs = needs_[component.name];
        for (const Entry* entry : code_[component.name]) {
            const std::string reason = "for /" + entry->path;
            if (entry->type == EntryType::symlink) {
                // The main package may have a link to what is optional.
                if (component.name != main_component) needs.emplace(holder_of_target(*entry), reason);
            } else if (package_.find_dependencies && entry->elf()->arch == package_.arch) {
                for (const std::string& soname : entry->elf()->needed)
                    needs.emplace(holder_of(soname, component.name), reason);
            }
        }
        for (const std::string& name : component.needs) {
            if (component.states_needs || name != main_component) needs.emplace(name, "by its 'needs'");
        }
        needs.erase("");
        needs.erase(component.name);
    }

    // As a development package does, which has no use for the programs.
    bool only_links_to_others(const std::string& name) {
        return !needs_[name].empty() &&
               std::ranges::none_of(code_[name], [](const Entry* entry) { return entry->elf() != nullptr; });
    }

    const std::vector<Part>& parts_;
    const PackageSpec& package_;
    const PackageOutput& output_;
    // By component: its ELF files and symlinks, the names that the loader finds there, and what it needs.
    std::map<std::string, Listing> code_;
    std::map<std::string, Names> libraries_;
    std::map<std::string, Variables> needs_;
};

}  // namespace

bool is_private_library(const Entry& entry, const Strings& patterns, const std::string& prefix) {
    const auto names_it = [&](const std::string& pattern) { return soname_matches(pattern, entry.elf()->soname); };
    return entry.elf() != nullptr &&
           (matches_any(patterns, entry.path, prefix.substr(1)) || std::ranges::any_of(patterns, names_it));
}

bool is_on_loader_path(const Entry& entry) {
    std::string_view folder = parent_of(entry.path);
    if (contains(folder.substr(folder.rfind('/') + 1), "-linux-")) folder = parent_of(folder);
    return entry.elf() != nullptr && !entry.elf()->soname.empty() &&
           has(Strings{"lib", "lib64", "usr/lib", "usr/lib64", "usr/local/lib", "usr/local/lib64"}, folder);
}

Linkage linkage_of(const Part& part, const std::vector<Part>& parts, const PackageSpec& package,
                   const PackageOutput& output, Strings& warnings) {
    const std::string& name = part.component.name;
    PartGraph graph{parts, package, output};
    Linkage linkage;
    for (const auto& [other, reason] : graph.needs_of(name)) linkage.components.insert(other);
    for (const Entry* entry : part.entries) {
        if (is_on_loader_path(*entry) || is_below(entry->path, "etc/ld.so.conf.d")) linkage.needs_ldconfig = true;
        const ElfFile* elf = entry->elf();
        if (elf == nullptr || elf->arch != package.arch) continue;
        if (!elf->soname.empty() && !is_private_library(*entry, package.private_libraries, package.prefix))
            linkage.public_libraries.push_back(entry);
        if (!package.find_dependencies) continue;
        linkage.files.push_back(elf);
        linkage.external.insert(elf->needed.begin(), elf->needed.end());
    }
    std::erase_if(linkage.external, [&](const std::string& soname) {
        const auto names_it = [&](const std::string& pattern) { return soname_matches(pattern, soname); };
        return !graph.holder_of(soname, name).empty() || std::ranges::any_of(package.host_libraries, names_it);
    });
    Strings cycle = graph.path_between(name, name);
    std::ranges::sort(cycle);
    const std::string warning = "the components depend on each other: " + join(cycle, "; ");
    if (!cycle.empty()) add_once(warnings, warning);
    return linkage;
}

}  // namespace slipway
