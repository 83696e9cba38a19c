#pragma once

#include <chrono>
#include <map>
#include <string>

#include "support/files.hpp"

namespace slipway {

// How long each step took when it last ran, by its id in the whole plan.
using Durations = std::map<std::string, std::chrono::milliseconds>;

// In the output folder.
inline const fs::path durations_file = "logs/durations.json";

std::string to_json_text(const Durations& durations);
// Throws Error.
Durations parse_durations(const std::string& text);
// Where damage only costs the order of the steps.
Durations durations_or_none(const std::string& text);

}  // namespace slipway
