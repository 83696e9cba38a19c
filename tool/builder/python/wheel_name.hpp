#pragma once

#include "model/specs/python_spec.hpp"

namespace slipway {

// Returns what the wheel is published as: the plan's, with what that leaves open taken from what the backend `made`.
// The platform stays open if a repair is to find it. Throws if the plan would claim more than the project does, and
// warns of what the project declares and the plan drops.
WheelSpec settle_wheel_name(const WheelBuild& build, const WheelSpec& made, Strings& warnings);

}  // namespace slipway
