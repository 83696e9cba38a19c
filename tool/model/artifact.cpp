#include "model/artifact.hpp"

#include "support/error.hpp"

namespace slipway {
namespace {

// In the order of the enumerations.
const Strings format_names{"deb", "rpm", "stgz", "wheel", "archive"};
const Strings verified_names{"not-run", "passed", "failed"};

template <class Enum>
Enum parse_enum(std::string_view text, const Strings& names, std::string_view noun) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) {
        throw UsageError{fmt::format("unknown {} '{}'", noun, printable(text)), suggest(text, names)};
    }
    return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string to_text(Format format) { return format_names.at(static_cast<std::size_t>(format)); }
std::string to_text(Verified verified) { return verified_names.at(static_cast<std::size_t>(verified)); }
Format parse_format(std::string_view text) { return parse_enum<Format>(text, format_names, "format"); }
Verified parse_verified(std::string_view text) { return parse_enum<Verified>(text, verified_names, "result"); }

void Artifact::judge(const Artifact& planned) {
    std::erase_if(tests, [&](const auto& test) { return !planned.tests.contains(test.first); });
    for (const auto& test : planned.tests) tests.emplace(test.first, Verdict{.reason = "an install test has not run"});
    for (const Verified result : {Verified::failed, Verified::not_run}) {
        Strings reasons;
        for (const auto& [key, test] : tests) {
            if (test.result == result && !has(reasons, test.reason)) reasons.push_back(test.reason);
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

}  // namespace slipway
