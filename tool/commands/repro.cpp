#include "commands/repro.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>

#include "cache/cache.hpp"
#include "output/own_folders.hpp"
#include "steps/workspace.hpp"
#include "support/cancel.hpp"
#include "support/parallel.hpp"

namespace slipway {
namespace {

// Most file systems list a folder by a hash of the names, so only another file system gives another order.
bool fits_in_memory(const fs::path& folder, const std::vector<Artifact>& artifacts, const fs::path& reference) {
    struct statvfs space{};
    if (::statvfs(folder.c_str(), &space) != 0 || (space.f_flag & (ST_NOEXEC | ST_RDONLY)) != 0) return false;
    // A guess at the build trees, which are many times their compressed result.
    std::uintmax_t needed = std::uintmax_t{2} << 30U;
    for (const Artifact& artifact : artifacts) needed += 100 * fs::file_size(reference / artifact.file);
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
            if (value != current && !has(lines, line)) lines.push_back(line);
        }
    }
    return lines;
}

}  // namespace

bool Reproduction::succeeded() const {
    return std::ranges::all_of(artifacts,
                               [](const ArtifactComparison& artifact) { return artifact.differences.empty(); });
}

Reproduction reproduce(const Plan& whole, const Plan& part, const fs::path& reference, RunOptions options,
                       Reporter& reporter) {
    const std::vector<Artifact> artifacts =
        read_manifest(reference).value_or(Manifest{}).with_file_names(part.artifacts);
    for (const Artifact& artifact : artifacts) {
        if (fs::is_regular_file(reference / artifact.file)) continue;
        throw Error{
            fmt::format("{} has no {}", reference.string(), artifact.file),
            "give the same --tag, --set, --channel and --date as that release had, or choose cells with --only"};
    }
    const bool in_memory = fits_in_memory("/dev/shm", artifacts, reference);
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
    remove_tree(options.out / manifest_name);
    ::umask(077);
    ::setenv("TZ", "<+14>-14", 1);
    ::setenv("LC_ALL", environment_variable("LC_ALL") == "POSIX" ? "C.UTF-8" : "POSIX", 1);

    const RunReport report = run_plan(whole, part, options, reporter);
    if (interrupted_by_signal()) throw Cancelled{};
    if (!report.succeeded()) throw Error{"the second build failed\n" + problems_text(report)};
    Reproduction result{.conditions = {"empty cache", "host path", "time zone", "locale", "umask", "job count"}};
    if (in_memory) result.conditions.emplace_back("file order");
    const auto kept_clock = [](const StepEvent& step) { return has(step.warnings, clock_not_shifted); };
    if (std::ranges::none_of(report.steps, kept_clock)) result.conditions.emplace_back("clock (+25 hours)");
    if (const std::optional<Manifest> theirs = read_manifest(reference))
        result.drift = drift_between(*theirs, report.manifest);
    for (const Artifact& artifact : report.manifest.with_file_names(part.artifacts)) {
        if (std::ranges::count(artifacts, artifact.file, &Artifact::file) == 0)
            throw Error{fmt::format("the second build named a file {}, which the first does not have", artifact.file),
                        "keep the date and the machine out of the project's file names"};
        result.artifacts.push_back({artifact.file, explain_differences(reference / artifact.file,
                                                                       options.out / artifact.file, usual.scratch())});
    }
    return result;
}

}  // namespace slipway
