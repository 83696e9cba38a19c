#include "verify/references.hpp"

#include "elf/rocm_libraries.hpp"
#include "support/error.hpp"
#include "verify/installed_files.hpp"

namespace slipway {
namespace {

// Reads a number and a path, or the name of a command, for each; prints the numbers of those that are missing.
constexpr std::string_view missing_script = R"sh(
while IFS= read -rd '' number && IFS= read -rd '' target; do
    if [[ $target == /* ]]; then [[ -e $target ]]; else PATH=$own_commands:$PATH type -P -- "$target" >/dev/null; fi ||
        printf '%s\0' "$number"
done
)sh";

// "python3" of "/usr/bin/env -S python3 -u", and "/bin/sh" of " /bin/sh -e".
std::string program_named(const std::string& line) {
    const Strings parts = words(line, " \t");
    if (parts.empty() || !parts.front().ends_with("/env")) return parts.empty() ? "" : parts.front();
    const auto name = std::find_if(parts.begin() + 1, parts.end(), [](const std::string& part) {
        return !part.starts_with('-') && !contains(part, "=");
    });
    return name == parts.end() ? "" : *name;
}

std::string interpreter_of(const PackedFile& file) {
    if (file.type != EntryType::file || (file.mode & 0111U) == 0) return {};
    if (!file.elf) return program_named(file.interpreter);
    return file.elf->arch == host_architecture() ? file.elf->interpreter : "";
}

bool is_command(const PackedFile& file) {
    return has(Strings{"bin", "sbin"}, fs::path{file.path}.parent_path().filename().string());
}

bool is_needed_by_users(const InstallTest& test, const PackedFile& file) {
    if (file.type == EntryType::symlink) {
        const std::string name = fs::path{file.link_target}.filename();
        const auto names_it = [&](const std::string& pattern) { return soname_matches(pattern, name); };
        // What lies at an absolute path may be another package's, which an installer cannot ask for.
        const bool is_own = !file.link_target.starts_with('/') && !contains(file.link_target, "../../");
        return (is_command(file) || glob_match("lib*.so*", name)) &&
               std::ranges::none_of(test.spec.host_libraries, names_it) &&
               (is_own || is_installed_by(test.spec.format, InstalledBy::package_manager));
    }
    // An installer cannot ask for Python or Perl, so its users are expected to have them.
    return is_command(file) && (file.elf || contains(file.interpreter, "\r") ||
                                is_installed_by(test.spec.format, InstalledBy::package_manager));
}

}  // namespace

void check_references(InstallTest& test, const std::vector<PackedFile>& files, const fs::path& root) {
    Strings fields;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const bool is_link = files[i].type == EntryType::symlink;
        const std::string target = is_link ? (root / files[i].path).string() : interpreter_of(files[i]);
        if (!target.empty()) append(fields, {std::to_string(i), target});
    }
    const fs::path commands = (root == "/" ? fs::path{test.spec.prefix} : root) / "bin";
    std::map<std::pair<bool, bool>, Strings> problems;
    for (const std::string& number : exchange_fields(
             test, fields, fmt::format("own_commands={}{}", shell_quote(commands.string()), missing_script))) {
        const PackedFile& file = files.at(parse_number(number).value());
        const bool is_link = file.type == EntryType::symlink;
        problems[{is_link, is_needed_by_users(test, file)}].push_back(
            is_link
                ? fmt::format("{} is a link to {}, which does not exist", (root / file.path).string(), file.link_target)
                : fmt::format("{} needs {}, which is not installed", (root / file.path).string(),
                              replace_all(interpreter_of(file), "\r", "\\r")));
    }
    for (const auto& [kind, found] : problems) {
        const auto [is_link, is_needed] = kind;
        const bool can_declare = is_installed_by(test.spec.format, InstalledBy::package_manager);
        const std::string text = fmt::format("{}; ship it, name its package in 'packages.{}', or exclude the file",
                                             first_few(found), can_declare ? "depends" : "system-requires");
        if (is_needed) {
            test.record(is_link ? "links" : "interpreters", [&] { throw Error{text}; });
        } else {
            test.warn(text);
        }
    }
}

}  // namespace slipway
