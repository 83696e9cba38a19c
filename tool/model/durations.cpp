#include "model/durations.hpp"

#include <cmath>

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace slipway {

std::string to_json_text(const Durations& durations) {
    std::map<std::string, double> seconds;
    for (const auto& [step, took] : durations) seconds[step] = std::chrono::duration<double>{took}.count();
    return json_text({{"schema", 1}, {"seconds", seconds}});
}

Durations parse_durations(const std::string& text) {
    constexpr double longest = 1e8;
    const Json json = parse_json(text);
    if (!json.is_object() || !json.contains("seconds") || !json["seconds"].is_object())
        throw Error{"it has no table of 'seconds'"};
    Durations durations;
    for (const auto& [step, seconds] : json["seconds"].items()) {
        if (!seconds.is_number() || seconds.get<double>() < 0 || seconds.get<double>() > longest)
            throw Error{fmt::format("'{}' has no number of seconds", printable(step))};
        durations[step] = std::chrono::milliseconds{std::llround(seconds.get<double>() * 1000)};
    }
    return durations;
}

Durations durations_or_none(const std::string& text) {
    try {
        return parse_durations(text);
    } catch (const std::exception&) {
        return {};
    }
}

}  // namespace slipway
