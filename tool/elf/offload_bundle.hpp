#pragma once

#include <set>
#include <string>
#include <string_view>

namespace slipway {

bool is_offload_bundle(std::string_view start);

// The GPU targets of the bundles that follow one another in `bytes`. Throws an Error that says what is damaged.
std::set<std::string> offload_bundle_targets(std::string_view bytes);

}  // namespace slipway
