#pragma once

#include "cli/command.hpp"

namespace slipway {

Subcommand pack_command();
Subcommand upload_command();
Subcommand inspect_command();

}  // namespace slipway
