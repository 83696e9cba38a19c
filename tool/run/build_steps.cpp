// The steps from source to artifact: each lays out a workspace and calls its stage.
#include "builder/cpack.hpp"
#include "builder/native.hpp"
#include "builder/packaging.hpp"
#include "builder/wheel.hpp"
#include "run/runner.hpp"
#include "run/step_context.hpp"
#include "source/source.hpp"

namespace slipway {
namespace {

// The earliest time that every format can hold.
constexpr std::int64_t epoch_without_source = 315532800;

std::int64_t epoch_of(const StepContext& context) {
    if (const StepResult* source = context.need("source")) return source->source.epoch;
    return static_cast<std::int64_t>(
        parse_number(environment_variable("SOURCE_DATE_EPOCH")).value_or(epoch_without_source));
}

std::string build_key(const StepContext& context) { return context.key(std::to_string(epoch_of(context))); }

void copy_source(const StepContext& context, const fs::path& folder) {
    if (const StepResult* source = context.need("source")) copy_tree(source->folder, folder / workspace::source);
}

// Runs `work` in the step's container, which is gone, and has given its files back, when this returns.
StepResult at_site(const StepContext& context, const fs::path& folder, std::vector<Mount> mounts,
                   const std::function<StepResult(const BuildSite&)>& work) {
    for (const fs::path& name :
         {workspace::source, workspace::build, workspace::stage, workspace::facts, fs::path{"home"}}) {
        fs::create_directories(folder / name);
        fs::permissions(folder / name, static_cast<fs::perms>(0755));
    }
    fs::permissions(folder, static_cast<fs::perms>(0755));
    if (context.step.container.user.empty()) mounts.push_back({context.cache.root() / "ccache", workspace::ccache});
    const auto container = context.machine.start({.image = context.need("image")->digest,
                                                  .workspace = folder,
                                                  .mounts = mounts,
                                                  .settings = context.step.container});
    BuildSite site{.container = *container,
                   .folder = folder,
                   .epoch = epoch_of(context),
                   .jobs = context.jobs,
                   .timeout = context.step.timeout,
                   .log = context.log};
    const bool kept_clock = context.shift_clock && !site.shift_clock();
    StepResult result = work(site);
    if (kept_clock) result.warnings.push_back(clock_not_shifted);
    return result;
}

// In a copy of the finished build, at the path where it was built, since CMake and CTest have written that down.
StepResult at_finished_build(const StepContext& context, const fs::path& entry,
                             const std::function<StepResult(const BuildSite&)>& work) {
    const StepResult* build = context.need("build");
    const std::string place = build != nullptr ? build->digest : random_name();
    const FileLock lock = context.cache.lock(place);
    const fs::path folder = context.cache.work_folder(place);
    remove_tree(folder);
    build != nullptr ? copy_tree(build->folder, folder) : copy_source(context, folder);
    StepResult result = at_site(context, folder, {}, work);
    if (fs::exists(folder / workspace::out)) fs::rename(folder / workspace::out, entry / workspace::out);
    remove_tree(folder);
    return result;
}

StepResult result_of(const WrittenPackages& written) {
    return {.artifacts = written.artifacts, .warnings = written.warnings};
}

}  // namespace

StepResult perform(const SourceSpec& source, const StepContext& context) {
    const SourceTree tree = prepare_source(source,
                                           {.store = context.cache.root() / "sources",
                                            .scratch = context.cache.scratch(),
                                            .excluded = context.output.own_folders(context.cache.root()),
                                            .timeout = context.step.timeout},
                                           context.log);
    return {.digest = tree.record.digest, .folder = tree.path, .source = tree.record};
}

StepResult perform(const ImageSpec& image, const StepContext& context) {
    return context.machine.provide(image, context.log);
}

StepResult perform(const BuildSpec& build, const StepContext& context) {
    return context.cached(build_key(context), [&](const fs::path& folder) {
        copy_source(context, folder);
        return at_site(context, folder, {}, [&](const BuildSite& site) {
            build_native(build, site);
            return StepResult{};
        });
    });
}

StepResult perform(const CheckList& checks, const StepContext& context) {
    return context.cached(build_key(context), [&](const fs::path& entry) {
        return at_finished_build(context, entry,
                                 [&](const BuildSite& site) { return StepResult{.tests = run_checks(checks, site)}; });
    });
}

StepResult perform(const Packaging& packaging, const StepContext& context) {
    return context.cached(build_key(context), [&](const fs::path& entry) {
        return result_of(
            package_build(packaging, context.need("build")->folder,
                          {.out = entry / workspace::out, .epoch = epoch_of(context), .jobs = context.jobs}));
    });
}

StepResult perform(const CPackRun& cpack, const StepContext& context) {
    return context.cached(build_key(context), [&](const fs::path& entry) {
        return at_finished_build(context, entry,
                                 [&](const BuildSite& site) { return result_of(run_cpack(cpack, site)); });
    });
}

StepResult perform(const WheelBuild& wheel, const StepContext& context) {
    return context.cached(build_key(context), [&](const fs::path& folder) {
        copy_source(context, folder);
        std::vector<Mount> mounts;
        fs::path stage;
        if (const StepResult* build = context.need("build")) {
            stage = build->folder / workspace::stage;
            mounts = {{stage, workspace::stage, true}, {build->folder / workspace::build, workspace::build, true}};
        }
        StepResult result = at_site(context, folder, mounts,
                                    [&](const BuildSite& site) { return result_of(build_wheel(wheel, stage, site)); });
        remove_tree(folder / workspace::source);
        remove_tree(folder / "home");
        return result;
    });
}

}  // namespace slipway
