#include "audit/wheel_platform.hpp"

#include <fmt/format.h>

#include "elf/rocm_libraries.hpp"
#include "model/python.hpp"
#include "model/version.hpp"

namespace slipway {
namespace {

// What every manylinux policy lets a wheel take from the system.
const Strings system_libraries = words(
    "libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libnsl.so.1 libresolv.so.2 libanl.so.1 "
    "libgcc_s.so.1 libstdc++.so.6 libatomic.so.1 libz.so.1 libGL.so.1 libX11.so.6 libXext.so.6 libXrender.so.1 "
    "libICE.so.6 libSM.so.6 libglib-2.0.so.0 libgobject-2.0.so.0 libgthread-2.0.so.0 libexpat.so.1 libmvec.so.1");

// The newest GLIBCXX that a policy allows, by its glibc's minor version.
std::string newest_glibcxx(std::uint64_t minor) {
    static const std::map<std::uint64_t, std::string> versions{{0, "3.4.8"},   {12, "3.4.13"}, {17, "3.4.19"},
                                                               {24, "3.4.22"}, {27, "3.4.24"}, {31, "3.4.28"},
                                                               {34, "3.4.29"}, {35, "3.4.30"}, {39, "3.4.33"}};
    return std::prev(versions.upper_bound(minor))->second;
}

}  // namespace

std::string beyond_platform(const std::string& wheel, const ElfFile& elf, const Strings& external) {
    const std::string tag = split(fs::path{wheel}.stem().string(), '-').back();
    if (tag == "any") return "is machine code, but the wheel claims any platform";
    // Of several tags, the oldest promises the most.
    std::string minor;
    for (const std::string& each : split(tag, '.')) {
        const std::string its = each.starts_with("manylinux_2_") ? split(each, '_').at(2) : minor;
        if (minor.empty() || std::is_lt(compare_dotted(its, minor))) minor = its;
    }
    if (minor.empty()) return {};
    const Variables newest{{"GLIBC", "2." + minor}, {"GLIBCXX", newest_glibcxx(parse_number(minor).value_or(0))}};
    // A project's wheel has been through auditwheel, which knows the policies in full, and the recipe's exclusions.
    if (!contains(wheel, "-py3-none-")) return {};
    for (const auto& [library, versions] : elf.needed_versions) {
        for (const std::string& version : has(external, library) ? versions : std::set<std::string>{}) {
            const Strings parts = split(version, '_');
            if (parts.size() == 2 && newest.contains(parts[0]) &&
                std::is_gt(compare_dotted(parts[1], newest.at(parts[0])))) {
                return fmt::format("needs {}, which {} does not promise", version, tag);
            }
        }
    }
    for (const std::string& soname : elf.needed) {
        const bool is_allowed = has(system_libraries, soname) || soname.starts_with("ld") || is_rocm_library(soname);
        if (has(external, soname) && !is_allowed)
            return fmt::format("needs {}, which {} does not promise", soname, tag);
    }
    return {};
}

std::vector<NarrowModule> modules_for_fewer_pythons(const std::string& wheel, const Inspection& content) {
    // By a module's path up to the first dot: its files, by the Python that loads each. Any loads those under "".
    std::map<std::string, Variables> modules;
    for (const PackedFile& file : content.files) {
        const fs::path path = file.path;
        const Strings parts = split(path.filename().string(), '.');
        if (!file.elf || parts.back() != "so") continue;
        const std::string digits = parts[1].starts_with("cpython-3") ? words(parts[1].substr(8), "-dmu").front() : "";
        modules[path.parent_path() / parts[0]][digits.empty() ? "" : "3." + digits.substr(1)] = file.path;
    }
    const Strings tags = split(fs::path{wheel}.stem().string(), '-');
    std::set<std::string> claimed = pythons_of_tags(tags.at(tags.size() - 3), tags.at(tags.size() - 2));
    // Requires-Python cannot keep out a free-threaded Python.
    std::erase_if(claimed, [&, is_only_one = claimed.size() == 1](const std::string& python) {
        return python == "2" || (is_free_threaded(python) && !is_only_one) ||
               !is_python_allowed(python, content.field("requires-python"));
    });
    std::vector<NarrowModule> narrow;
    for (const auto& [name, files] : modules) {
        const auto has_module = [&, &own = files](const std::string& python) { return own.contains(python); };
        if (!files.contains("") && !std::ranges::all_of(claimed, has_module))
            narrow.push_back({files.begin()->second, keys_of(files)});
    }
    return narrow;
}

}  // namespace slipway
