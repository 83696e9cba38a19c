#include "model/artifact.hpp"

#include "support/error.hpp"

namespace slipway {
namespace {

// In the order of the enumeration.
const Strings verified_names{"not-run", "passed", "failed"};

}  // namespace

std::string to_text(Verified verified) { return verified_names.at(static_cast<std::size_t>(verified)); }

Verified parse_verified(std::string_view text) {
    const auto found = std::ranges::find(verified_names, text);
    if (found == verified_names.end()) {
        throw UsageError{fmt::format("unknown result '{}'", printable(text)), suggest(text, verified_names)};
    }
    return static_cast<Verified>(found - verified_names.begin());
}

void Artifact::judge(const Artifact& planned) {
    std::erase_if(tests, [&](const auto& test) { return !planned.tests.contains(test.first); });
    for (const auto& test : planned.tests) tests.emplace(test.first, Verdict{.reason = "an install test has not run"});
    for (const Verified result : {Verified::failed, Verified::not_run}) {
        Strings reasons;
        for (const auto& [key, test] : tests) {
            if (test.result == result) add_once(reasons, test.reason);
        }
        verified = result;
        reason = join(reasons, "\n");
        if (!reasons.empty()) return;
    }
    if (!tests.empty()) verified = Verified::passed;
}

bool is_portable_file_name(std::string_view name) {
    return !name.empty() && name.size() <= 255 && made_of(name, "._+-") && !name.starts_with('.') &&
           !name.starts_with('-') && !name.ends_with('.') && !contains(name, "..");
}

bool is_plain_file_name(std::string_view name) {
    return is_portable_file_name(replace_all(replace_all(replace_all(name, "~", "_"), "^", "_"), "!", "_"));
}

}  // namespace slipway
