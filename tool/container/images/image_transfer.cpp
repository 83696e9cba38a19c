#include "container/images/image_transfer.hpp"

namespace slipway {
namespace {

void run_for_long(Command command, const fs::path& folder) {
    command.timeout = std::chrono::hours{2};
    command.folder = folder;
    output_of(command);
}

}  // namespace

void save_image(const Engine& engine, const std::string& id, const fs::path& folder) {
    fs::create_directories(folder);
    if (engine.is_podman()) {
        // `podman save` converts between the two kinds of manifest, which changes the id.
        run_for_long(engine.command({"push", "--quiet", "--remove-signatures", id, "dir:."}), folder);
        return;
    }
    run_for_long({.argv = {"bash", "-o", "pipefail", "-c", R"(docker save "$1" | tar -x)", "-", id}}, folder);
}

void load_image(const Engine& engine, const std::string& id, const fs::path& folder) {
    if (engine.is_podman()) {
        // podman names the image after the path, so that must be a valid name.
        const std::string name = "slipway-" + random_name();
        fs::create_directory_symlink(folder, folder.parent_path() / name);
        run_for_long(engine.command({"pull", "--quiet", "dir:" + name}), folder.parent_path());
        run_process(engine.command({"untag", id, "localhost/" + name}));
    } else {
        run_for_long({.argv = {"bash", "-o", "pipefail", "-c", "tar -c -- * | docker load --quiet"}}, folder);
    }
    if (!engine.find_image(id)) throw Error{"it is not the image that its entry names"};
}

}  // namespace slipway
