#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "model/artifact.hpp"
#include "support/files.hpp"

namespace slipway {

// `blocked`: a step that it needs did not succeed. `not_run`: it cannot run here.
enum class StepState : std::uint8_t { waiting, running, done, cached, failed, not_run, blocked, cancelled };

std::string to_text(StepState state);

// One test within a step: a built-in one such as "install", or a command of the recipe.
struct TestResult {
    std::string name;
    Verified result = Verified::not_run;
    std::string message;
    bool optional = false;
};

void mask(std::vector<TestResult>& tests);

// Of the compilations in a step that ccache can keep: how many it had, and how many it had not.
struct CompilerCacheUse {
    std::uint64_t hits = 0;
    std::uint64_t misses = 0;

    [[nodiscard]] bool empty() const { return hits + misses == 0; }
    // As in "39 of 40 (98%)".
    [[nodiscard]] std::string text() const;
};

// A step's state, sent to the reporter at each change.
struct StepEvent {
    std::size_t index = 0;
    StepKind kind{};
    // As in "build" or "verify-deb".
    std::string name;
    Strings cells;
    StepState state = StepState::waiting;
    // Since the start of the run.
    std::chrono::duration<double> started{};
    std::chrono::duration<double> took{};
    std::string message;
    std::string hint;
    Strings warnings;
    std::vector<TestResult> tests;
    // The artifacts that it made or tested.
    Strings files;
    fs::path log;
    Strings log_tail;
    // The command that runs this step's cell again.
    std::string retry;
    // The command that enters its container, if it has one.
    std::string shell;
    // Why it ran. Empty if the cache had its result.
    std::string reason;
    // Null if it did not finish.
    RecordPtr record;
    CompilerCacheUse compiler_cache;

    // Masks the secrets in its texts, before they go to any report.
    void mask();
    [[nodiscard]] bool succeeded() const { return state == StepState::done || state == StepState::cached; }
};

}  // namespace slipway
