#include "container/host.hpp"
#include "steps/previous_release.hpp"
#include "steps/step_context.hpp"
#include "verify/entries.hpp"
#include "verify/verify.hpp"

namespace slipway {
namespace {

// By their place in the workspace.
using VerifyInputs = std::map<fs::path, fs::path>;

ContainerSettings with_gpu_if_needed(ContainerSettings settings, const VerifySpec& spec) {
    if (std::ranges::none_of(spec.entries, &VerifyEntry::needs_gpu)) return settings;
    for (const char* device : {"/dev/kfd", "/dev/dri"}) {
        if (fs::exists("/dev/kfd") && fs::exists(device) && !has(settings.devices, device))
            settings.devices.emplace_back(device);
    }
    return settings;
}

StepResult run_tests(const VerifySpec& spec, const VerifyInputs& inputs, const StepContext& context) {
    const TempDir scratch{context.cache.scratch()};
    const fs::path folder = scratch / "workspace";
    fs::create_directories(folder / "home");
    for (const auto& [inside, outside] : inputs) copy_tree(fs::canonical(outside), folder / inside);
    // Whatever the caller's umask, the container's other users must be able to read them.
    output_of({.argv = {"chmod", "-R", "a+rX", "--", folder}});
    const StepResult* image = context.need("image");
    const auto container = context.machine.start(
        {.image = image != nullptr ? image->digest : host_identity(),
         .workspace = folder,
         .settings = image != nullptr ? with_gpu_if_needed(context.step.container, spec) : ContainerSettings{},
         .disposable = true});
    return {.tests = verify_in(spec, {*container, folder, context.log})};
}

}  // namespace

StepResult perform(const VerifySpec& spec, const StepContext& context) {
    VerifyInputs inputs;
    Strings digests;
    for (const std::string& file : spec.files) {
        digests.push_back(context.output->intact(file).sha256);
        inputs[verify_folder::artifacts / file] = context.output->path() / file;
    }
    if (!spec.obstacle.empty()) return {.tests = {{"install", Verified::not_run, spec.obstacle}}};
    for (const fs::path& file : previous_files(spec, context)) {
        digests.push_back(sha256_of_file(file));
        inputs[verify_folder::previous / file.filename()] = file;
    }
    for (const fs::path& path : entry_inputs(spec)) inputs[entry_input(path)] = path;

    // What an index or somebody's folder holds can change at any time.
    const bool is_repeatable = !spec.files.empty() && std::ranges::none_of(spec.entries, [](const VerifyEntry& entry) {
        return entry.install.has_value();
    });
    if (!is_repeatable) return run_tests(spec, inputs, context);
    return context.cached(context.key(join(digests, " ")),
                          [&](const fs::path& /*entry*/) { return run_tests(spec, inputs, context); });
}

}  // namespace slipway
