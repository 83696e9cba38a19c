#include "container/images.hpp"

#include "container/base_images.hpp"
#include "container/package_managers.hpp"
#include "container/registry.hpp"
#include "support/error.hpp"
#include "support/http.hpp"

namespace slipway {
namespace {

// On the host, so that the image needs no download tool.
std::string fetch_key(const PackageRepository& repository) {
    const HttpResponse reply = http_send({.url = repository.key, .timeout = Seconds{120}});
    if (reply.ok()) return reply.body;
    throw Error{fmt::format("cannot download the key of the repository '{}' from {}: {}", repository.name,
                            repository.key, reply.outcome()),
                "if that server is out of reach, name a mirror in 'environment.mirror' or SLIPWAY_ROCM_MIRROR"};
}

}  // namespace

std::string image_key(const ImageSpec& spec) {
    std::string key = base_key(spec.base);
    for (const Layer& layer : spec.layers) key = fingerprint(key, layer_script(layer), layer.repositories);
    return key.substr(0, 32);
}

std::string image_tag(const ImageSpec& spec) { return "localhost/slipway:" + image_key(spec); }

ImageStore::ImageStore(Engine& engine, fs::path scratch, fs::path locks, bool refresh)
    : engine_{engine}, scratch_{std::move(scratch)}, locks_{std::move(locks)}, refresh_{refresh} {}

std::optional<std::string> ImageStore::known(const std::string& tag, bool list_again) {
    const std::scoped_lock lock{mutex_};
    if (refresh_ && !made_.contains(tag)) return std::nullopt;
    if (!ids_ || list_again) ids_ = engine_.images();
    const auto found = ids_->find(tag);
    return found == ids_->end() ? std::nullopt : std::optional{found->second};
}

Image ImageStore::provide(const ImageSpec& spec, Log& log) {
    // A plain reference has its own registry.
    const bool shared = !spec.registry.repository.empty() && (!spec.layers.empty() || spec.base.reference.empty());
    return provide_locally(spec, shared, log);
}

Image ImageStore::provide_locally(const ImageSpec& spec, bool ask_registry, Log& log) {
    const std::string key = image_key(spec);
    const std::string tag = image_tag(spec);
    if (const auto id = known(tag, false)) return {*id};
    const FileLock lock{locks_ / ("image-" + key)};
    if (const auto id = known(tag, true)) return {*id};

    std::optional<RegistrySession> registry;
    if (ask_registry) registry.emplace(engine_, spec, log);
    if (refresh_ || !registry || !registry->pull(key, tag)) {
        spec.layers.empty() ? make_base(spec, tag, log) : add_layer(spec, tag, log);
        if (registry && spec.registry.push) registry->push(key, tag);
    }
    const std::string id = engine_.image_id(tag);
    const std::scoped_lock guard{mutex_};
    made_.insert(tag);
    if (ids_) (*ids_)[tag] = id;
    return {id, true};
}

void ImageStore::make_base(const ImageSpec& spec, const std::string& tag, Log& log) {
    const TempDir work{scratch_};
    make_base_image(engine_, {spec.base, tag, work.path(), spec.timeout, refresh_}, log);
}

void ImageStore::add_layer(const ImageSpec& spec, const std::string& tag, Log& log) {
    const Layer& layer = spec.layers.back();
    const TempDir work{scratch_};
    ContainerRequest request{.image = provide_locally(spec.parent(), false, log).id, .workspace = work.path()};
    for (const PackageRepository& repository : layer.repositories) {
        write_file(work / "keys" / repository.name, fetch_key(repository));
    }
    if (const auto micromamba = find_program("micromamba"); micromamba && !layer.python.empty()) {
        request.mounts.push_back({fs::canonical(*micromamba), "/run/slipway/micromamba", true});
    }
    const auto container = engine_.start(request);
    log.write(layer_commands(layer));
    container->must(fmt::format("the layer '{}'", layer.name), {.text = layer_script(layer), .timeout = spec.timeout},
                    log);

    Command commit = engine_.command({"commit", "--change=LABEL slipway.owner=", container->name(), tag});
    commit.timeout = spec.timeout;
    output_of(commit);
}

}  // namespace slipway
