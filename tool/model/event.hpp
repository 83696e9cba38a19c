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

// A step's state, sent to the reporter at each change.
struct StepEvent {
    std::size_t index = 0;
    // "build", and "verify-deb".
    std::string kind;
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

    [[nodiscard]] bool succeeded() const { return state == StepState::done || state == StepState::cached; }
};

}  // namespace slipway
