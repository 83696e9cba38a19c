// dpkg knows three things about an installed library, each in a file named after its package. Best first:
//   .symbols   "SONAME DEPENDENCY #MINVER#", then " SYMBOL@VERSION FIRST-PACKAGE-VERSION [ALTERNATIVE]" for each symbol
//   .shlibs    "libx 1 DEPENDENCY", whatever symbols are used
//   .list      every path that the package owns
#include "package/deb/dpkg_database.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <unordered_map>

namespace slipway {
namespace {

std::string_view take_run(std::string_view& text, bool of_digits) {
    constexpr std::string_view digits = "0123456789";
    const std::string_view run =
        text.substr(0, of_digits ? text.find_first_not_of(digits) : text.find_first_of(digits));
    text.remove_prefix(run.size());
    return run;
}

// A version alternates between text and numbers. In text, `~` sorts first, then the end of the text, then letters, then
// everything else.
std::weak_ordering compare_version_part(std::string_view a, std::string_view b) {
    const auto rank = [](std::string_view text, std::size_t index) {
        if (index >= text.size()) return 0;
        const int c = static_cast<unsigned char>(text[index]);
        if (c == '~') return -1;
        return std::isalpha(c) != 0 ? c : c + 256;
    };
    const auto take_value = [](std::string_view& text) {
        std::string_view digits = take_run(text, true);
        digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
        return std::pair{digits.size(), digits};
    };
    while (!a.empty() || !b.empty()) {
        const std::string_view left = take_run(a, false);
        const std::string_view right = take_run(b, false);
        for (std::size_t i = 0; i < std::max(left.size(), right.size()); ++i) {
            if (rank(left, i) != rank(right, i)) return rank(left, i) <=> rank(right, i);
        }
        if (const auto order = take_value(a) <=> take_value(b); std::is_neq(order)) return order;
    }
    return std::weak_ordering::equivalent;
}

std::array<std::string_view, 3> epoch_upstream_revision(std::string_view version) {
    const std::size_t start = version.find(':') + 1;
    const std::size_t hyphen = std::min(version.rfind('-'), version.size());
    return {version.substr(0, start == 0 ? 0 : start - 1), version.substr(start, hyphen - start),
            version.substr(std::min(hyphen + 1, version.size()))};
}

// Returns the files with one extension for this architecture. Names such as "libc6:amd64" come first, then those that
// name no architecture.
std::vector<fs::path> dpkg_files(const fs::path& folder, std::string_view extension, const std::string& arch) {
    // A system without dpkg has no such folder.
    if (!fs::is_directory(folder)) return {};
    std::set<std::pair<bool, fs::path>> ranked;
    for (const fs::directory_entry& item : fs::directory_iterator{folder}) {
        if (!item.path().native().ends_with(extension)) continue;
        const std::string name = item.path().stem();
        const bool is_ours = name.ends_with(":" + arch) || name.ends_with("-" + arch + "-cross");
        const bool is_foreign = contains(name, ":") || name.starts_with("lib32") || name.starts_with("libx32") ||
                                name.ends_with("-cross") || name.ends_with("-i386") || name.ends_with("-x32");
        if (is_ours || !is_foreign) ranked.emplace(!is_ours, item.path());
    }
    std::vector<fs::path> files;
    files.reserve(ranked.size());
    for (const auto& [rank, path] : ranked) files.push_back(path);
    return files;
}

struct LibraryOwner {
    fs::path symbols_file;
    // This is used when the symbols file does not exist or does not list the library.
    std::string dependency;
};

std::map<std::string, LibraryOwner> find_owners(const fs::path& folder, const std::string& arch,
                                                std::set<std::string> sonames) {
    std::map<std::string, LibraryOwner> owners;
    using Dependency = std::string (*)(const fs::path& file, const std::string& lines, const std::string& soname);
    const auto search = [&](std::string_view extension, Dependency dependency_in) {
        for (fs::path file : sonames.empty() ? std::vector<fs::path>{} : dpkg_files(folder, extension, arch)) {
            if (sonames.empty()) break;
            const std::string lines = "\n" + replace_all(read_file(file), "\t", " ") + "\n";
            file.replace_extension(".symbols");
            std::erase_if(sonames, [&](const std::string& soname) {
                const std::string dependency = dependency_in(file, lines, soname);
                return !dependency.empty() && owners.emplace(soname, LibraryOwner{file, dependency}).second;
            });
        }
    };
    search(".shlibs", [](const fs::path&, const std::string& lines, const std::string& soname) {
        const std::string start = fmt::format("\n{} ", shlibs_key(soname));
        const std::size_t found = start.size() > 2 ? lines.find(start) : std::string::npos;
        if (found == std::string::npos) return std::string{};
        return trim(lines.substr(found + start.size(), lines.find('\n', found + 1) - found - start.size()));
    });
    search(".list", [](const fs::path& file, const std::string& lines, const std::string& soname) {
        return contains(lines, "/" + soname + "\n") ? split(file.stem().string(), ':').front() : "";
    });
    return owners;
}

// One library's part of a symbols file. It tracks the lowest package version that has all the symbols in use.
class LibrarySymbols {
public:
    LibrarySymbols(const LibraryOwner& owner, const std::string& soname) {
        bool is_ours = false;
        for (const std::string& line :
             words(fs::exists(owner.symbols_file) ? read_file(owner.symbols_file) : "", "\n")) {
            if (line.find_first_of(" |*#") != 0) {
                is_ours = line.starts_with(soname + " ");
                if (is_ours) templates_.push_back(line.substr(soname.size()));
            } else if (is_ours && line.starts_with('|')) {
                templates_.push_back(line.substr(1));
            } else if (is_ours && line.starts_with(' ')) {
                add_symbol(words(line));
            }
        }
        if (templates_.empty()) templates_.push_back(owner.dependency);
        minimums_.try_emplace(0);
    }

    // Returns false if the library has no such symbol.
    bool use(const std::string& symbol) {
        const auto found = symbols_.find(symbol);
        if (found == symbols_.end()) return false;
        std::string& minimum = minimums_[found->second.second];
        if (std::is_gt(compare_deb_versions(found->second.first, minimum))) minimum = found->second.first;
        return true;
    }

    void append_dependencies(Strings& depends) const {
        for (const auto& [index, minimum] : minimums_) {
            const std::string range = minimum.empty() || minimum == "0" ? "" : fmt::format("(>= {})", minimum);
            for (const std::string& item : words(replace_all(templates_[index], "#MINVER#", range), ",")) {
                depends.push_back(join(words(item), " "));
            }
        }
    }

private:
    void add_symbol(const Strings& fields) {
        const std::size_t index = fields.size() > 2 ? parse_number(fields[2]).value_or(0) : 0;
        if (fields.size() < 2 || index >= templates_.size()) return;
        symbols_.try_emplace(fields[0], fields[1], index);
        // Whichever symbols are used, the package must be new enough to have the library at all.
        if (index == 0 && (!minimums_.contains(0) || std::is_lt(compare_deb_versions(fields[1], minimums_[0])))) {
            minimums_[0] = fields[1];
        }
    }

    Strings templates_;
    // For each symbol, this holds the first version that has it and the index of its template.
    std::unordered_map<std::string, std::pair<std::string, std::size_t>> symbols_;
    std::map<std::size_t, std::string> minimums_;
};

// Keeps only the strictest requirement on each package: of "a", "a (>= 1)" and "a (>= 2)", the last.
Strings strongest_dependencies(const Strings& depends) {
    std::map<std::string, std::string> minimums;
    for (const std::string& item : depends) {
        const Strings parts = words(item, " ()");
        const bool is_minimum = parts.size() == 3 && parts[1] == ">=";
        std::string& minimum = minimums[is_minimum ? parts[0] : item];
        if (is_minimum && (minimum.empty() || std::is_gt(compare_deb_versions(parts[2], minimum)))) minimum = parts[2];
    }
    Strings result;
    for (const auto& [name, minimum] : minimums) {
        if (!name.empty()) result.push_back(minimum.empty() ? name : fmt::format("{} (>= {})", name, minimum));
    }
    return result;
}

}  // namespace

std::weak_ordering compare_deb_versions(std::string_view a, std::string_view b) {
    const auto left = epoch_upstream_revision(a);
    const auto right = epoch_upstream_revision(b);
    return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(),
                                                  compare_version_part);
}

std::string shlibs_key(std::string_view soname) {
    if (const std::size_t end = soname.find(".so."); end != std::string_view::npos) {
        return fmt::format("{} {}", soname.substr(0, end), soname.substr(end + 4));
    }
    if (!soname.ends_with(".so")) return {};
    soname.remove_suffix(3);
    for (std::size_t i = soname.size(); i-- > 1;) {
        if (soname[i - 1] == '-' && parse_number(soname.substr(i, 1))) {
            return fmt::format("{} {}", soname.substr(0, i - 1), soname.substr(i));
        }
    }
    return {};
}

LibraryDependencies find_deb_dependencies(const fs::path& dpkg_info, const std::string& deb_arch,
                                          const std::vector<const ElfFile*>& files,
                                          const std::set<std::string>& sonames) {
    std::map<std::string, LibrarySymbols> libraries;
    for (const auto& [soname, owner] : find_owners(dpkg_info, deb_arch, sonames)) {
        libraries.try_emplace(soname, owner, soname);
    }
    for (const ElfFile* file : files) {
        for (const ImportedSymbol& symbol : file->imports) {
            const std::string key = symbol.name + "@" + (symbol.version.empty() ? "Base" : symbol.version);
            for (const std::string& soname : file->needed) {
                const auto library = libraries.find(soname);
                if (library != libraries.end() && library->second.use(key)) break;
            }
        }
    }
    LibraryDependencies result;
    for (const auto& [soname, library] : libraries) library.append_dependencies(result.depends);
    // A cross compiler's copy of a library is replaced by the package that the target system has.
    for (std::string& item : result.depends)
        item = replace_all(replace_all(item, "-" + deb_arch + "-cross", ""), ":" + deb_arch, "");
    result.depends = strongest_dependencies(result.depends);
    std::ranges::copy_if(sonames, std::back_inserter(result.unknown),
                         [&](const std::string& soname) { return !libraries.contains(soname); });
    return result;
}

}  // namespace slipway
