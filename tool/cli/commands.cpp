#include "cli/commands.hpp"

namespace slipway {

std::vector<Subcommand> all_commands() {
    std::vector<Subcommand> commands;
    return commands;
}

}  // namespace slipway
