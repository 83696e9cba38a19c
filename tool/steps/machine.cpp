#include "steps/machine.hpp"

#include "container/host.hpp"
#include "container/package_managers.hpp"
#include "support/console.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

// In a run's scratch space: the engine that its containers are in.
const fs::path engine_note = "engine";

bool is_host_image(const std::string& id) { return id.starts_with("host-"); }

}  // namespace

void sweep_dead_runs(const Cache& cache) {
    cache.sweep([&](const std::string& run) {
        const fs::path note = cache.root() / "runs" / run / engine_note;
        // Without that engine, this is another machine's copy of the cache.
        if (!fs::exists(note) || !find_program(read_file(note))) return true;
        try {
            return Engine{read_file(note), run}.remove_owned_by(run);
        } catch (const Error& error) {
            print_warning(fmt::format("containers labelled slipway.owner={} may be left: {}", run, error.what()),
                          error.hint());
            return false;
        }
    });
}

Machine::Machine(const Cache& cache, const Observer& observer, std::string engine, bool refresh)
    : cache_{cache}, observer_{observer}, choice_{std::move(engine)}, refresh_{refresh} {}

Engine& Machine::engine() {
    const std::scoped_lock lock{mutex_};
    if (!engine_) {
        engine_.emplace(choice_, cache_.run_id(), [&cache = cache_] { cache.leave_for_sweep(); });
        images_.emplace(*engine_, cache_.scratch(), cache_.locks(), refresh_,
                        [this](const ImageSpec& spec) { return observer_.image_key(spec); });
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

std::optional<std::string> Machine::find(const ImageSpec& spec) {
    if (uses_host(spec)) return observer_.host_id();
    engine();
    return images_.value().find(spec);
}

StepResult Machine::provide(const ImageSpec& spec, Log& log) {
    Image image;
    if (uses_host(spec)) {
        image.id = observer_.host_id();
    } else {
        engine();
        image = images_.value().provide(spec, log);
        for (ImageSpec used = spec;; used = used.parent()) {
            cache_.mark_image(observer_.image_key(used));
            if (used.layers.empty()) break;
        }
        const std::scoped_lock guard{mutex_};
        logins_.try_emplace(image.id, spec);
    }
    const std::string key = fingerprint("installed packages", image.id);
    const FileLock lock = cache_.lock(key);
    std::optional<StepResult> result = cache_.find(key);
    if (!result) {
        const fs::path entry = cache_.scratch() / key;
        fs::create_directories(entry);
        result = cache_.store(key, entry, {.image = {.packages = installed_packages(image.id)}});
    }
    result->image.name = uses_host(spec) ? "host" : spec.name();
    result->image.id = image.id;
    result->digest = image.id;
    result->cached = !image.made;
    return *result;
}

std::unique_ptr<Container> Machine::start(ContainerRequest request) {
    if (is_host_image(request.image)) return start_on_host(request);
    {
        const std::scoped_lock lock{mutex_};
        append(request.mounts, logins_.at(request.image).mounts());
    }
    return engine().start(request);
}

}  // namespace slipway
