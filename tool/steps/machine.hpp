#pragma once

#include <memory>
#include <mutex>

#include "cache/cache.hpp"
#include "container/images/image_store.hpp"
#include "container/images/logins.hpp"
#include "steps/observed/observer.hpp"
#include "steps/shared_images.hpp"

namespace slipway {

// The engine of one run. It is looked for only when a step first needs an image.
class Machine {
public:
    // `engine` is auto, podman, docker or host.
    Machine(const Cache& cache, const Observer& observer, std::string engine, bool refresh);

    // A cell that names no distro or image runs on the host, whatever the engine.
    [[nodiscard]] bool uses_host(const ImageSpec& image) const { return choice_ == "host" || image.base.empty(); }
    // Asks the engine for all of them at once. Throws now if it is missing, rather than once for each step.
    void expect(std::vector<ImageSpec> images);

    // The image's id, if there is no need to make it.
    std::optional<std::string> find(const ImageSpec& spec);
    // The image, with its installed packages. Unless `loads` is set, one from the shared cache is not loaded yet.
    StepResult provide(const ImageSpec& spec, bool loads, Log& log);
    // `request.image` is the id that `provide` gave. Throws ImageLost.
    std::unique_ptr<Container> start(ContainerRequest request);

    // As in ImageStore.
    std::string origin_of(const ImageSpec& spec, const std::string& id) { return images_.value().origin_of(spec, id); }
    // The folder in which the package managers of that image keep their downloads.
    [[nodiscard]] fs::path downloads_of(const ImageSpec& spec) const;
    // Leaves a new container with what `install` installs, which `choice` describes exactly. If that was done before,
    // the container starts again from the result instead, and this returns true.
    bool install_once(Container& container, const std::string& choice, const std::function<bool()>& install);
    // Replaces the container by a new one of that image, with the same workspace.
    void start_again(Container& container, const std::string& image);

private:
    Engine& engine();
    StepResult describe(const ImageSpec& spec, Image image);
    void expire_dependencies();

    const Cache& cache_;
    const Observer& observer_;
    std::string choice_;
    bool refresh_;
    std::mutex mutex_;
    // By image id. Before the engine, whose containers have these files mounted.
    std::map<std::string, RepositoryLogins> logins_;
    std::optional<Engine> engine_;
    std::optional<SharedImages> shared_images_;
    std::optional<ImageStore> images_;
};

// Removes the containers and the scratch space of runs that were killed.
void sweep_dead_runs(const Cache& cache);

}  // namespace slipway
