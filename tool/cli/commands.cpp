#include "cli/commands.hpp"

namespace slipway {

std::vector<Subcommand> all_commands() {
    std::vector<Subcommand> commands;
    commands.push_back(upload_command());
    return commands;
}

}  // namespace slipway
