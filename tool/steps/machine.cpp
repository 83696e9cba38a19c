#include "steps/machine.hpp"

#include "container/host.hpp"
#include "container/package_managers.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

// In a run's scratch space: the engine that its containers are in.
const fs::path engine_note = "engine";

}  // namespace

bool is_host_image(const std::string& id) { return id.starts_with("host-"); }

void sweep_dead_runs(const Cache& cache) {
    cache.sweep([&](const std::string& run) {
        const fs::path note = cache.root() / "runs" / run / engine_note;
        try {
            if (fs::exists(note)) Engine{read_file(note), run}.remove_owned_by(run);
        } catch (const Error& error) {
            fmt::print(stderr, "warning: containers labelled slipway.owner={} may be left: {}\n", run, error.what());
        }
    });
}

Machine::Machine(const Cache& cache, std::string engine, bool refresh)
    : cache_{cache}, choice_{std::move(engine)}, refresh_{refresh} {
    sweep_dead_runs(cache);
}

Engine& Machine::engine() {
    const std::scoped_lock lock{mutex_};
    if (!engine_) {
        engine_.emplace(choice_, cache_.run_id());
        images_.emplace(*engine_, cache_.scratch(), cache_.locks(), refresh_);
        write_file(cache_.scratch() / engine_note, engine_->program());
    }
    return *engine_;
}

Variables Machine::installed_packages(const std::string& image) {
    const TempDir work{cache_.scratch()};
    const std::string listing =
        start({.image = image, .workspace = work.path()})->output_of({.text = list_packages_script()});
    Variables packages;
    for (const std::string& line : words(listing, "\n")) {
        const Strings parts = words(line);
        if (parts.size() == 2) packages[parts[0]] = parts[1];
    }
    return packages;
}

StepResult Machine::provide(const ImageSpec& spec, Log& log) {
    Image image;
    if (uses_host(spec)) {
        image.id = host_identity();
    } else {
        engine();
        image = images_.value().provide(spec, log);
        for (ImageSpec used = spec;; used = used.parent()) {
            cache_.mark_image(image_key(used));
            if (used.layers.empty()) break;
        }
    }
    const std::string key = fingerprint("installed packages", image.id);
    const FileLock lock = cache_.lock(key);
    std::optional<StepResult> result = cache_.find(key);
    if (!result) {
        const fs::path entry = cache_.scratch() / key;
        result = cache_.store(key, entry, {.image = {.packages = installed_packages(image.id)}});
    }
    result->image.name = uses_host(spec) ? "host" : spec.name();
    result->image.id = image.id;
    result->digest = image.id;
    result->cached = !image.made;
    return *result;
}

std::unique_ptr<Container> Machine::start(const ContainerRequest& request) {
    if (is_host_image(request.image)) return start_on_host(request);
    return engine().start(request);
}

}  // namespace slipway
