#include "steps/workspace.hpp"

namespace slipway {
namespace {

// The earliest time that every format can hold.
constexpr std::int64_t epoch_without_source = 315532800;

std::int64_t epoch_of(const StepContext& context) {
    if (const StepResult* source = context.need(StepKind::source)) return source->source.epoch;
    return static_cast<std::int64_t>(
        parse_number(context.run.observer.variable("SOURCE_DATE_EPOCH")).value_or(epoch_without_source));
}

}  // namespace

Variables workspace_inputs(const StepContext& context) {
    Variables inputs;
    for (const auto& [kind, result] : context.needs) inputs["the " + to_text(kind)] = result->digest;
    // A source's digest covers its epoch.
    if (context.need(StepKind::source) == nullptr) inputs["the epoch"] = std::to_string(epoch_of(context));
    return inputs;
}

void copy_source(const StepContext& context, const fs::path& folder) {
    if (const StepResult* source = context.need(StepKind::source))
        copy_tree(source->folder, folder / workspace::source);
}

StepResult in_container(const StepContext& context, const fs::path& folder, std::vector<Mount> mounts,
                        const ContainerWork& work) {
    for (const fs::path& name :
         {workspace::source, workspace::build, workspace::stage, workspace::facts, fs::path{"home"}}) {
        fs::create_directories(folder / name);
        fs::permissions(folder / name, static_cast<fs::perms>(0755));
    }
    fs::permissions(folder, static_cast<fs::perms>(0755));
    if (context.step.container.user.empty()) mounts.push_back({context.run.cache.root() / "ccache", workspace::ccache});
    const auto running = context.run.machine.start({.image = context.need(StepKind::image)->digest,
                                                    .workspace = folder,
                                                    .mounts = mounts,
                                                    .settings = context.step.container});
    BuildContainer container{.container = *running,
                             .folder = folder,
                             .epoch = epoch_of(context),
                             .jobs = context.jobs,
                             .timeout = context.step.timeout,
                             .log = context.log};
    const bool kept_clock = context.run.shift_clock && !container.shift_clock();
    StepResult result = work(container);
    if (kept_clock) result.warnings.push_back(clock_not_shifted);
    return result;
}

StepResult in_finished_build(const StepContext& context, const fs::path& output, const ContainerWork& work) {
    const Cache& cache = context.run.cache;
    const StepResult* build = context.need(StepKind::build);
    std::optional<FileLock> lock;
    fs::path folder = cache.scratch() / random_name();
    if (build != nullptr) {
        lock.emplace(cache.lock(build->key));
        folder = cache.work_folder(build->key);
        cache.discard(folder);
        copy_tree(build->folder, folder);
    } else {
        copy_source(context, folder);
    }
    StepResult result = in_container(context, folder, {}, work);
    refuse_links_in_workspace(folder);
    if (fs::exists(folder / workspace::out)) fs::rename(folder / workspace::out, output / workspace::out);
    cache.discard(folder);
    return result;
}

std::vector<Mount> lend_native_build(const StepContext& context, const fs::path& folder) {
    const StepResult* build = context.need(StepKind::build);
    std::vector<Mount> mounts;
    if (build == nullptr) return mounts;
    for (const fs::path& name : {workspace::stage, workspace::build}) {
        if (!context.on_host()) {
            mounts.push_back({build->folder / name, name, true});
        } else if (!fs::exists(folder / name)) {
            copy_tree(build->folder / name, folder / name);
        }
    }
    return mounts;
}

}  // namespace slipway
