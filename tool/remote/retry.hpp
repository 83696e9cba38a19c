#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "support/error.hpp"
#include "support/http.hpp"

namespace slipway {

// Takes a line for the user.
using Notify = std::function<void(const std::string&)>;

// A failure that may pass. The request behind it may or may not have taken effect.
class TransientError : public Error {
public:
    explicit TransientError(const std::string& message)
        : Error{message, "check the address and the network, then run the same command again"} {}
};

// Calls `work` until it throws no TransientError, with growing pauses. SLIPWAY_RETRIES limits the repeats.
void with_retries(const Notify& notify, const std::function<void()>& work);

// Sleeps for a number of the pauses that Slipway chooses itself, each SLIPWAY_RETRY_PAUSE_MS long (one second).
void pause_units(double units);

// Throws a TransientError or a plain one for the failed `action`, such as "download URL".
[[noreturn]] void throw_http_error(const std::string& action, const HttpResponse& response, const std::string& detail,
                                   const std::string& hint);

}  // namespace slipway
