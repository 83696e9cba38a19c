#include "commands/repro.hpp"

#include "cli/commands.hpp"
#include "cli/recipe_flags.hpp"
#include "output/own_folders.hpp"
#include "report/plan_text.hpp"
#include "support/console.hpp"
#include "support/json.hpp"

namespace slipway {
namespace {

struct ReproFlags : RecipeFlags {
    std::string against;
};

std::string reproduction_text(const Reproduction& result) {
    std::string text;
    for (const std::string& line : result.drift) text += fmt::format("drift: {}\n", line);
    text += fmt::format("built again with another: {}\n", join(result.conditions, ", "));
    for (const ArtifactComparison& artifact : result.artifacts) {
        text += fmt::format("{:9}  {}\n", artifact.differences.empty() ? "identical" : "DIFFERS", artifact.file);
        for (const Difference& each : artifact.differences) {
            text += fmt::format("  {}{}{}\n    first:  {}\n    second: {}\n    likely: {}\n", each.member,
                                each.member.empty() ? "" : ": ", each.place, each.first, each.second, each.cause);
        }
    }
    return printable(text);
}

std::string reproduction_json(const Reproduction& result) {
    Json json{{"reproducible", result.succeeded()},
              {"conditions", result.conditions},
              {"drift", result.drift},
              {"artifacts", Json::array()}};
    for (const ArtifactComparison& artifact : result.artifacts) {
        Json differences = Json::array();
        for (const Difference& each : artifact.differences) {
            differences.push_back({{"member", each.member},
                                   {"place", each.place},
                                   {"first", each.first},
                                   {"second", each.second},
                                   {"cause", each.cause}});
        }
        json["artifacts"].push_back(
            {{"file", artifact.file}, {"identical", differences.empty()}, {"differences", differences}});
    }
    return json_text(json);
}

ExitCode run_repro(const ReproFlags& flags) {
    // Signatures are not compared, so nobody needs the key for this.
    const Plan whole = flags.whole_plan(false);
    const Plan part = flags.part_of(whole);
    if (part.artifacts.empty() && !part.is_stack())
        throw UsageError{"the recipe makes no artifacts to compare", "add a 'packages' section"};
    if (flags.dry_run) {
        const Plan steps = only_stages(part, true, false);
        print_output(flags.json, flags.json ? to_json_text(steps) : to_text(steps));
        return ExitCode::done;
    }
    Reporter reporter;
    RunOptions options = flags.run_options("repro");
    options.verify = false;
    options.compiler_cache = false;
    fs::path reference = flags.against;
    if (reference.empty()) {
        // Beside the release, which may be signed and verified.
        RunOptions first = options;
        reference = first.out /= repro_folders.front();
        const RunReport report = run_plan(whole, part, first, reporter);
        print_message(problems_text(report));
        if (!report.succeeded()) return ExitCode::failed;
    }
    const Reproduction result = reproduce(whole, part, reference, options, reporter);
    print_output(flags.json, flags.json ? reproduction_json(result) : reproduction_text(result));
    return result.succeeded() ? ExitCode::done : ExitCode::failed;
}

}  // namespace

Subcommand repro_command() {
    const auto options = std::make_shared<ReproFlags>();
    std::vector<Flag> flags = options->flags();
    flags.push_back({"--against", "DIR", "Compare with the release in this folder", &options->against});
    return {"repro",
            "Build again under changed conditions, and explain any difference",
            {"slipway repro", "slipway repro --tag v1.4.0 --against downloads"},
            flags,
            [options] { return run_repro(*options); }};
}

}  // namespace slipway
