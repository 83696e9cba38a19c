#pragma once

#include <deque>

#include "run/runner.hpp"
#include "steps/step_context.hpp"

namespace slipway {

// Owns what a RunContext refers to. A run, its dry run and `shell` all use it, so they see the same inputs.
class RunSetup {
public:
    // The plans must outlive it. `find_built` is asked for the files that install tests and the recipes that need
    // others take; by default it looks in the output folder.
    RunSetup(const Plan& whole, const Plan& part, const RunOptions& options, const FindBuilt& find_built = {});

    Cache cache;
    OwnFolders own_folders;
    Observer observer;
    Machine machine;
    // Of the recipe that was named.
    RunContext context;

    // By the place in `Plan::projects`.
    RunContext& context_of(std::size_t project) { return project < needed_.size() ? needed_[project] : context; }

private:
    std::deque<Observer> observers_;
    std::deque<RunContext> needed_;
};

}  // namespace slipway
