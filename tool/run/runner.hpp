#pragma once

#include "cache/cache.hpp"
#include "plan/plan.hpp"
#include "report/reporter.hpp"
#include "report/run_report.hpp"

namespace slipway {

struct RunOptions {
    fs::path out;
    fs::path cache;
    CacheOptions cache_options;
    std::string engine = "auto";
    // Steps at once.
    int jobs = 1;
    bool refresh = false;
    bool fail_fast = false;
    bool build = true;
    bool verify = true;
    bool compiler_cache = true;
    // For `repro`: builds see a later time, and this many compile jobs if it is not 0.
    bool shift_clock = false;
    int compile_jobs = 0;
    // This run's command line without --only, for telling how to retry a cell.
    Strings command;
    // If set, this is what retries any cell.
    Strings whole_command;
    // For `repro`: the build requirements to install, by the qualified id of the step of a wheel or sdist.
    std::map<std::string, Strings> pinned_requirements;
};

// Throws if there are artifacts to verify, and no manifest of them.
void require_built(const Plan& part, const fs::path& out);

// Carries out `part`, a selection of the cells of `whole`. A step that fails is in the report, not an exception.
RunReport run_plan(const Plan& whole, const Plan& part, const RunOptions& options, Reporter& reporter);

}  // namespace slipway
