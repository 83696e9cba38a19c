// The wheel and the sdist of a PEP 517 project.
#include "builder/python/sdist.hpp"
#include "builder/python/wheel.hpp"
#include "package/wheel/sdist.hpp"
#include "steps/compile.hpp"
#include "steps/compiler_cache.hpp"

namespace slipway {
namespace {

// Its downloads are kept apart from those of install tests, which run what they install.
Workspace backend_workspace(const StepContext& context, const fs::path& folder) {
    Workspace workspace = compile_workspace(context, folder);
    if (context.on_host() || !context.step.container.user.empty()) return workspace;
    const std::string base = context.run.observer.image_key({.base = context.run.plan.image_of(context.step)->base});
    workspace.downloads = context.run.cache.use_folder("downloads", fingerprint("for builds", base).substr(0, 32));
    return workspace;
}

PreparedStep backend_step(const StepContext& context, const std::function<StepResult(const fs::path&)>& build) {
    PreparedStep prepared{.inputs = workspace_inputs(context)};
    if (const Strings pins = context.pinned_requirements(); !pins.empty())
        prepared.observed["the pinned build requirements"] = fingerprint(pins);
    prepared.run = [&context, build](const fs::path& folder) {
        StepResult result = build(folder);
        for (const fs::path& path : std::vector<fs::path>{fs::directory_iterator{folder}, {}}) {
            if (path.filename() != workspace::out) context.run.cache.discard(path);
        }
        return result;
    };
    return prepared;
}

}  // namespace

PreparedStep prepare(const WheelBuild& wheel, const StepContext& context) {
    return backend_step(context, [&](const fs::path& folder) {
        const StepResult* build = context.need(StepKind::build);
        const StepResult* sdist = context.need(StepKind::sdist);
        const fs::path stage = build == nullptr ? "" : build->folder / workspace::stage;
        const TempDir unpacked{context.run.cache.scratch()};
        if (sdist != nullptr) {
            fs::permissions(unpacked.path(), static_cast<fs::perms>(0755));
            unpack_sdist(sdist->folder / workspace::out / sdist->artifacts.front().file, unpacked / workspace::source,
                         epoch_of(context));
        }
        const auto lay_out = [&] {
            Workspace workspace = backend_workspace(context, folder);
            if (sdist != nullptr) workspace.base = {.tree = unpacked.path()};
            return workspace;
        };
        const auto work = [&](const BuildContainer& container) {
            const WrittenPackages written = build_wheel(wheel, stage, container);
            return StepResult{.artifacts = written.artifacts, .warnings = written.warnings};
        };
        return compile(context, lay_out, work, [&](const StepResult& built) {
            return package_names_wrappers(folder / workspace::out / built.artifacts.front().file);
        });
    });
}

PreparedStep prepare(const SdistBuild& sdist, const StepContext& context) {
    return backend_step(context, [&](const fs::path& folder) {
        return in_container(context, backend_workspace(context, folder), [&](const BuildContainer& container) {
            return StepResult{.artifacts = build_sdist(sdist, container).artifacts};
        });
    });
}

}  // namespace slipway
