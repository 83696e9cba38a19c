#include <fmt/format.h>

#include "cli/commands.hpp"
#include "init/project_facts.hpp"
#include "remote/checkout.hpp"
#include "remote/git.hpp"
#include "support/console.hpp"

namespace slipway {
namespace {

struct InitFlags {
    std::string folder = ".";
    std::string kind;
    std::string distro;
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

ExitCode run_init(const InitFlags& flags) {
    if (!fs::is_directory(flags.folder))
        throw UsageError{flags.folder + " is not a folder", "name the top folder of the project"};
    const fs::path folder = fs::canonical(flags.folder);
    const std::string text =
        starter_recipe(folder, {flags.kind, flags.distro, nearest_tag(folder).has_value(), git_user(folder)});
    if (!flags.dry_run) {
        for (const char* name : {"slipway.yaml", "slipway.yml"}) {
            if (!fs::exists(fs::symlink_status(folder / name))) continue;
            throw UsageError{(folder / name).string() + " already exists",
                             "move it away, or see what would be written with --dry-run"};
        }
        write_file(folder / "slipway.yaml", text);
    }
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
            "Write a recipe for a CMake, CPack or Python project",
            {"slipway init", "slipway init ../cjson --distro debian-13 --dry-run"},
            {{"DIR", "DIR", "The project's top folder", &flags->folder},
             {"--kind", "", "Which to build, if it is both", &flags->kind, {"cmake", "python"}},
             {"--distro",
              "",
              "Where it is built (default: debian-12, if its Python will do)",
              &flags->distro,
              {"debian-12", "debian-13"}},
             {"--dry-run", "", "Only print the recipe", &flags->dry_run}},
            [flags] { return run_init(*flags); }};
}

}  // namespace slipway
