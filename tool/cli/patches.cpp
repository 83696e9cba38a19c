#include "commands/patches.hpp"

#include "cli/commands.hpp"
#include "cli/recipe_flags.hpp"
#include "support/console.hpp"

namespace slipway {

Subcommand patches_command() {
    struct Options : RecipeFlags {
        std::string action;
    };
    const auto options = std::make_shared<Options>();
    std::vector<Flag> flags{{"ACTION",
                             "",
                             "List every hunk that fails, or rewrite the patches",
                             &options->action,
                             {"check", "refresh"},
                             true}};
    append(flags, options->flags_without({"--shard", "--durations", "--shared-cache", "--shared-cache-read-only",
                                          "--engine", "--jobs", "--refresh", "--fail-fast", "--dry-run"}));
    return {"patches",
            "Try the patches on the current source, or rewrite them for it",
            {"slipway patches check --set ref=v2.0", "slipway patches refresh"},
            flags,
            [options] {
                const Plan plan = options->part_of(options->whole_plan(false));
                const std::vector<PatchedSource> sources =
                    try_patches(plan, options->run_options("patches"), options->action == "refresh");
                print_output(options->json, options->json ? to_json_text(sources) : to_text(sources));
                require_patches_apply(sources, options->action == "refresh", shell_line(options->arguments()));
                return ExitCode::done;
            }};
}

}  // namespace slipway
