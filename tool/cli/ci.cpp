#include <fmt/format.h>

#include "cli/commands.hpp"
#include "distribute/workflow.hpp"
#include "recipe/sections/sections.hpp"
#include "remote/git.hpp"
#include "support/console.hpp"

namespace slipway {
namespace {

struct CiFlags {
    std::string system;
    std::string recipe = ".";
    std::string file;
    bool dry_run = false;
};

ExitCode write_workflow(const CiFlags& flags) {
    const Recipe recipe = load_recipe(flags.recipe);
    const CiSettings ci = read_ci(recipe);
    fs::path root = checkout_root(recipe.folder);
    if (root.empty()) root = fs::current_path();
    const fs::path path = fs::canonical(flags.recipe);
    if (!is_within(path, root))
        throw UsageError{path.string() + " is in no git checkout",
                         "run this at the top of the repository that holds the recipe"};
    const std::string text = github_workflow(ci, path.lexically_relative(root));
    if (flags.dry_run) {
        print_result(text);
        return ExitCode::done;
    }
    const fs::path file =
        flags.file.empty() ? root / ".github/workflows" / (id_part(ci.name) + ".yml") : fs::path{flags.file};
    if (fs::exists(file) && !read_file(file).starts_with(text.substr(0, text.find('\n')))) {
        throw Error{file.string() + " exists, and Slipway did not write it",
                    "move it away, or choose another with --file"};
    }
    write_file(file, text);
    print_result(fmt::format("{}\n", fs::proximate(file).string()));
    if (ci.install.empty())
        print_message(
            "Set the repository variable SLIPWAY_DEB to the URL of a deb of Slipway, or 'ci.install' in the recipe.\n");
    return ExitCode::done;
}

}  // namespace

Subcommand ci_command() {
    const auto flags = std::make_shared<CiFlags>();
    return {"ci",
            "Write a workflow that runs the recipe, a job for each group of cells",
            {"slipway ci github", "slipway ci github recipes/saxpy --dry-run"},
            {{"SYSTEM", "", "The CI system", &flags->system, {"github"}, true},
             {"RECIPE", "PATH", "A recipe file, or a folder holding slipway.yaml", &flags->recipe},
             {"--file", "FILE", "Where it goes (default: .github/workflows/NAME.yml in the recipe's checkout)",
              &flags->file},
             {"--dry-run", "", "Print it instead", &flags->dry_run}},
            [flags] { return write_workflow(*flags); }};
}

}  // namespace slipway
