#include "model/event.hpp"

#include <fmt/format.h>

#include "support/secrets.hpp"

namespace slipway {

std::string to_text(StepState state) {
    static const Strings names{"waiting", "running", "done", "cached", "failed", "not-run", "blocked", "cancelled"};
    return names.at(static_cast<std::size_t>(state));
}

void mask(std::vector<TestResult>& tests) {
    for (TestResult& test : tests) {
        test.name = masked(test.name);
        test.message = masked(test.message);
    }
}

std::string CompilerCacheUse::text() const {
    // Rounded down, so that 100% means all.
    return fmt::format("{} of {} ({}%)", hits, hits + misses, empty() ? 0 : hits * 100 / (hits + misses));
}

void StepEvent::mask() {
    for (std::string* text : {&message, &hint, &retry, &shell, &reason}) *text = masked(*text);
    for (std::string& warning : warnings) warning = masked(warning);
    slipway::mask(tests);
}

}  // namespace slipway
