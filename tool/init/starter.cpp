#include "init/starter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "init/python/python_starter.hpp"
#include "model/python.hpp"
#include "model/tags.hpp"
#include "recipe/sections/sections.hpp"
#include "support/json.hpp"

namespace slipway {
namespace {

// Returns the text as one line, quoted if YAML or an expression could misread it.
std::string yaml_scalar(const std::string& given) {
    std::string text = replace_all(join(words(given), " "), "${{", "$ {{");
    const bool is_plain = made_of(text, " ._+-/()<>@,:") && made_of(text.substr(0, 1), "") && !contains(text, ": ") &&
                          !text.ends_with(':') && lower(text) != "null";
    return is_plain ? text : yaml_quoted(text);
}

// Returns a name for the project that dpkg accepts.
std::string starter_name(const ProjectFacts& facts, const fs::path& folder) {
    for (const std::string& candidate : {facts.name, folder.filename().string()}) {
        std::string name = lower(join(words(id_part(candidate), "_-"), "-"));
        if (name.size() >= 2 && made_of(name.substr(0, 1), "")) return name;
    }
    return "project";
}

std::string starter_version(const ProjectFacts& facts, const std::string& tag) {
    const std::string prefix = name_in_tag(tag);
    const std::string tags =
        prefix.empty() ? ""
                       : fmt::format("tag-prefix: {}\n", yaml_scalar(prefix + (tag[prefix.size()] == 'v' ? "v" : "")));
    if (facts.wheels.states_version) return fmt::format("version: project  # now {}\n{}", facts.version, tags);
    if (is_version(facts.version)) return fmt::format("version: {}\n{}", facts.version, tags);
    if (!tag.empty()) return "version: git\n" + tags;
    return "inputs:\n  version: {required: true, description: 'the project states none; or write it into the recipe'}\n"
           "version: ${{ inputs.version }}\n";
}

std::string starter_environment(const ProjectFacts& facts, const std::string& distro, const PythonStarter& python) {
    const bool is_older = distro == "debian-12";
    std::string text = fmt::format("{}environment:\n  distro: {}\n{}", python.matrix, distro, python.environment);
    // PyPA's images have the usual tools, and other names for packages.
    if (!distro.starts_with("debian-")) {
        Strings names{facts.unknown_needs.begin(), facts.unknown_needs.end()};
        for (const std::string& package : facts.packages) {
            if (package.ends_with("-dev")) names.push_back(package);
        }
        return names.empty() ? text
                             : fmt::format("{}  # Add this distro's 'packages' for: {}\n", text, join(names, ", "));
    }
    if (facts.uses_rocm) text += fmt::format("  rocm: {}\n", is_older ? "5.2" : "5.7");
    if (facts.uses_hip) text += "  gpu: [gfx90a, gfx1030]\n";
    if (is_version(facts.least_cmake) &&
        std::is_gt(compare_dotted(facts.least_cmake, is_older ? "3.25.1" : "3.31.6"))) {
        const Strings parts = split(facts.least_cmake + ".0", '.');
        text += fmt::format("  cmake: {}.{}  # Debian's is too old\n", parts[0], parts[1]);
    }
    if (!facts.packages.empty()) text += fmt::format("  packages: [{}]\n", fmt::join(facts.packages, ", "));
    if (!facts.unknown_needs.empty())
        text += fmt::format("  # The project also looks for these; add their packages: {}\n",
                            fmt::join(facts.unknown_needs, ", "));
    return text;
}

std::string starter_build(const ProjectFacts& facts) {
    if (facts.kind == ProjectKind::make) return fmt::format("build:\n  run: |\n    {}\n", join(facts.script, "\n    "));
    std::string settings = facts.preset.empty() ? "" : fmt::format("\n    preset: {}", yaml_scalar(facts.preset));
    if (!facts.folder.empty()) settings += fmt::format("\n    folder: {}", yaml_scalar(facts.folder));
    if (!facts.options.empty()) settings += "\n    options:";
    for (const auto& [name, option] : facts.options)
        settings += fmt::format("\n      {}: {}  # {}", name, option.first, option.second);
    return fmt::format("build:\n  {}:{}\n", project_kinds.at(static_cast<std::size_t>(facts.kind)),
                       settings.empty() ? " {}" : settings);
}

std::string starter_packager(const ProjectFacts& facts) {
    if (facts.cpack == CPackUse::defaults) return "  packager: cpack\n";
    if (facts.cpack != CPackUse::system_packages) return {};
    std::string settings;
    if (!facts.has_deb_dependencies)
        settings += "    CPACK_DEBIAN_PACKAGE_SHLIBDEPS: ON  # the project declares no dependencies\n";
    for (const auto& [name, relations] : facts.debian_dependencies)
        settings += fmt::format("    {}: {}  # without the packages that only AMD's repositories have\n", name,
                                yaml_quoted(relations));
    return "  packager: project  # its own CPack decides the names, components, relations and scripts\n" +
           (settings.empty() ? "" : "  cpack:\n" + settings);
}

std::string starter_stages(const ProjectFacts& facts) {
    return fmt::format(
        "{}\npackages:\n{}  deb: {{}}\n  # stgz: {{}}  # an installer; list the libraries that it needs in "
        "'system-requires'\n\n"
        "# Each package is installed, checked and removed anyway. Your own tests go here.\n# verify:\n#   - run: "
        "my-program --version\n",
        starter_build(facts), starter_packager(facts));
}

}  // namespace

std::string yaml_quoted(const std::string& text) {
    // JSON's quoting is YAML's too, but it leaves this one control character as it is.
    return replace_all(json_line(text), "\x7f", "\\u007f");
}

std::string starter_recipe(const fs::path& folder, const ProjectFacts& facts, const StarterChoices& choices) {
    const std::string usual_distro = !is_python_allowed("3.11", facts.wheels.requires_python) &&
                                             is_python_allowed("3.13", facts.wheels.requires_python)
                                         ? "debian-13"
                                         : "debian-12";
    const std::string distro = choices.distro.empty() ? usual_distro : choices.distro;
    std::string text =
        fmt::format("schema: 1\nname: {}\n{}", starter_name(facts, folder), starter_version(facts, choices.tag));
    for (const auto& [key, value] :
         {std::pair{"summary", facts.summary},
          {"homepage", facts.homepage},
          {"maintainer", facts.cpack == CPackUse::system_packages ? "" : choices.maintainer}}) {
        if (!value.empty() && facts.kind != ProjectKind::python)
            text += fmt::format("{}: {}\n", key, yaml_scalar(value));
    }
    const auto path = [&](const std::string& name) {
        return choices.source == "." ? name : yaml_quoted((choices.source / name).string());
    };
    const std::string patches = facts.series.empty() ? "" : ", patches: " + path(facts.series);
    const bool is_python = facts.kind == ProjectKind::python;
    const PythonStarter python = is_python ? python_starter(facts, choices, distro) : PythonStarter{};
    return fmt::format("{}\nsource: {{path: {}{}}}\n\n{}\n{}\n# publish:\n#   github: {{}}\n{}", text, path("."),
                       patches, starter_environment(facts, distro, python),
                       is_python ? python.stages : starter_stages(facts), is_python ? "#   pypi: {}\n" : "");
}

}  // namespace slipway
