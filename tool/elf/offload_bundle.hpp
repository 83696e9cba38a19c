#pragma once

#include <set>
#include <string>
#include <string_view>

namespace slipway {

bool is_offload_bundle(std::string_view start);

// The GPU targets of the bundles that follow one another in `bytes`. Throws an Error that says what is damaged.
std::set<std::string> offload_bundle_targets(std::string_view bytes);

// An id reads "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+". The host's has no target.
void add_target_of_bundle_id(std::string_view id, std::set<std::string>& targets);
// Of the section .llvm.offloading.
std::set<std::string> offload_binary_targets(std::string_view bytes);

}  // namespace slipway
