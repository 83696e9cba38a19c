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

bool is_portable_file_name(std::string_view name) {
    return !name.empty() && name.size() <= 255 && made_of(name, "._+-") && !name.starts_with('.') &&
           !name.starts_with('-') && !name.ends_with('.') && !contains(name, "..");
}

}  // namespace slipway
