#pragma once

#include <mutex>

#include "remote/retry.hpp"

namespace slipway {

// Sends the requests of all threads to one API, within its rate limits.
class PacedHttp {
public:
    // After `free_writes`, writes go out one a second, which is what GitHub asks of clients that make many.
    PacedHttp(std::size_t free_writes, Notify notify) : free_writes_{free_writes}, notify_{std::move(notify)} {}

    // Waits out rate limits and sends again: a refused request has had no effect.
    HttpResponse send(const HttpRequest& request);

private:
    using Clock = std::chrono::steady_clock;

    void wait_for_turn(bool is_write);
    void hold_back(std::chrono::milliseconds wait);

    std::mutex mutex_;
    std::size_t free_writes_;
    Notify notify_;
    double write_spacing_ = 0;
    Clock::time_point next_write_;
    Clock::time_point limited_until_;
};

}  // namespace slipway
