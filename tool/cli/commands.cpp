#include "cli/commands.hpp"

namespace slipway {

std::vector<Subcommand> all_commands() {
    std::vector<Subcommand> commands;
    commands.push_back(plan_command());
    commands.push_back(build_command());
    commands.push_back(verify_command());
    commands.push_back(publish_command());
    commands.push_back(release_command());
    commands.push_back(repro_command());
    commands.push_back(pack_command());
    commands.push_back(upload_command());
    commands.push_back(inspect_command());
    return commands;
}

}  // namespace slipway
