#include "cli/commands.hpp"

namespace slipway {

std::vector<Subcommand> all_commands() {
    std::vector<Subcommand> commands;
    commands.push_back(pack_command());
    commands.push_back(upload_command());
    commands.push_back(inspect_command());
    return commands;
}

}  // namespace slipway
