#include "remote/retry.hpp"

#include <random>

#include "support/cancel.hpp"

namespace slipway {
namespace {

std::uint64_t number_setting(const std::string& name, std::uint64_t fallback) {
    const std::string text = environment_variable(name);
    if (text.empty()) return fallback;
    const auto number = parse_number(text);
    if (!number || *number > 1'000'000) {
        throw UsageError{fmt::format("{} is '{}'", name, printable(text)), "set it to a whole number up to 1000000"};
    }
    return *number;
}

}  // namespace

std::chrono::milliseconds pause_length(double units) {
    const auto unit = static_cast<double>(number_setting("SLIPWAY_RETRY_PAUSE_MS", 1000));
    return std::chrono::milliseconds{static_cast<std::int64_t>(units * unit)};
}

void with_retries(const Notify& notify, const std::function<void()>& work, std::uint64_t at_least) {
    const std::uint64_t retries = std::max(at_least, number_setting("SLIPWAY_RETRIES", 6));
    std::random_device random;
    double units = 0.5;
    for (std::uint64_t retry = 1;; ++retry) {
        try {
            work();
            return;
        } catch (const TransientError& error) {
            if (retry > retries) throw;
            if (notify) notify(fmt::format("{}; retry {} of {}", error.what(), retry, retries));
        }
        // Uneven, so that jobs which failed together do not come back together.
        pause_for(pause_length(units * std::uniform_real_distribution{0.5, 1.0}(random)));
        units = std::min(units * 2, 30.0);
    }
}

void throw_http_error(const std::string& action, const HttpResponse& response, const std::string& detail,
                      const std::string& hint) {
    const std::string message =
        printable(fmt::format("cannot {}: {}{}{}", action, response.outcome(), detail.empty() ? "" : ": ", detail));
    if (response.transient() || response.status == 429) throw TransientError{message};
    if (contains(response.failure, "certificate")) {
        throw Error{message, "if the server uses a private authority, name its certificate in SSL_CERT_FILE"};
    }
    throw Error{message, hint};
}

}  // namespace slipway
