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
    bool with_needs = false;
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

// Each recipe's whole plan and its part, as far as it has work in this run.
struct Project {
    const Plan& whole;
    const Plan& part;
    fs::path out;
    bool is_published;
};

std::vector<Project> projects_of(const Plan& whole, const Plan& plan, const PipelineFlags& flags) {
    std::vector<Project> projects;
    for (std::size_t i = 0; i < plan.needs.size(); ++i) {
        const Plan& need = plan.needs[i];
        if (!need.cells.empty())
            projects.push_back({whole.needs[i], need, need.out_folder(flags.out), flags.with_needs || plan.is_stack()});
    }
    projects.push_back({whole, plan, flags.out, true});
    return projects;
}

void warn_of_parts(const std::vector<Project>& projects, Reporter& reporter) {
    for (const auto& [whole, part, out, is_published] : projects) {
        if (!is_published || part.artifacts.size() == whole.artifacts.size() || part.publish.releases.empty()) continue;
        reporter.note(
            fmt::format("warning: {} publishes {} of {} {}; a later run of all cells will need --replace for {}",
                        part.is_needed ? "this" : "--only", part.artifacts.size(),
                        part.is_needed ? part.name + "'s" : "the release's", counted(whole.artifacts.size(), "file"),
                        checksums_name));
    }
}

std::vector<Publication> publish_all_benchmarks(const std::vector<Project>& projects, const PublishOptions& options) {
    std::vector<Publication> publications;
    for (const Project& project : projects) {
        if (project.is_published) append(publications, publish_benchmarks(project.part.publish, project.out, options));
    }
    return publications;
}

bool has_files_to_publish(const Project& project) {
    const Plan& plan = project.part;
    return project.is_published && (!plan.artifacts.empty() || (!plan.kept.empty() && !plan.publish.branches.empty()));
}

// The steps of that recipe which this same command has run.
std::vector<StepEvent> steps_that_ran(const RunReport& report, const Plan& project) {
    for (const RunReport& need : report.needs) {
        if (need.plan.name == project.name) return need.steps;
    }
    return report.steps;
}

void publish_files(const std::vector<Project>& projects, const RunReport& ran, const PipelineFlags& flags,
                   Reporter& reporter, std::vector<Publication>& publications) {
    if (std::ranges::none_of(projects, has_files_to_publish)) return;
    const Plan& plan = projects.back().part;
    const OwnFolders own_folders{projects.back().whole, flags.out, flags.cache_dir, flags.cache_options().shared};
    std::vector<ProjectRelease> releases;
    const FindBuilt find_needed = [&](const std::string& recipe, const std::string& name) {
        const auto need =
            std::ranges::find(releases, recipe, [](const ProjectRelease& each) { return each.spec.name; });
        return need == releases.end() ? std::vector<Artifact>{} : need->manifest.built_as(name);
    };
    for (const auto& [whole, part, out, is_published] : projects) {
        Manifest manifest = release_manifest(part.publish, out);
        add_missing_records(manifest, whole);
        const ExpectedRelease expected = expected_release(whole, part, manifest, Observer{whole, own_folders},
                                                          steps_that_ran(ran, part), find_needed);
        for (const std::string& warning : expected.warnings)
            reporter.note(fmt::format("warning: {}{}", part.is_needed ? part.name + ": " : "", warning));
        releases.push_back(
            {expected.spec, expected.artifacts, std::move(manifest), out, is_published, part.is_stack()});
    }
    PublishOptions options = publish_options(flags, reporter);
    if (!ran.plan.name.empty() && !flags.refresh) options.digests = Cache::choose_root(flags.cache_dir) / "history";
    const std::vector<Publication> files = publish(releases, options);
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
void publish_run(const RunReport& report, const std::vector<Project>& projects, const PipelineFlags& flags,
                 Reporter& reporter, std::vector<Publication>& publications) {
    if (!interrupted_by_signal()) publications = publish_all_benchmarks(projects, publish_options(flags, reporter));
    report.require_tests_ran();
    if (report.succeeded()) publish_files(projects, report, flags, reporter, publications);
}

ExitCode run_pipeline(const std::string& name, Stages stages, const PipelineFlags& flags) {
    check_flags(stages, flags);
    if (!flags.dry_run) sweep_temporary_folders();
    const Plan whole = flags.whole_plan();
    const Plan plan = flags.part_of(whole);
    if (plan.shard) stages.publish = false;
    Reporter reporter;
    const std::vector<Project> projects = projects_of(whole, plan, flags);
    if (stages.publish) warn_of_parts(projects, reporter);
    std::vector<Publication> publications;
    if (!stages.build && !stages.verify) {
        publications = publish_all_benchmarks(projects, publish_options(flags, reporter));
        if (!flags.benchmarks_only) publish_files(projects, {}, flags, reporter, publications);
        print_output(flags.json, published_text(publications, flags));
        return ExitCode::done;
    }
    if (flags.dry_run) {
        const Plan steps = only_stages(plan, stages.build, stages.verify);
        const std::vector<StepForecast> forecasts = forecast_steps(whole, steps, flags.run_options(name));
        print_output(flags.json, flags.json ? to_json_text(steps, forecasts) : to_text(steps, forecasts));
        return ExitCode::done;
    }
    for (const Project& project : projects) {
        if (stages.build) check_signing_key(project.part.publish);
        if (stages.publish && project.is_published) check_credentials(project.part.publish);
    }

    RunReport report = run_steps(name, stages, whole, plan, flags, reporter);
    if (!flags.json) print_result(summary_table(report));
    std::fflush(stdout);
    print_message(problems_text(report));
    const auto print_outcome = [&] {
        const bool shown = !publications.empty() ||
                           (stages.publish && report.succeeded() && (!plan.artifacts.empty() || plan.is_stack()));
        const std::string published = shown ? published_text(publications, flags) : "";
        print_output(flags.json, flags.json ? to_json_text(report, published) : published);
    };
    try {
        for (const Project& project : projects) {
            if (stages.build && report.succeeded()) sign_checksums(project.part.publish, project.out);
        }
        if (stages.publish) publish_run(report, projects, flags, reporter, publications);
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
        command.flags.push_back({"--with-needs", "", "Also publish the recipes that it needs, each to its own targets",
                                 &flags->with_needs});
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
         {"slipway release --tag v1.4.0", "slipway release --set ref=v3.1.0", "slipway release --with-needs",
          "slipway release --shard 2/3 --out shard-2", "slipway release --executor slurm --slurm-time 150m"}},
        {.build = true, .verify = true, .publish = true});
}

}  // namespace slipway
