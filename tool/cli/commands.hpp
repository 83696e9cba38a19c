#pragma once

#include "cli/command.hpp"

namespace slipway {}  // namespace slipway
