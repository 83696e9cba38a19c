#include "steps/workspace.hpp"

#include "run/runner.hpp"

namespace slipway {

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

StepResult at_site(const StepContext& context, const fs::path& folder, std::vector<Mount> mounts,
                   const SiteWork& work) {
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
    BuildContainer site{.container = *container,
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

StepResult at_finished_build(const StepContext& context, const fs::path& entry, const SiteWork& work) {
    const StepResult* build = context.need("build");
    std::optional<FileLock> lock;
    if (build != nullptr) lock.emplace(context.cache.lock(build->digest));
    const fs::path folder =
        build != nullptr ? context.cache.work_folder(build->digest) : context.cache.scratch() / random_name();
    remove_tree(folder);
    build != nullptr ? copy_tree(build->folder, folder) : copy_source(context, folder);
    StepResult result = at_site(context, folder, {}, work);
    refuse_links_in_workspace(folder);
    if (fs::exists(folder / workspace::out)) fs::rename(folder / workspace::out, entry / workspace::out);
    remove_tree(folder);
    return result;
}

std::vector<Mount> native_build_mounts(const StepContext& context) {
    const StepResult* build = context.need("build");
    if (build == nullptr) return {};
    return {{build->folder / workspace::stage, workspace::stage, true},
            {build->folder / workspace::build, workspace::build, true}};
}

}  // namespace slipway
