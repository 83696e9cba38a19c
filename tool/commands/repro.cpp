#include "commands/repro.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>

#include "cache/cache.hpp"
#include "model/stack/release_in_folder.hpp"
#include "output/own_folders.hpp"
#include "plan/stack.hpp"
#include "steps/workspace.hpp"
#include "support/cancel.hpp"
#include "support/parallel.hpp"

namespace slipway {
namespace {

// Most file systems list a folder by a hash of the names, so only another file system gives another order.
bool fits_in_memory(const fs::path& folder, std::uintmax_t size_of_artifacts) {
    struct statvfs space{};
    if (::statvfs(folder.c_str(), &space) != 0 || (space.f_flag & (ST_NOEXEC | ST_RDONLY)) != 0) return false;
    // A guess at the build trees, which are many times their compressed result.
    const std::uintmax_t needed = (std::uintmax_t{2} << 30U) + 100 * size_of_artifacts;
    return needed < space.f_bavail * space.f_frsize;
}

Variables recorded_inputs(const Manifest& manifest, const std::string& id) {
    Variables inputs;
    const auto cell = std::ranges::find(manifest.cells, id, &CellRecord::id);
    if (cell == manifest.cells.end()) return inputs;
    inputs = {{"the commit", cell->source.commit},
              {"the epoch", std::to_string(cell->source.epoch)},
              {"the source's digest", cell->source.digest}};
    for (const auto& [name, sha256] : cell->source.patches) inputs["the patch " + name] = sha256;
    for (const ImageRecord& image : manifest.images) {
        if (!has(cell->images, image.id)) continue;
        for (const auto& [name, version] : image.packages) inputs["the image's package " + name] = version;
    }
    return inputs;
}

Strings drift_between(const Manifest& theirs, const Manifest& ours) {
    Strings lines;
    for (const CellRecord& cell : ours.cells) {
        Variables before = recorded_inputs(theirs, cell.id);
        if (before.empty()) continue;
        Variables now = recorded_inputs(ours, cell.id);
        for (const std::string& name : keys_of(now)) before.emplace(name, "absent");
        for (const auto& [name, value] : before) {
            const std::string current = now.contains(name) ? now.at(name) : "absent";
            const std::string line = fmt::format("{} was {} and is {}", name, value, current);
            if (value != current) add_once(lines, line);
        }
    }
    return lines;
}

// One recipe's files in the release that is compared with.
struct FirstBuild {
    fs::path folder;
    Manifest manifest;
    std::vector<Artifact> artifacts;
};

// Nothing if the release has none of them, as it may those of a recipe that was only needed.
std::optional<FirstBuild> first_build(const Plan& project, const fs::path& reference, bool is_required) {
    const ReleaseInFolder stored = find_release(project.name, project.is_needed, reference);
    FirstBuild first{stored.folder, stored.manifest.value_or(Manifest{})};
    first.artifacts = first.manifest.with_file_names(project.artifacts);
    const auto is_there = [&](const Artifact& artifact) { return fs::is_regular_file(first.folder / artifact.file); };
    if (!is_required && std::ranges::none_of(first.artifacts, is_there)) return std::nullopt;
    for (const Artifact& artifact : first.artifacts) {
        if (is_there(artifact)) continue;
        throw Error{
            fmt::format("{} has no {}", first.folder.string(), artifact.file),
            "give the same --tag, --set, --channel and --date as that release had, or choose cells with --only"};
    }
    return first;
}

void pin_build_requirements(const Plan& project, const Manifest& manifest, RunOptions& options) {
    for (const Artifact& artifact : manifest.artifacts) {
        const StepKind kind = artifact.format == Format::sdist ? StepKind::sdist : StepKind::wheel;
        const StepRecord* maker = artifact.record ? artifact.record->find(kind) : nullptr;
        if (maker != nullptr && !artifact.build_requirements.empty())
            options.pinned_requirements[project.qualified(maker->step)] = artifact.build_requirements;
    }
}

void compare_builds(const FirstBuild& first, const RunReport& second, const fs::path& scratch, Reproduction& result) {
    if (!first.manifest.artifacts.empty() && first.manifest.artifacts.front().origin) {
        result.drift.push_back(fmt::format(
            "{} {} was promoted, so only its candidate {} can be built again to the same bytes", first.manifest.name,
            first.manifest.version, first.manifest.artifacts.front().origin.value_or(Origin{}).version));
    }
    for (const std::string& line : drift_between(first.manifest, second.manifest))
        result.drift.push_back(second.plan.is_needed ? second.plan.name + ": " + line : line);
    for (const Artifact& artifact : second.manifest.with_file_names(second.plan.artifacts)) {
        if (std::ranges::count(first.artifacts, artifact.file, &Artifact::file) == 0)
            throw Error{fmt::format("the second build named a file {}, which the first does not have", artifact.file),
                        "keep the date and the machine out of the project's file names"};
        result.artifacts.push_back(
            {second.plan.out_folder({}) / artifact.file,
             explain_differences(first.folder / artifact.file, second.out / artifact.file, scratch)});
    }
}

}  // namespace

bool Reproduction::succeeded() const {
    return std::ranges::all_of(artifacts,
                               [](const ArtifactComparison& artifact) { return artifact.differences.empty(); });
}

Reproduction reproduce(const Plan& whole, const Plan& part, const fs::path& reference, RunOptions options,
                       Reporter& reporter) {
    const std::vector<const Plan*> projects = part.projects();
    std::vector<std::optional<FirstBuild>> firsts;
    std::uintmax_t size = 0;
    for (const Plan* project : projects) {
        firsts.push_back(first_build(*project, reference, !project->is_needed || part.is_stack()));
        pin_build_requirements(*project, firsts.back().value_or(FirstBuild{}).manifest, options);
        if (!firsts.back() && !project->artifacts.empty())
            reporter.note(fmt::format("{} is built but not compared, since {} has none of its files", project->name,
                                      reference.string()));
        for (const Artifact& artifact : firsts.back() ? firsts.back()->artifacts : std::vector<Artifact>{})
            size += fs::file_size(firsts.back()->folder / artifact.file);
    }
    const bool in_memory = fits_in_memory("/dev/shm", size);
    const Cache usual{options.cache};
    const TempDir elsewhere{in_memory ? "/dev/shm" : usual.scratch()};
    fs::permissions(elsewhere.path(), fs::perms::others_exec, fs::perm_options::add);
    options.cache = elsewhere / "another-cache";
    options.out /= repro_folders.back();
    if (fs::exists(options.out) && fs::equivalent(reference, options.out)) {
        throw UsageError{fmt::format("the second build would overwrite {}", reference.string()),
                         "choose another --out"};
    }
    options.cache_options = {};
    options.verify = false;
    options.refresh = false;
    options.shift_clock = true;
    options.compile_jobs = core_count() + 1;
    for (const Plan* project : projects) remove_tree(project->out_folder(options.out) / manifest_name);
    ::umask(077);
    ::setenv("TZ", "<+14>-14", 1);
    ::setenv("LC_ALL", environment_variable("LC_ALL") == "POSIX" ? "C.UTF-8" : "POSIX", 1);

    const RunReport report = run_plan(whole, part, options, reporter);
    if (interrupted_by_signal()) throw Cancelled{};
    if (!report.succeeded()) throw Error{"the second build failed\n" + problems_text(report)};
    Reproduction result{.conditions = {"empty cache", "host path", "time zone", "locale", "umask", "job count"}};
    if (in_memory) result.conditions.emplace_back("file order");
    const auto kept_clock = [](const StepEvent& step) { return has(step.warnings, clock_not_shifted); };
    if (std::ranges::none_of(flattened(report).steps, kept_clock)) result.conditions.emplace_back("clock (+25 hours)");
    for (std::size_t i = 0; i < firsts.size(); ++i) {
        if (const std::optional<FirstBuild>& first = firsts[i])
            compare_builds(*first, i < report.needs.size() ? report.needs[i] : report, usual.scratch(), result);
    }
    return result;
}

}  // namespace slipway
