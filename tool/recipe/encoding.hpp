#pragma once

#include <string>
#include <string_view>

namespace slipway {

// UTF-8 with no BOM and plain newlines, from text as any editor saves it. Throws UsageError if it is not text.
std::string decode_text(const std::string& file_name, std::string_view bytes);

}  // namespace slipway
