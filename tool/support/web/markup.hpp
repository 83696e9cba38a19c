#pragma once

#include "support/text.hpp"

// Just enough XML for documents of a fixed, flat shape.
namespace slipway {

// For text and quoted attributes of XML and HTML. Drops the control characters that XML cannot hold.
std::string markup_escaped(std::string_view text);

// Each stretch between `open` and the next `close`, without them.
Strings all_between(std::string_view text, std::string_view open, std::string_view close);
// The first of these, or empty.
std::string first_between(std::string_view text, std::string_view open, std::string_view close);

}  // namespace slipway
