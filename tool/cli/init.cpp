#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/recipe_flags.hpp"
#include "commands/ask_cmake.hpp"
#include "commands/patches.hpp"
#include "init/starter.hpp"
#include "remote/checkout.hpp"
#include "remote/git.hpp"
#include "support/console.hpp"

namespace slipway {
namespace {

struct InitFlags {
    std::string folder = ".";
    std::string kind;
    std::string distro;
    std::string version;
    bool no_configure = false;
    bool dry_run = false;
};

std::string git_user(const fs::path& folder) {
    if (!find_program("git")) return {};
    const auto setting = [&](const std::string& key) {
        return trim(Git{folder, GitSettings::users}.attempt({"config", key}).out);
    };
    const std::string name = setting("user.name");
    const std::string address = setting("user.email");
    return name.empty() || address.empty() ? "" : fmt::format("{} <{}>", name, address);
}

// PyPA's image, if an engine has it already. No registry is asked.
std::string local_pypa_distro(const ProjectFacts& facts) {
    if (facts.kind != ProjectKind::python || !facts.has_native_code || facts.uses_rocm) return {};
    std::string distro = facts.wheels.glibc == "2.17" ? "manylinux2014" : "manylinux_2_28";
    Mistakes none;
    const std::string image = Distros{{}, none}.resolve({.name = distro}).base.reference;
    // The one that --engine auto takes.
    const std::string engine = find_program("podman") ? "podman" : "docker";
    return find_program(engine) &&
                   run_process({.argv = {engine, "image", "inspect", image}, .timeout = Seconds{20}}).ok()
               ? distro
               : "";
}

// A recipe for what is known so far, kept outside the project.
struct Draft {
    Draft(const fs::path& folder, ProjectFacts facts, StarterChoices choices) {
        facts.version = "0";
        facts.wheels.states_version = false;
        choices.source = folder;
        write_file(place / "slipway.yaml", starter_recipe(folder, facts, choices));
        const RecipeFlags flags{.recipe = place.path(), .out = folder / "dist"};
        plan = flags.whole_plan();
        options = flags.run_options("init");
    }

    TempDir place;
    Plan plan;
    RunOptions options;
};

// A tree may have its series applied without any record of that.
void drop_series_unless_it_applies(const fs::path& folder, ProjectFacts& facts, const StarterChoices& choices) {
    std::string problem;
    try {
        const Draft draft{folder, facts, choices};
        const std::vector<PatchReport> patches = try_patches(draft.plan, draft.options, false).at(0).patches;
        if (std::ranges::none_of(patches, &PatchReport::fails)) return;
        if (!patches.back().is_upstream)
            problem = std::ranges::find_if(patches, &PatchReport::fails)->name + " does not apply";
    } catch (const Error& error) {
        problem = error.what();
    }
    if (!problem.empty()) print_warning(fmt::format("the recipe leaves out {}: {}", facts.series, problem));
    facts.series.clear();
}

void configure_project(const fs::path& folder, ProjectFacts& facts, const StarterChoices& choices) {
    print_message("Configuring the project in a container, to ask CMake what its files do not say.\n");
    for (;;) {
        Log log;
        try {
            const Draft draft{folder, facts, choices};
            add_cmake_answers(ask_cmake(draft.plan, draft.options, log), facts);
            return;
        } catch (const Error& error) {
            if (add_missed_needs(log.tail(200), facts)) continue;
            print_message(quoted_lines(log.failure_lines(15)));
            print_warning(fmt::format("the recipe has only what could be read: {}", error.what()), error.hint());
            return;
        }
    }
}

ExitCode run_init(const InitFlags& flags) {
    if (!fs::is_directory(flags.folder))
        throw UsageError{flags.folder + " is not a folder", "name the top folder of the project"};
    const fs::path folder = fs::canonical(flags.folder);
    if (!flags.version.empty()) Version::parse(flags.version);
    ProjectFacts facts = read_project(folder, flags.kind);
    for (const char* name : {"slipway.yaml", "slipway.yml"}) {
        if (flags.dry_run || !fs::exists(fs::symlink_status(folder / name))) continue;
        throw UsageError{(folder / name).string() + " already exists",
                         "move it away, or see what would be written with --dry-run"};
    }
    if (flags.distro.starts_with("manylinux") && facts.kind != ProjectKind::python)
        throw UsageError{flags.distro + " is for Python projects", "choose debian-12 or debian-13"};
    const StarterChoices choices{.distro = flags.distro.empty() ? local_pypa_distro(facts) : flags.distro,
                                 .tag = nearest_tag(folder).value_or(NearestTag{}).tag,
                                 .maintainer = git_user(folder),
                                 .has_micromamba = find_program("micromamba").has_value()};
    if (!facts.series.empty()) drop_series_unless_it_applies(folder, facts, choices);
    if (facts.needs_configuring && !flags.no_configure) configure_project(folder, facts, choices);
    if (!flags.version.empty()) {
        facts.version = flags.version;
        facts.wheels.states_version = false;
    }
    for (const std::string& text : facts.wheels.unsupported) print_warning(text);
    if (!is_version(facts.version) && choices.tag.empty())
        print_warning("neither the project nor a tag states a version",
                      "write it into the recipe, or pass --set version=VERSION");
    const std::string text = starter_recipe(folder, facts, choices);
    if (!flags.dry_run) write_file(folder / "slipway.yaml", text);
    print_result(text);
    const std::string place = flags.folder == "." ? "" : " " + shell_quote(flags.folder);
    if (!flags.dry_run)
        print_message(
            fmt::format("\nThat is now in slipway.yaml. Next:\n  slipway build{0}\n  slipway verify{0}\n", place));
    return ExitCode::done;
}

}  // namespace

Subcommand init_command() {
    const auto flags = std::make_shared<InitFlags>();
    return {"init",
            "Write a recipe for a CMake, Meson, Autotools, Make or Python project",
            {"slipway init", "slipway init ../cjson --distro debian-13 --dry-run"},
            {{"DIR", "DIR", "The project's top folder", &flags->folder},
             {"--kind", "", "The build system to use, if the project has several", &flags->kind, project_kinds},
             {"--distro",
              "",
              "The distro to build on (default: debian-12, unless its Python is too old)",
              &flags->distro,
              {"debian-12", "debian-13", "manylinux_2_28", "manylinux2014"}},
             {"--version", "VERSION", "The version, if the project does not state it", &flags->version},
             {"--no-configure", "", "Only read the project, and start no container", &flags->no_configure},
             {"--dry-run", "", "Only print the recipe", &flags->dry_run}},
            [flags] { return run_init(*flags); }};
}

}  // namespace slipway
