#pragma once

#include <string_view>

#include "support/text.hpp"

namespace slipway {

// All that Slipway prints goes through these, which mask secrets.

// A result, to stdout. Throws if it cannot be written.
void print_result(std::string_view text);
// The same for a command that may print JSON, whose numbers and digests stay as they are.
void print_output(bool is_json, std::string text);
// Call it before the exit code is settled. Throws if what is left cannot be written, unless the reader has gone.
void flush_results();
// Progress and errors, to stderr. A stderr that is closed or full does not stop the work.
void print_message(std::string_view text);
void print_warning(std::string_view text, std::string_view hint = {});

// The JSON text with the secrets in its strings masked.
std::string masked_json(std::string json);

// Opens /dev/null for each standard stream that is closed. Otherwise the next file to be opened would take its place.
void reserve_standard_streams();

}  // namespace slipway
