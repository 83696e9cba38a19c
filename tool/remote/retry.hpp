#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "support/error.hpp"
#include "support/web/http.hpp"

namespace slipway {

// Takes a line for the user.
using Notify = std::function<void(const std::string&)>;

// A failure that may pass. The request behind it may or may not have taken effect.
class TransientError : public Error {
public:
    explicit TransientError(const std::string& message)
        : Error{message, "check the address and the network, then run the same command again"} {}
};

// Calls `work` until it throws no TransientError, with growing pauses. SLIPWAY_RETRIES limits the repeats, though
// not below `at_least`.
void with_retries(const Notify& notify, const std::function<void()>& work, std::uint64_t at_least = 0);

// The pauses that Slipway chooses itself are counted in units of SLIPWAY_RETRY_PAUSE_MS, one second by default.
std::chrono::milliseconds pause_length(double units);

// Throws a TransientError or a plain one for the failed `action`, such as "download URL".
[[noreturn]] void throw_http_error(const std::string& action, const HttpResponse& response, const std::string& detail,
                                   const std::string& hint);

}  // namespace slipway
