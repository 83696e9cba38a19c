#include "cli/commands.hpp"

namespace slipway {

std::vector<Subcommand> all_commands() {
    return {init_command(),    plan_command(),    build_command(),   verify_command(), publish_command(),
            release_command(), promote_command(), repro_command(),   pack_command(),   upload_command(),
            inspect_command(), merge_command(),   ci_command(),      shell_command(),  patches_command(),
            doctor_command(),  clean_command(),   describe_command()};
}

}  // namespace slipway
