#include "container/images.hpp"

#include "container/base_images.hpp"
#include "container/logins.hpp"
#include "container/package_managers.hpp"
#include "container/registry.hpp"
#include "support/error.hpp"
#include "support/web/http.hpp"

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

// What a layer's own commands are given. The logins of repositories are only lent, so they are not among these.
Strings secrets_of_layer(const Layer& layer) {
    constexpr std::size_t shortest_telling = 8;
    std::string given = layer.before + "\n" + layer.script;
    if (layer.name == recipe_layer && !layer.script.empty()) {
        for (const auto& [name, value] : network_variables()) given += "\n" + value;
    }
    Strings secrets = secrets_in(given);
    // Shorter ones turn up in any file by chance, and one with a `$` only names a variable.
    std::erase_if(secrets, [&](const std::string& secret) {
        return secret.size() < shortest_telling || (contains(secret, "$") && masked(secret) == secret);
    });
    return secrets;
}

// An image is kept and may be pushed, so a file in it that holds a secret would give that away.
void refuse_stored_secrets(const Layer& layer, Engine::Running& container, const ContainerRequest& request,
                           Seconds timeout) {
    const Strings secrets = secrets_of_layer(layer);
    if (secrets.empty()) return;
    std::string paths;
    for (const std::string& path : container.changed_paths()) {
        if (std::ranges::count(request.mounts, fs::path{path}, &Mount::target) == 0) paths += path + '\0';
    }
    write_file(request.workspace / "changed", paths);
    const Strings files = words(container.output_of({.text = R"sh(
search() { grep -lF -f <(printf '%s\n' "$SECRETS") -- "${files[@]}" || (($? == 1)); }
files=(/dev/null)
while IFS= read -rd '' path; do
    if [[ -f $path && ! -L $path ]]; then files+=("$path"); fi
    if ((${#files[@]} == 200)); then search; files=(/dev/null); fi
done <changed
search)sh",
                                                     .env = {{"SECRETS", join(secrets, "\n")}},
                                                     .timeout = timeout}),
                                "\n");
    if (files.empty()) return;
    throw Error{
        fmt::format("the layer '{}' left a secret or a password in {}{}, so its image was not kept", layer.name,
                    files.front(), files.size() > 1 ? " and " + counted(files.size() - 1, "other file") : ""),
        "delete that at the end of 'environment.setup'; a build can get the value through 'build.env' or a mount"};
}

}  // namespace

std::string image_tag(const std::string& key) { return "localhost/slipway:" + key; }

ImageStore::ImageStore(Engine& engine, fs::path scratch, fs::path locks, bool refresh, KeyOf key_of)
    : engine_{engine},
      scratch_{std::move(scratch)},
      locks_{std::move(locks)},
      refresh_{refresh},
      key_of_{std::move(key_of)} {}

std::optional<std::string> ImageStore::known(const std::string& tag) {
    {
        const std::scoped_lock lock{mutex_};
        if (const auto found = ids_.find(tag); found != ids_.end()) return found->second;
    }
    return refresh_ ? std::nullopt : ask_engine(tag);
}

// The first answer stands for the whole run, even if a run with another cache moves the tag.
std::optional<std::string> ImageStore::ask_engine(const std::string& tag) {
    const std::optional<std::string> id = engine_.find_image(tag);
    if (!id) return std::nullopt;
    const std::scoped_lock lock{mutex_};
    return ids_.emplace(tag, *id).first->second;
}

Image ImageStore::provide(const ImageSpec& spec, Log& log) {
    // A plain reference has its own registry.
    const bool shared = !spec.registry.repository.empty() && (!spec.layers.empty() || spec.base.reference.empty());
    return provide_locally(spec, shared, log);
}

Image ImageStore::provide_locally(const ImageSpec& spec, bool ask_registry, Log& log) {
    const std::string key = key_of_(spec);
    const std::string tag = image_tag(key);
    if (const auto id = known(tag)) return {*id};
    const FileLock lock{locks_ / ("image-" + key)};
    if (const auto id = known(tag)) return {*id};

    std::optional<RegistrySession> registry;
    if (ask_registry) registry.emplace(engine_, spec, log);
    if (refresh_ || !registry || !registry->pull(key, tag)) {
        if (spec.layers.empty()) {
            make_base(spec, tag, log);
        } else {
            add_layer(spec, tag, log);
        }
        if (registry && spec.registry.push) registry->push(key, tag);
    }
    if (const auto id = ask_engine(tag)) return {*id, true};
    throw Error{fmt::format("the image {} was removed as soon as it was made", tag),
                "run the same command again when nothing else is removing images"};
}

void ImageStore::make_base(const ImageSpec& spec, const std::string& tag, Log& log) {
    const TempDir work{scratch_};
    make_base_image(engine_, {spec.base, tag, work.path(), spec.timeout, refresh_}, log);
}

void ImageStore::add_layer(const ImageSpec& spec, const std::string& tag, Log& log) {
    const Layer& layer = spec.layers.back();
    const TempDir work{scratch_};
    const RepositoryLogins logins{spec};
    ContainerRequest request{
        .image = provide_locally(spec.parent(), false, log).id, .workspace = work.path(), .mounts = logins.mounts()};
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

    refuse_stored_secrets(layer, *container, request, spec.timeout);
    Command commit = engine_.command({"commit", "--change=LABEL slipway.owner=", container->name(), tag});
    commit.timeout = spec.timeout;
    output_of(commit);
}

}  // namespace slipway
