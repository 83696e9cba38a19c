// build, verify, publish and release: one pipeline, entered and left at different stages.
#include "cli/commands.hpp"
#include "cli/recipe_flags.hpp"
#include "distribute/slurm.hpp"
#include "output/first_format.hpp"
#include "publish/gate.hpp"
#include "publish/publish.hpp"
#include "report/plan_text.hpp"
#include "report/report_files.hpp"
#include "run/dry_run.hpp"
#include "run/expected_release.hpp"
#include "support/cancel.hpp"
#include "support/console.hpp"

namespace slipway {
namespace {

struct Stages {
    bool build = false;
    bool verify = false;
    bool publish = false;
};

struct PipelineFlags : RecipeFlags {
    bool replace = false;
    bool benchmarks_only = false;
    std::string executor = "local";
    SlurmSettings slurm;
};

void check_flags(const Stages& stages, const PipelineFlags& flags) {
    const SlurmSettings& slurm = flags.slurm;
    if (flags.executor != "slurm" && (!(slurm.partition + slurm.gpus + slurm.time).empty() || !slurm.options.empty())) {
        throw UsageError{"the --slurm-* flags are not used", "add --executor slurm"};
    }
    if (flags.shard.empty()) return;
    if (flags.executor == "slurm") throw UsageError{"--executor slurm makes its own shards", "leave --shard out"};
    if (!stages.build && !stages.verify)
        throw UsageError{"a shard is not a release", "join the shards with `slipway merge`, and publish that"};
}

PublishOptions publish_options(const PipelineFlags& flags, Reporter& reporter) {
    return {.dry_run = flags.dry_run,
            .replace = flags.replace,
            .jobs = flags.jobs,
            .progress = [&reporter](const std::string& line) { reporter.note(line); }};
}

// `ran` are the steps that this same command has run.
void publish_files(const Plan& whole, const Plan& plan, const std::vector<StepEvent>& ran, const PipelineFlags& flags,
                   Reporter& reporter, std::vector<Publication>& publications) {
    const bool has_kept_files_to_publish = !plan.kept.empty() && !plan.publish.branches.empty();
    if (plan.artifacts.empty() && !has_kept_files_to_publish) return;
    Manifest manifest = release_manifest(plan.publish, flags.out);
    add_missing_records(manifest, whole);
    const Observer observer{whole, OwnFolders{whole, flags.out, flags.cache_dir, flags.cache_options().shared}};
    const ExpectedRelease expected = expected_release(whole, plan, manifest, observer, ran);
    for (const std::string& warning : expected.warnings) reporter.note("warning: " + warning);
    PublishOptions options = publish_options(flags, reporter);
    if (!ran.empty() && !flags.refresh) options.digests = Cache::choose_root(flags.cache_dir) / "history";
    const std::vector<Publication> files = publish(expected.spec, expected.artifacts, manifest, flags.out, options);
    append(publications, files);
    if (flags.dry_run) return;
    Variables outputs = publication_outputs(files);
    outputs["version"] = plan.version.text();
    write_actions_outputs(outputs);
}

// For stdout.
std::string published_text(const std::vector<Publication>& publications, const PipelineFlags& flags) {
    if (flags.json) return to_json_text(publications, flags.dry_run);
    return publications.empty() ? fmt::format("nothing to upload to: the release is {}\n", flags.out)
                                : to_text(publications, flags.dry_run);
}

RunReport run_steps(const std::string& name, const Stages& stages, const Plan& whole, const Plan& plan,
                    const PipelineFlags& flags, Reporter& reporter) {
    RunOptions options = flags.run_options(name);
    options.build = stages.build;
    options.verify = stages.verify;
    if (flags.executor != "slurm") return run_plan(whole, plan, options, reporter);

    Strings arguments{name, "--jobs", std::to_string(flags.jobs)};
    append(arguments, flags.arguments());
    for (const std::string& pattern : flags.only) arguments.push_back("--only=" + pattern);
    if (flags.refresh) arguments.emplace_back("--refresh");
    if (flags.fail_fast) arguments.emplace_back("--fail-fast");
    return run_on_slurm(whole, plan, options, flags.slurm, arguments, reporter);
}

// What `release` does after its steps. A regression is reported although, or because, they failed.
void publish_run(const RunReport& report, const Plan& whole, const Plan& plan, const PipelineFlags& flags,
                 Reporter& reporter, std::vector<Publication>& publications) {
    if (!interrupted_by_signal())
        publications = publish_benchmarks(plan.publish, flags.out, publish_options(flags, reporter));
    report.require_tests_ran();
    if (report.succeeded()) publish_files(whole, plan, report.steps, flags, reporter, publications);
}

ExitCode run_pipeline(const std::string& name, Stages stages, const PipelineFlags& flags) {
    check_flags(stages, flags);
    if (!flags.dry_run) sweep_temporary_folders();
    const Plan whole = flags.whole_plan();
    const Plan plan = flags.part_of(whole);
    if (plan.shard) stages.publish = false;
    Reporter reporter;
    if (stages.publish && plan.artifacts.size() < whole.artifacts.size() && !plan.publish.releases.empty()) {
        reporter.note(fmt::format(
            "warning: --only publishes {} of the release's {}; a later run of all cells will need --replace for {}",
            plan.artifacts.size(), counted(whole.artifacts.size(), "file"), checksums_name));
    }
    std::vector<Publication> publications;
    if (!stages.build && !stages.verify) {
        publications = publish_benchmarks(plan.publish, flags.out, publish_options(flags, reporter));
        if (!flags.benchmarks_only) publish_files(whole, plan, {}, flags, reporter, publications);
        print_output(flags.json, published_text(publications, flags));
        return ExitCode::done;
    }
    if (flags.dry_run) {
        const Plan steps = only_stages(plan, stages.build, stages.verify);
        const std::vector<StepForecast> forecasts = forecast_steps(whole, steps, flags.run_options(name));
        print_output(flags.json, flags.json ? to_json_text(steps, forecasts) : to_text(steps, forecasts));
        return ExitCode::done;
    }
    if (stages.build) check_signing_key(plan.publish);
    if (stages.publish) check_credentials(plan.publish);

    RunReport report = run_steps(name, stages, whole, plan, flags, reporter);
    if (!flags.json) print_result(summary_table(report));
    std::fflush(stdout);
    print_message(problems_text(report));
    const auto print_outcome = [&] {
        const bool shown = !publications.empty() || (stages.publish && report.succeeded() && !plan.artifacts.empty());
        const std::string published = shown ? published_text(publications, flags) : "";
        print_output(flags.json, flags.json ? to_json_text(report, published) : published);
    };
    try {
        if (stages.build && report.succeeded()) sign_checksums(plan.publish, flags.out);
        if (stages.publish) publish_run(report, whole, plan, flags, reporter, publications);
    } catch (const Error&) {
        report.refused = true;
        print_outcome();
        throw;
    }
    print_outcome();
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
    if (stages.build || stages.verify) {
        append(command.flags,
               {{"--executor", "", "Here, or as a Slurm job array", &flags->executor, {"local", "slurm"}},
                {"--slurm-partition", "NAME", "The partition", &flags->slurm.partition},
                {"--slurm-gpus", "[TYPE:]N", "GPUs for each task", &flags->slurm.gpus},
                {"--slurm-time", "TIME", "The time limit of each task, such as 150m", &flags->slurm.time},
                {"--slurm-option", "OPTION", "One more for sbatch, as in --slurm-option=--mem=32G; may be repeated",
                 &flags->slurm.options}});
    } else {
        command.flags.push_back({"--benchmarks-only", "", "Only record benchmark results, or comment on a regression",
                                 &flags->benchmarks_only});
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
        {"release",
         "Build, verify and publish",
         {"slipway release --tag v1.4.0", "slipway release --set ref=v3.1.0",
          "slipway release --shard 2/3 --out shard-2", "slipway release --executor slurm --slurm-time 150m"}},
        {.build = true, .verify = true, .publish = true});
}

}  // namespace slipway
