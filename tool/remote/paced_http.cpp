#include "remote/paced_http.hpp"

#include <ctime>

#include "support/cancel.hpp"

namespace slipway {
namespace {

constexpr int most_rate_limit_waits = 10;
// Both of GitHub's limits are counted by the hour.
constexpr std::chrono::minutes longest_rate_limit_wait{65};

// Nothing if the reply is not a rate limit: a 403 can also mean a missing permission.
std::optional<std::chrono::milliseconds> rate_limit_wait(const HttpResponse& response, int waits_so_far) {
    if (response.status != 403 && response.status != 429) return std::nullopt;
    const auto seconds = [](std::uint64_t count) { return Seconds{std::min<std::uint64_t>(count, 1'000'000)}; };
    if (const auto told = parse_number(response.header("retry-after"))) return seconds(*told);
    const bool spent = response.header("x-ratelimit-remaining") == "0";
    const std::uint64_t reset = parse_number(response.header("x-ratelimit-reset")).value_or(0);
    const auto now = static_cast<std::uint64_t>(std::time(nullptr));
    if (spent && reset >= now) return seconds(reset - now + 1);
    if (!spent && response.status == 403 && !contains(lower(response.body), "rate limit")) return std::nullopt;
    return pause_length(60 * std::min(1 << waits_so_far, 15));
}

}  // namespace

HttpResponse PacedHttp::send(const HttpRequest& request) {
    for (int waits = 0;; ++waits) {
        if (request.cancellable || waits > 0) wait_for_turn(request.method != "GET");
        HttpResponse response = http_send(request);
        const auto wait = rate_limit_wait(response, waits);
        if (!wait) return response;
        if (waits == most_rate_limit_waits || *wait > longest_rate_limit_wait) {
            throw Error{fmt::format("the server's rate limit holds for another {}", human_duration(*wait)),
                        "run the same command again later; it uploads only what is missing"};
        }
        hold_back(*wait);
    }
}

void PacedHttp::wait_for_turn(bool is_write) {
    for (;;) {
        std::unique_lock lock{mutex_};
        const Clock::time_point now = Clock::now();
        const Clock::time_point turn = is_write ? std::max(limited_until_, next_write_) : limited_until_;
        if (turn <= now) {
            if (!is_write) return;
            if (free_writes_ > 0) --free_writes_;
            next_write_ = now + pause_length(free_writes_ == 0 ? 1 : write_spacing_);
            return;
        }
        lock.unlock();
        pause_for(std::chrono::ceil<std::chrono::milliseconds>(turn - now));
    }
}

void PacedHttp::hold_back(std::chrono::milliseconds wait) {
    const std::scoped_lock lock{mutex_};
    // Threads that run into the same limit slow the pace only once.
    if (limited_until_ <= Clock::now()) {
        write_spacing_ = std::clamp(write_spacing_ * 2, 0.1, 1.0);
        if (notify_) notify_(fmt::format("rate limited; waiting {}", human_duration(wait)));
    }
    limited_until_ = std::max(limited_until_, Clock::now() + wait);
}

}  // namespace slipway
