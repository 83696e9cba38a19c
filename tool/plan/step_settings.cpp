#include "plan/step_settings.hpp"

#include "support/hashing/flatten.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

// Every field counts, unless it is cleared here. Each one that is cleared says what stands for it.
template <class Spec>
Variables settings_of(const Spec& spec) {
    Variables settings;
    flatten(settings, "", spec);
    return settings;
}

// Such a query only grants access, and each job may get its own.
bool is_signed_query(const std::string& query) {
    return std::ranges::any_of(words(lower(query), "&"), [](const std::string& parameter) {
        const std::string name = split(parameter, '=').front();
        return name == "sig" || name.ends_with("signature") || name.ends_with("token");
    });
}

// A checksum, or the content of a local file, stands for the address.
std::string address_that_counts(const std::string& url, const std::string& sha256) {
    if (!sha256.empty() || is_on_this_machine(url)) return {};
    const std::string query = contains(url, "?") ? url.substr(url.find('?') + 1) : "";
    return public_url(url) + (query.empty() || is_signed_query(query) ? "" : "?" + sha256_of(query).substr(0, 16));
}

// The content is among the record's files, and the epoch that is in effect is observed.
Variables settings_of(SourceSpec source) {
    source.path.clear();
    source.recipe.clear();
    source.epoch.reset();
    source.git = address_that_counts(source.git, "");
    source.url = address_that_counts(source.url, source.sha256);
    for (PatchSpec& patch : source.patches) {
        patch.path.clear();
        patch.url = address_that_counts(patch.url, patch.sha256);
    }
    for (InputArchive& archive : source.archives) archive.url = address_that_counts(archive.url, archive.sha256);
    return settings_of<SourceSpec>(source);
}

// The addresses of mirrors are observed, since each site has its own. A registry and a time limit change no image.
Variables settings_of(const ImageSpec& image) {
    Variables settings = settings_of(BaseImage{.bootstrap = image.base.bootstrap, .reference = image.base.reference});
    const Dockerfile& dockerfile = image.base.dockerfile;
    if (!dockerfile.path.empty())
        settings["dockerfile.context"] = dockerfile.context.lexically_relative(dockerfile.path.parent_path());
    Strings names;
    for (Layer layer : image.layers) {
        // The recipe's own layer goes by the recipe's keys.
        const bool is_recipes = layer.name == recipe_layer;
        if (is_recipes && !layer.script.empty()) settings["environment.setup"] = std::exchange(layer.script, "");
        for (PackageRepository& repository : layer.repositories) repository.url = repository.key = "";
        for (LayerFile& file : layer.files) file.path = file.path.filename();
        names.push_back(has(names, layer.name) ? fmt::format("{}#{}", layer.name, names.size()) : layer.name);
        layer.name.clear();
        // It only orders the work.
        layer.toolchain.clear();
        flatten(settings, is_recipes ? "environment" : "layer " + names.back(), layer);
    }
    if (!names.empty()) settings["layers"] = shell_line(names);
    return settings;
}

// Where a benchmark's history is kept does not change its verdict, and a benchmark is never cached.
Variables settings_of(CheckList list) {
    for (Check& check : list.checks) {
        if (check.benchmark) check.benchmark = BenchmarkGate{check.benchmark->file, check.benchmark->threshold};
    }
    return settings_of<CheckList>(list);
}

// The key's fingerprint is observed, and the gate checks the signature itself.
Variables settings_of(const Signing& /*signing*/) { return {}; }

// The image stands for the installer and the system's packages. A test that installs from elsewhere is never cached.
Variables settings_of(VerifySpec verify) {
    verify.obstacle.clear();
    verify.installer = PackageManager::found;
    verify.system_requires.clear();
    if (verify.previous)
        verify.previous = PreviousRelease{.github = verify.previous->github, .tag = verify.previous->tag};
    for (VerifyEntry& entry : verify.entries) {
        if (entry.install)
            entry.install = Installation{.requirements = entry.install->requirements, .script = entry.install->script};
    }
    return settings_of<VerifySpec>(verify);
}

}  // namespace

bool is_in_chain(StepKind step, StepKind need) {
    // An image's settings list all its layers. An install test vouches for the bytes, however they were made.
    // It needs a source only if it takes tests from it.
    if (step == StepKind::image || traits_of(need).gives_verdict) return false;
    return step != StepKind::verify || need == StepKind::image || need == StepKind::source;
}

bool is_on_this_machine(const std::string& url) { return url.starts_with('/') || url.starts_with("file://"); }

Variables portable_settings(const Work& work, const ContainerSettings& container) {
    Variables settings;
    for (auto& [name, value] : std::visit([](const auto& spec) { return settings_of(spec); }, work)) {
        // "env.CFLAGS" is nearer to the recipe than "toolchain.env.CFLAGS".
        constexpr std::string_view toolchain = "toolchain.";
        settings[name.substr(name.starts_with(toolchain) ? toolchain.size() : 0)] = std::move(value);
    }
    // The content of the env file and of each mount is observed. Devices and the user differ between machines.
    ContainerSettings portable{.ipc = container.ipc,
                               .mounts = container.mounts,
                               .network = container.network,
                               .source_dir = container.source_dir};
    for (Mount& mount : portable.mounts) mount = {.target = mount.target, .read_only = mount.read_only};
    flatten(settings, "container", portable);
    return settings;
}

StepInputs planned_inputs(const Work& work, const ContainerSettings& container, const Strings& private_values) {
    StepInputs inputs{.kind = static_cast<StepKind>(work.index())};
    inputs.revision = traits_of(inputs.kind).revision;
    for (const auto& [name, value] : portable_settings(work, container))
        inputs.settings[recorded_name(name)] = recorded_value(value, private_values);
    return inputs;
}

StepRecord planned_record(const Plan& plan, const Step& step) {
    StepRecord record{.step = step.planned_id,
                      .inputs = planned_inputs(step.work, step.container, plan.private_values)};
    for (const auto& [name, value] : plan.inputs)
        record.notes[recorded_name(std::string{given_input_start} + name)] = recorded_value(value, plan.private_values);
    if (const auto* source = std::get_if<SourceSpec>(&step.work)) {
        const fs::path local = source->git.starts_with('/') ? fs::path{source->git} : source->path;
        const std::string place =
            local.empty() ? public_url(source->git) : local.lexically_relative(plan.folder).string();
        record.notes[origin_note] = recorded_value(trim(place + " " + source->ref), plan.private_values);
    }
    return record;
}

}  // namespace slipway
