#pragma once

#include "plan/plan.hpp"

namespace slipway {

// Changes the plan of one recipe so that it compiles nothing: each step that makes packages takes the candidate's
// instead. Signing and the install tests stay. A file that the candidate lacks has an empty `from`. Pure.
void promote_from(Plan& plan, const ReleaseInFolder& candidate);

}  // namespace slipway
