// build, verify, publish and release: one pipeline, entered and left at different stages.
#include "cli/commands.hpp"
#include "cli/recipe_flags.hpp"
#include "publish/publish.hpp"
#include "report/plan_text.hpp"
#include "support/cancel.hpp"

namespace slipway {
namespace {

struct Stages {
    bool build = false;
    bool verify = false;
    bool publish = false;
};

struct PipelineFlags : RecipeFlags {
    bool replace = false;
};

// Returns the text for stdout.
std::string publish_plan(const Plan& plan, const PipelineFlags& flags, Reporter& reporter) {
    const std::vector<Publication> publications =
        publish(plan.publish, plan.artifacts, flags.out,
                {.dry_run = flags.dry_run,
                 .replace = flags.replace,
                 .jobs = flags.jobs,
                 .progress = [&](const std::string& line) { reporter.note(line); }});
    if (flags.json) return to_json_text(publications, flags.dry_run);
    if (publications.empty()) return fmt::format("nothing to upload to: the release is {}\n", flags.out);
    return to_text(publications, flags.dry_run);
}

ExitCode run_pipeline(const std::string& name, const Stages& stages, const PipelineFlags& flags) {
    const Plan whole = flags.whole_plan();
    const Plan plan = only_cells(whole, flags.only);
    Reporter reporter;
    if (stages.publish && plan.artifacts.size() < whole.artifacts.size() && !plan.publish.releases.empty()) {
        reporter.note(fmt::format(
            "warning: --only publishes {} of the release's {}; a later run of all cells will need --replace for {}",
            plan.artifacts.size(), counted(whole.artifacts.size(), "file"), checksums_name));
    }
    if (!stages.build && !stages.verify) {
        fmt::print("{}", publish_plan(plan, flags, reporter));
        return ExitCode::done;
    }
    if (flags.dry_run) {
        const Plan steps = only_stages(plan, stages.build, stages.verify);
        fmt::print("{}", flags.json ? to_json_text(steps) : to_text(steps));
        return ExitCode::done;
    }
    if (stages.build) check_signing_key(plan.publish);
    if (stages.publish) check_credentials(plan.publish);

    RunOptions options = flags.run_options(name);
    options.build = stages.build;
    options.verify = stages.verify;
    RunReport report = run_plan(whole, plan, options, reporter);
    if (!flags.json) fmt::print("{}", summary_table(report));
    std::fflush(stdout);
    fmt::print(stderr, "{}", problems_text(report));

    std::string published;
    const auto print_result = [&] { fmt::print("{}", flags.json ? to_json_text(report, published) : published); };
    try {
        if (stages.build && report.succeeded()) sign_checksums(plan.publish, flags.out);
        // With no artifact there is no gate to catch this.
        if (stages.publish && plan.artifacts.empty() &&
            std::ranges::count(report.steps, StepState::not_run, &StepEvent::state) > 0) {
            throw Error{"a required test did not run", "run it where it can, or mark it 'optional'"};
        }
        if (stages.publish && report.succeeded() && !plan.artifacts.empty())
            published = publish_plan(plan, flags, reporter);
    } catch (const Error&) {
        report.refused = true;
        print_result();
        throw;
    }
    print_result();
    if (interrupted_by_signal()) throw Cancelled{};
    return report.succeeded() ? ExitCode::done : ExitCode::failed;
}

Subcommand pipeline_command(Subcommand command, const Stages& stages) {
    const auto flags = std::make_shared<PipelineFlags>();
    command.flags = flags->flags();
    if (stages.publish) {
        command.flags.push_back(
            {"--replace", "", "Replace files that differ, and change a published release", &flags->replace});
    }
    command.run = [name = command.name, stages, flags] { return run_pipeline(name, stages, *flags); };
    return command;
}

}  // namespace

Subcommand build_command() {
    return pipeline_command(
        {"build",
         "Build the artifacts into the output folder",
         {"slipway build", "slipway build recipes/saxpy --only '*-rocm5.2-*'", "slipway build --channel nightly"}},
        {.build = true});
}

Subcommand verify_command() {
    return pipeline_command({"verify",
                             "Install and test the artifacts, each in a clean container",
                             {"slipway verify", "slipway verify --only debian-12 --out dist"}},
                            {.verify = true});
}

Subcommand publish_command() {
    return pipeline_command({"publish",
                             "Upload the planned artifacts, if all are present and verified",
                             {"slipway publish --tag v1.4.0", "slipway publish --dry-run"}},
                            {.publish = true});
}

Subcommand release_command() {
    return pipeline_command(
        {"release", "Build, verify and publish", {"slipway release --tag v1.4.0", "slipway release --set ref=v3.1.0"}},
        {.build = true, .verify = true, .publish = true});
}

}  // namespace slipway
