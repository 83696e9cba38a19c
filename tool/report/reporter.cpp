#include "report/reporter.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/console.hpp"

namespace slipway {

bool is_terminal(int descriptor) { return ::isatty(descriptor) == 1 && environment_variable("TERM") != "dumb"; }

std::string coloured(int descriptor, StepState state, const std::string& word) {
    static const std::map<StepState, int> colours{
        {StepState::done, 32}, {StepState::cached, 32}, {StepState::failed, 31}};
    if (!is_terminal(descriptor) || !environment_variable("NO_COLOR").empty()) return word;
    return fmt::format("\x1b[{}m{}\x1b[0m", colours.contains(state) ? colours.at(state) : 33, word);
}

std::string step_title(const StepEvent& event) {
    if (event.kind == StepKind::image) return "image " + event.name;
    const std::string others = event.cells.size() > 1 ? fmt::format(" (+{})", event.cells.size() - 1) : "";
    return fmt::format("{} {}{}", event.name, event.cells.front(), others);
}

Reporter::Reporter() : is_live_{is_terminal(STDERR_FILENO)} {}

void Reporter::begin(std::size_t step_count) {
    step_count_ = step_count;
    finished_ = 0;
    if (!is_live_) return;
    ticker_ = std::jthread{[this](const std::stop_token& stop) {
        std::unique_lock lock{mutex_};
        while (!tick_.wait_for(lock, stop, std::chrono::milliseconds{250}, [&] { return stop.stop_requested(); }))
            print("");
    }};
}

void Reporter::end() {
    ticker_ = {};
    const std::scoped_lock lock{mutex_};
    running_.clear();
    expected_end_.reset();
    print("");
}

void Reporter::expect_end(std::optional<std::chrono::milliseconds> left) {
    const std::scoped_lock lock{mutex_};
    expected_end_ = left ? std::optional{std::chrono::steady_clock::now() + *left} : std::nullopt;
}

std::string Reporter::time_left() const {
    if (!expected_end_) return {};
    const auto left = std::chrono::ceil<Seconds>(*expected_end_ - std::chrono::steady_clock::now());
    return left < Seconds{10} ? "" : fmt::format("about {} left", human_duration(left));
}

void Reporter::note(const std::string& line) {
    const std::scoped_lock lock{mutex_};
    print(printable(line) + "\n");
}

void Reporter::report(const StepEvent& event) {
    const std::scoped_lock lock{mutex_};
    const std::string title = printable(step_title(event));
    const std::string total = std::to_string(step_count_);
    if (event.state == StepState::running) {
        running_[event.index] = {title, std::chrono::steady_clock::now()};
        if (!is_live_) print(fmt::format("[{:>{}}/{}] started   {}\n", finished_, total.size(), total, title));
        return;
    }
    running_.erase(event.index);
    ++finished_;
    if (event.state == StepState::cancelled) return;
    const bool did_work = event.state == StepState::done || event.state == StepState::failed;
    Strings facts{human_duration(event.took)};
    if (!event.compiler_cache.empty()) facts.push_back("compiler cache: " + event.compiler_cache.text());
    if (const std::string left = time_left(); !is_live_ && !left.empty()) facts.push_back(left);
    std::string text = fmt::format("[{:>{}}/{}] {} {}{}\n", finished_, total.size(), total,
                                   coloured(STDERR_FILENO, event.state, fmt::format("{:9}", to_text(event.state))),
                                   title, did_work ? "  " + join(facts, "; ") : "");
    for (const std::string& warning : event.warnings)
        text += fmt::format("warning: {}: {}\n", title, printable(warning));
    print(text);
}

Strings Reporter::live_lines() const {
    winsize size{};
    ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    // A line that wraps, or a list that scrolls, could not be erased again.
    const std::size_t width = size.ws_col > 1 ? size.ws_col - 1 : 79;
    const std::size_t height = size.ws_row > 2 ? size.ws_row - 2 : 20;
    Strings lines;
    for (const auto& [index, step] : running_) {
        const std::string time = human_duration(std::chrono::steady_clock::now() - step.second);
        if (lines.size() < height) lines.push_back(fmt::format("{:>8}  {}", time, step.first).substr(0, width));
    }
    if (const std::string left = time_left(); !left.empty()) lines.push_back(left.substr(0, width));
    return lines;
}

void Reporter::print(const std::string& text) {
    std::string frame = drawn_lines_ > 0 ? fmt::format("\r\x1b[{}A\x1b[J{}", drawn_lines_, text) : text;
    const Strings lines = is_live_ ? live_lines() : Strings{};
    for (const std::string& line : lines) frame += line + "\n";
    drawn_lines_ = lines.size();
    print_message(frame);
}

}  // namespace slipway
