#pragma once

#include "cli/command.hpp"

namespace slipway {

Subcommand upload_command();

}  // namespace slipway
