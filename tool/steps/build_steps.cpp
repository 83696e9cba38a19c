// The steps from source to artifact: each lays out a workspace and calls its builder.
#include "builder/cpack.hpp"
#include "builder/native.hpp"
#include "builder/packaging.hpp"
#include "builder/wheel.hpp"
#include "steps/workspace.hpp"

namespace slipway {
namespace {

StepResult result_of(const WrittenPackages& written) {
    return {.artifacts = written.artifacts, .warnings = written.warnings};
}

}  // namespace

PreparedStep prepare(const SourceSpec& spec, const StepContext& context) {
    struct State {
        SourceOptions options;
        IdentifiedSource source;
        std::optional<SourceTree> tree;
    };
    const auto state = std::make_shared<State>(State{context.run.observer.source_options(context.step)});
    state->options.store = context.run.cache.root() / "sources";
    state->options.scratch = context.run.cache.scratch();
    state->source = identify_source(spec, state->options, context.log);
    return {.files = state->source.files,
            .observed = state->source.observed,
            .run =
                [state](const fs::path& /*folder*/) {
                    const SourceTree tree = state->tree ? *state->tree : state->source.make();
                    return StepResult{.digest = tree.record.digest,
                                      .folder = tree.path,
                                      .cached = state->tree.has_value(),
                                      .source = tree.record};
                },
            .find =
                [state] {
                    state->tree = state->source.find();
                    return StepResult{.digest = state->source.record.digest, .cached = state->tree.has_value()};
                }};
}

PreparedStep prepare(const ImageSpec& image, const StepContext& context) {
    Machine& machine = context.run.machine;
    return {.run = [&](const fs::path& /*folder*/) { return machine.provide(image, context.log); },
            .find = [&]() -> std::optional<StepResult> {
                const std::optional<std::string> id = machine.find(image);
                return id ? std::optional{StepResult{.digest = *id, .cached = true}} : std::nullopt;
            }};
}

PreparedStep prepare(const BuildSpec& build, const StepContext& context) {
    return {.inputs = workspace_inputs(context), .run = [&](const fs::path& folder) {
                copy_source(context, folder);
                StepResult result = in_container(context, folder, {}, [&](const BuildContainer& container) {
                    build_native(build, container);
                    return StepResult{.epoch = container.epoch};
                });
                // These wrappers hold the workspace's path, and each script writes them anew.
                remove_tree(folder / "home/compilers");
                result.installed = fingerprint(tree_stamp(folder / workspace::stage, StampBy::content),
                                               tree_stamp(folder / workspace::facts, StampBy::content));
                return result;
            }};
}

// It reads only a little of the build, so a build that installs the same files is not packed again.
PreparedStep prepare(const Packaging& packaging, const StepContext& context) {
    const StepResult& build = *context.need(StepKind::build);
    const Packaging documents{.license_file = packaging.license_file, .changelog_file = packaging.changelog_file};
    return {
        .inputs = {{"what the build installed", build.installed},
                   {"the licence or the changelog", fingerprint(complete_metadata(documents, build.folder))},
                   {"the epoch", std::to_string(build.epoch)}},
        .run = [&](const fs::path& folder) {
            return result_of(package_build(
                packaging, build.folder, {.out = folder / workspace::out, .epoch = build.epoch, .jobs = context.jobs}));
        }};
}

PreparedStep prepare(const CPackRun& cpack, const StepContext& context) {
    return {.inputs = workspace_inputs(context), .run = [&](const fs::path& folder) {
                return in_finished_build(context, folder, [&](const BuildContainer& container) {
                    return result_of(run_cpack(cpack, container));
                });
            }};
}

PreparedStep prepare(const WheelBuild& wheel, const StepContext& context) {
    return {.inputs = workspace_inputs(context), .run = [&](const fs::path& folder) {
                copy_source(context, folder);
                const StepResult* build = context.need(StepKind::build);
                const fs::path stage = build == nullptr ? "" : build->folder / workspace::stage;
                StepResult result = in_container(
                    context, folder, lend_native_build(context, folder),
                    [&](const BuildContainer& container) { return result_of(build_wheel(wheel, stage, container)); });
                for (const fs::path& path : std::vector<fs::path>{fs::directory_iterator{folder}, {}}) {
                    if (path.filename() != workspace::out) context.run.cache.discard(path);
                }
                return result;
            }};
}

}  // namespace slipway
