#pragma once

#include "run/runner.hpp"
#include "steps/step_context.hpp"

namespace slipway {

// Owns what a RunContext refers to. A run, its dry run and `shell` all use it, so they see the same inputs.
struct RunSetup {
    // The plans must outlive it. The functions are as in RunContext; only install tests call them.
    RunSetup(const Plan& whole, const Plan& part, const RunOptions& options,
             std::function<std::string(const std::string&)> artifact_digest = {},
             std::function<FileGroup(const std::string&)> file_group = {})
        : cache{options.cache, options.cache_options},
          observer{whole, OwnFolders{whole, options.out, cache.root(), options.cache_options.shared}},
          machine{cache, observer, options.engine, options.refresh},
          context{.plan = part,
                  .cache = cache,
                  .observer = observer,
                  .machine = machine,
                  .out = options.out,
                  .artifact_digest = std::move(artifact_digest),
                  .file_group = std::move(file_group),
                  .refresh = options.refresh,
                  .compiler_cache = options.compiler_cache,
                  .shift_clock = options.shift_clock} {}

    Cache cache;
    Observer observer;
    Machine machine;
    RunContext context;
};

}  // namespace slipway
