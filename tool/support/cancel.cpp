#include "support/cancel.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

#include "support/error.hpp"

namespace slipway {
namespace {

std::atomic<bool> cancel_flag{false};
std::atomic<bool> signal_flag{false};

void on_signal(int /*number*/) {
    signal_flag = true;
    cancel_flag = true;
}

}  // namespace

void install_signal_handlers() {
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
    // Under nohup the run is meant to outlive its terminal.
    if (std::signal(SIGHUP, on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

void request_cancel() { cancel_flag = true; }
bool cancel_requested() { return cancel_flag; }
bool interrupted_by_signal() { return signal_flag; }

void throw_if_cancelled() {
    if (cancel_flag) throw Cancelled{};
}

void pause_for(std::chrono::milliseconds duration) {
    using Clock = std::chrono::steady_clock;
    const auto end = Clock::now() + duration;
    for (throw_if_cancelled(); Clock::now() < end; throw_if_cancelled()) {
        std::this_thread::sleep_until(std::min(end, Clock::now() + std::chrono::milliseconds{50}));
    }
}

}  // namespace slipway
