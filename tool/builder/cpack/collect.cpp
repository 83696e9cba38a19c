#include "builder/cpack/collect.hpp"

#include "builder/build_container.hpp"
#include "builder/checks.hpp"
#include "builder/cpack/made_packages.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

// No link is followed, since it would lead elsewhere on the host than it did in the build.
std::vector<fs::path> files_matching(const fs::path& top, const std::string& pattern) {
    std::vector<fs::path> found{top};
    for (const std::string& part : words(pattern, "/")) {
        if (part == ".") continue;
        for (const fs::path& folder : std::exchange(found, {})) {
            if (!fs::is_directory(fs::symlink_status(folder))) continue;
            for (const auto& entry : fs::directory_iterator{folder}) {
                if (glob_match(part, entry.path().filename())) found.push_back(entry.path());
            }
        }
    }
    std::erase_if(found, [](const fs::path& file) { return !fs::is_regular_file(fs::symlink_status(file)); });
    std::ranges::sort(found);
    return found;
}

// By content, since a script may touch or move an old package. Empty if the source has none.
fs::path twin_in_source(const fs::path& file, const fs::path& source) {
    if (!fs::is_directory(source)) return {};
    const std::uintmax_t size = fs::file_size(file);
    for (const auto& entry : fs::recursive_directory_iterator{source}) {
        if (!entry.is_symlink() && entry.is_regular_file() && entry.file_size() == size &&
            sha256_of_file(entry.path()) == sha256_of_file(file))
            return entry.path().lexically_relative(source);
    }
    return {};
}

[[noreturn]] void refuse_old_package(const fs::path& path) {
    throw Error{
        fmt::format("{} came with the source, so it is not known to be of this build", printable(path.string())),
        "delete it, let git ignore it, or name it in 'source.exclude'"};
}

std::vector<fs::path> files_left_by_build(const ViewBase& built, const std::string& pattern, Format format) {
    const bool is_in_source = !pattern.starts_with(in_build_folder);
    const fs::path top = built.changes / (is_in_source ? workspace::source : workspace::build);
    const fs::path source = built.tree.empty() ? "" : built.tree / workspace::source;
    for (const fs::path& old : is_in_source ? files_matching(source, pattern) : std::vector<fs::path>{}) {
        if (built.entry(old.lexically_relative(built.tree)) == old) refuse_old_package(old.lexically_relative(source));
    }
    std::vector<fs::path> files = files_matching(top, kept_name(pattern));
    if (files.empty()) {
        throw Error{fmt::format("the build left no file that matches '{}'", printable(pattern)),
                    fmt::format("correct 'packages.{}.from'; its * does not match a /, and links do not count",
                                to_text(format))};
    }
    std::set<fs::path> names;
    for (const fs::path& file : files) {
        const std::string shown = printable(file.lexically_relative(top).string());
        const std::string hint = fmt::format("make the pattern in 'packages.{}.from' narrower", to_text(format));
        if (!is_named_as(file.filename(), format))
            throw Error{fmt::format("{} does not end in {}", shown, traits_of(format).extension), hint};
        if (const fs::path old = twin_in_source(file, source); !old.empty()) refuse_old_package(old);
        if (!names.insert(file.filename()).second)
            throw Error{fmt::format("{} has the name of another file that matches", shown), hint};
    }
    return files;
}

}  // namespace

WrittenPackages collect_packages(const CPackRun& run, const ViewBase& built, const fs::path& out) {
    WrittenPackages written;
    for (const PackageOutput& output : run.packaging.outputs) {
        const Format format = output.format;
        const std::vector<fs::path> files = files_left_by_build(built, run.from.at(to_text(format)), format);
        const std::string prefix = run.toolchain.prefix.empty() ? default_cpack_prefix(format) : run.toolchain.prefix;
        try {
            for (const MadePackage& package : projects_packages(run, format, files, written.warnings))
                written.artifacts.push_back(copy_as_artifact(package, format, prefix, out));
        } catch (const Error& error) {
            // The place in the cache means nothing to the reader.
            throw Error{replace_all(error.what(), built.changes.string() + "/", ""), error.hint()};
        }
    }
    return written;
}

}  // namespace slipway
