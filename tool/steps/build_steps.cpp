// The steps from source to artifact: each lays out a workspace and calls its stage.
#include "builder/cpack.hpp"
#include "builder/native.hpp"
#include "builder/packaging.hpp"
#include "builder/wheel.hpp"
#include "source/source.hpp"
#include "steps/step_context.hpp"
#include "steps/workspace.hpp"

namespace slipway {
namespace {

StepResult result_of(const WrittenPackages& written) {
    return {.artifacts = written.artifacts, .warnings = written.warnings};
}

}  // namespace

StepResult perform(const SourceSpec& source, const StepContext& context) {
    const SourceTree tree = prepare_source(source,
                                           {.store = context.cache.root() / "sources",
                                            .scratch = context.cache.scratch(),
                                            .excluded = context.own_folders,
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
        return at_site(context, folder, {}, [&](const BuildContainer& site) {
            build_native(build, site);
            return StepResult{};
        });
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
                                 [&](const BuildContainer& site) { return result_of(run_cpack(cpack, site)); });
    });
}

StepResult perform(const WheelBuild& wheel, const StepContext& context) {
    return context.cached(build_key(context), [&](const fs::path& folder) {
        copy_source(context, folder);
        const std::vector<Mount> mounts = native_build_mounts(context);
        const fs::path stage = mounts.empty() ? "" : mounts.front().source;
        StepResult result = at_site(context, folder, mounts, [&](const BuildContainer& site) {
            return result_of(build_wheel(wheel, stage, site));
        });
        remove_tree(folder / workspace::source);
        remove_tree(folder / "home");
        return result;
    });
}

}  // namespace slipway
