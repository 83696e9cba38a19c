#include <fmt/format.h>

#include "init/project_facts.hpp"
#include "model/version.hpp"
#include "recipe/sections/sections.hpp"
#include "support/json.hpp"

namespace slipway {
namespace {

// Returns the text as one line, quoted if YAML or an expression could misread it.
std::string yaml_scalar(const std::string& given) {
    std::string text = replace_all(join(words(given), " "), "${{", "$ {{");
    const bool is_plain = made_of(text, " ._+-/()<>@,:") && made_of(text.substr(0, 1), "") && !contains(text, ": ") &&
                          !text.ends_with(':') && lower(text) != "null";
    return is_plain ? text : json_line(text);
}

bool is_version(const std::string& text) {
    Mistakes ignored;
    return ignored.attempt([&] { Version::parse(text); });
}

// Returns a name for the project that dpkg accepts.
std::string starter_name(const ProjectFacts& facts, const fs::path& folder) {
    for (const std::string& candidate : {facts.name, folder.filename().string()}) {
        std::string name = lower(join(words(id_part(candidate), "_-"), "-"));
        if (name.size() >= 2 && made_of(name.substr(0, 1), "")) return name;
    }
    return "project";
}

std::string starter_environment(const ProjectFacts& facts, const std::string& distro) {
    std::string text;
    if (facts.is_python && facts.has_native_code)
        text += "matrix:\n  python: [3.11]  # others come from conda-forge, if micromamba is on PATH\n\n";
    text += fmt::format("environment:\n  distro: {}\n", distro);
    if (facts.uses_hip)
        text += fmt::format("  rocm: {}\n  gpu: [gfx90a, gfx1030]\n", distro == "debian-12" ? "5.2" : "5.7");
    if (!facts.packages.empty()) text += fmt::format("  packages: [{}]\n", fmt::join(facts.packages, ", "));
    if (!facts.unknown_needs.empty())
        text += fmt::format("  # The project also looks for these; add their packages: {}\n",
                            fmt::join(facts.unknown_needs, ", "));
    return distro == "debian-12" ? text : replace_all(text, "[3.11]", "[3.13]");
}

std::string starter_stages(const ProjectFacts& facts) {
    if (facts.is_python) {
        std::string text =
            fmt::format("packages:\n  wheel: {{project: .{}}}\n", facts.has_native_code ? "" : ", platform: any");
        if (facts.module.empty() || !made_of(facts.module, "_")) return text;
        return fmt::format("{}\nverify:\n  - run: python -c 'import {}'\n", text, facts.module);
    }
    return fmt::format(
        "build:\n  cmake: {{}}\n\npackages:\n{}  deb: {{}}\n  stgz: {{}}\n\n"
        "# Each package is installed, checked and removed anyway. Your own tests go here.\n# verify:\n#   - run: "
        "my-program --version\n",
        facts.has_cpack ? "  packager: cpack\n" : "");
}

}  // namespace

std::string starter_recipe(const fs::path& folder, const StarterChoices& choices) {
    std::optional<ProjectFacts> facts;
    if (choices.kind != "cmake") facts = python_project_facts(folder, choices.kind == "python");
    if (!facts && choices.kind != "python" && fs::is_regular_file(folder / "CMakeLists.txt"))
        facts = cmake_project_facts(folder);
    if (!facts) {
        throw UsageError{
            folder.string() + " has no " + (choices.kind == "python" ? "" : "CMakeLists.txt") +
                (choices.kind.empty() ? ", " : "") + (choices.kind == "cmake" ? "" : "pyproject.toml or setup.py"),
            "run this at the top of the project; for another build system, write a recipe with 'build.run'"};
    }
    const std::string usual_distro =
        std::is_gt(compare_dotted(facts->least_python, "3.11")) ? "debian-13" : "debian-12";
    const std::string distro = choices.distro.empty() ? usual_distro : choices.distro;
    std::string version = choices.has_version_tag ? "git" : "0.1.0  # the project's own could not be read: set it";
    if (is_version(facts->version)) version = facts->version;
    std::string text = fmt::format("schema: 1\nname: {}\nversion: {}\n", starter_name(*facts, folder), version);
    for (const auto& [key, value] : {std::pair{"summary", facts->summary},
                                     {"homepage", facts->homepage},
                                     {"maintainer", facts->has_cpack ? "" : choices.maintainer}}) {
        if (!value.empty() && !facts->is_python) text += fmt::format("{}: {}\n", key, yaml_scalar(value));
    }
    return fmt::format("{}\nsource: {{path: .}}\n\n{}\n{}\n# publish:\n#   github: {{}}\n", text,
                       starter_environment(*facts, distro), starter_stages(*facts));
}

}  // namespace slipway
