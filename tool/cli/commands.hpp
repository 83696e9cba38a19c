#pragma once

#include "cli/command.hpp"

namespace slipway {

Subcommand plan_command();
Subcommand build_command();
Subcommand verify_command();
Subcommand publish_command();
Subcommand release_command();
Subcommand promote_command();
Subcommand repro_command();
Subcommand pack_command();
Subcommand upload_command();
Subcommand inspect_command();
Subcommand merge_command();
Subcommand ci_command();
Subcommand init_command();
Subcommand doctor_command();
Subcommand shell_command();
Subcommand patches_command();
Subcommand clean_command();
Subcommand describe_command();

}  // namespace slipway
