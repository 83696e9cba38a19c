// What an engine knows of its images.
#include "container/engine.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace slipway {
namespace {

// podman has the first wording; docker and old podman have the second.
bool says_image_is_missing(const ProcessResult& result) {
    return contains(result.err, "image not known") || contains(lower(result.err), "no such image");
}

std::string bare_id(const std::string& id) { return replace_all(id, "sha256:", ""); }

}  // namespace

// podman gives up the whole listing if another process removes an image meanwhile.
Variables Engine::images() const {
    constexpr int most_attempts = 20;
    const Command list = command({"images", "--no-trunc", "--format={{.Repository}}:{{.Tag}} {{.ID}}"});
    ProcessResult result = run_process(list);
    for (int attempt = 1; attempt < most_attempts && !result.ok() && says_image_is_missing(result); ++attempt)
        result = run_process(list);
    if (!result.ok()) throw failure_of(list, result);
    Variables ids;
    for (const std::string& line : words(result.out, "\n")) {
        const Strings parts = words(line);
        if (parts.size() == 2) ids[parts[0]] = bare_id(parts[1]);
    }
    return ids;
}

Command Engine::inspection_of(const Strings& references) const {
    Command inspect =
        command({"image", "inspect", R"(--format=["{{.Id}}",{{json .RepoTags}},{{json .Config.Labels}}])", "--"});
    append(inspect.argv, references);
    return inspect;
}

Variables Engine::read_inspection(const std::string& output) const {
    Variables ids;
    for (const std::string& line : words(output, "\n")) {
        if (!line.starts_with("[\"")) continue;
        const Json image = parse_json(line);
        const std::string id = bare_id(image.at(0).get<std::string>());
        ids[id] = id;
        for (const Json& tag : image.at(1)) ids[tag.get<std::string>()] = id;
        const std::scoped_lock lock{mutex_};
        labels_[id] = image.at(2).is_object() ? image.at(2).get<Variables>() : Variables{};
    }
    return ids;
}

std::optional<std::string> Engine::find_image(const std::string& reference) const {
    const Command inspect = inspection_of({reference});
    const ProcessResult result = run_process(inspect);
    if (const Variables ids = read_inspection(result.out); result.ok() && !ids.empty()) return ids.begin()->second;
    if (says_image_is_missing(result)) return std::nullopt;
    throw failure_of(inspect, result);
}

// It fails if one is missing, but still describes the others.
Variables Engine::find_images(const Strings& tags) const {
    return read_inspection(run_process(inspection_of(tags)).out);
}

std::string Engine::label_of(const std::string& id, const std::string& name) const {
    std::unique_lock lock{mutex_};
    if (!labels_.contains(id)) {
        lock.unlock();
        read_inspection(output_of(inspection_of({id})));
        lock.lock();
    }
    return labels_[id][name];
}

}  // namespace slipway
