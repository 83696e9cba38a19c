#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "model/event.hpp"

namespace slipway {

// The one place that prints progress, to stderr. A terminal gets a live list of the running steps; a pipe gets
// plain lines. Safe to call from any thread.
class Reporter {
public:
    Reporter();
    Reporter(const Reporter&) = delete;
    Reporter& operator=(const Reporter&) = delete;
    ~Reporter() { end(); }

    void begin(std::size_t step_count);
    void report(const StepEvent& event);
    // The time that the run is likely to take from now, if that is known.
    void expect_end(std::optional<std::chrono::milliseconds> left);
    void note(const std::string& line);
    // Clears the live list.
    void end();

private:
    void print(const std::string& text);
    [[nodiscard]] Strings live_lines() const;
    // Empty if it is not known, or too short to matter.
    [[nodiscard]] std::string time_left() const;

    bool is_live_;
    std::mutex mutex_;
    std::condition_variable_any tick_;
    std::map<std::size_t, std::pair<std::string, std::chrono::steady_clock::time_point>> running_;
    std::optional<std::chrono::steady_clock::time_point> expected_end_;
    std::size_t finished_ = 0;
    std::size_t step_count_ = 0;
    std::size_t drawn_lines_ = 0;
    std::jthread ticker_;
};

// The cell, or the first of several, and the step.
std::string step_title(const StepEvent& event);
// Whether this descriptor is a terminal that may be drawn on.
bool is_terminal(int descriptor);
// The word in its state's colour, if the descriptor takes colour.
std::string coloured(int descriptor, StepState state, const std::string& word);

}  // namespace slipway
