#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace slipway {

// What a step on the host can run, where a container would have its image. The system's own folders, such as /usr/bin,
// count as a whole; each program elsewhere on PATH counts by itself.

// Changes when the system's packages do. `root` is "/" except in tests.
std::string system_digest(const fs::path& root);

// The digest of each program that PATH finds outside the system's folders, by name.
Variables programs_outside_system(const std::string& search_path);

// Of `programs`, those that a step with these settings is likely to look for: compilers and build tools, replacements
// of system programs, and what the settings name. Also those that the settings name by an absolute path.
Variables likely_programs(const Variables& programs, const Variables& settings);

}  // namespace slipway
