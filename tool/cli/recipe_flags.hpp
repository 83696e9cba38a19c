#pragma once

#include "cli/command.hpp"
#include "plan/plan.hpp"
#include "run/runner.hpp"

namespace slipway {

// The flags that the commands which read a recipe share.
struct RecipeFlags {
    std::string recipe = ".";
    Strings only;
    Strings set;
    std::string tag;
    std::string channel = "release";
    std::string date;
    bool json = false;

    std::string out = "dist";
    std::string cache_dir;
    std::string engine = "auto";
    int jobs = 4;
    bool refresh = false;
    bool fail_fast = false;
    bool dry_run = false;

    // They point into this object.
    std::vector<Flag> flags();

    // All cells; `only_cells(plan, only)` gives those asked for.
    [[nodiscard]] Plan whole_plan(bool with_signing = true) const;
    // `command` is the subcommand that retries a failed cell.
    [[nodiscard]] RunOptions run_options(const std::string& command) const;
};

}  // namespace slipway
