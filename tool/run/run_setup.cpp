#include "run/run_setup.hpp"

#include <fmt/format.h>

#include "output/output_folder.hpp"

namespace slipway {

namespace {

FindBuilt from_output_folder(const fs::path& out) {
    return [out](const std::string& recipe, const std::string& name) {
        const fs::path folder = needs_folder(out, recipe);
        std::vector<Artifact> built = read_manifest(folder).value_or(Manifest{}).built_as(name);
        const auto is_intact = [&](const Artifact& each) { return holds_bytes_of(folder / each.file, each); };
        if (built.empty() || !std::ranges::all_of(built, is_intact))
            throw Error{fmt::format("the needed {} has not been built", (folder / name).string()),
                        "run `slipway build` first"};
        return built;
    };
}

RunContext project_context(const Plan& plan, const Observer& observer, RunSetup& setup, const RunOptions& options,
                           const FindBuilt& find_built) {
    return {.plan = plan,
            .cache = setup.cache,
            .observer = observer,
            .machine = setup.machine,
            .out = plan.out_folder(options.out),
            .find_built = find_built ? find_built : from_output_folder(options.out),
            .refresh = options.refresh,
            .compiler_cache = options.compiler_cache,
            .shift_clock = options.shift_clock,
            .stack_out = options.out,
            .pinned_requirements = options.pinned_requirements};
}

}  // namespace

RunSetup::RunSetup(const Plan& whole, const Plan& part, const RunOptions& options, const FindBuilt& find_built)
    : cache{options.cache, options.cache_options},
      own_folders{whole, options.out, cache.root(), options.cache_options.shared},
      observer{whole, own_folders},
      machine{cache, observer, options.engine, options.refresh},
      context{project_context(part, observer, *this, options, find_built)} {
    for (std::size_t i = 0; i < part.needs.size(); ++i) {
        needed_.push_back(project_context(part.needs[i], observers_.emplace_back(whole.needs[i], own_folders), *this,
                                          options, find_built));
    }
}

}  // namespace slipway
