#include "model/event.hpp"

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

void StepEvent::mask() {
    for (std::string* text : {&message, &hint, &retry, &shell, &reason}) *text = masked(*text);
    for (std::string& warning : warnings) warning = masked(warning);
    slipway::mask(tests);
}

}  // namespace slipway
