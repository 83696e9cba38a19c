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
    const TempDir scratch{context.run.cache.scratch()};
    const fs::path folder = scratch / "workspace";
    fs::create_directories(folder / "home");
    for (const auto& [inside, outside] : inputs) copy_tree(fs::canonical(outside), folder / inside);
    // Whatever the caller's umask, the container's other users must be able to read them.
    output_of({.argv = {"chmod", "-R", "a+rX", "--", folder}});
    const StepResult* image = context.need(StepKind::image);
    const auto container = context.run.machine.start(
        {.image = image != nullptr ? image->digest : context.run.observer.host_id(),
         .workspace = folder,
         .settings = image != nullptr ? with_gpu_if_needed(context.step.container, spec) : ContainerSettings{},
         .disposable = true});
    return {.tests = verify_in(spec, {*container, folder, context.log})};
}

}  // namespace

PreparedStep prepare(const VerifySpec& spec, const StepContext& context) {
    PreparedStep prepared;
    VerifyInputs inputs;
    for (const std::string& file : spec.files) {
        prepared.inputs[file] = context.run.artifact_digest(file);
        inputs[verify_folder::artifacts / file] = context.run.out / file;
    }
    if (!spec.obstacle.empty()) {
        prepared.always_runs = spec.obstacle;
        prepared.run = [&](const fs::path& /*folder*/) {
            return StepResult{.tests = {{"install", Verified::not_run, spec.obstacle}}};
        };
        return prepared;
    }
    if (const StepResult* image = context.need(StepKind::image)) prepared.inputs["the image"] = image->digest;
    prepared.observed["the installer"] = to_text(spec.installer);
    for (const fs::path& file : previous_files(spec, context)) {
        prepared.observed["the previous release's " + recorded_name(file.filename().string())] = sha256_of_file(file);
        inputs[verify_folder::previous / file.filename()] = file;
    }
    for (const fs::path& path : entry_inputs(spec)) inputs[entry_input(path)] = path;
    const auto installs = [](const VerifyEntry& entry) { return entry.install.has_value(); };
    if (spec.files.empty() || std::ranges::any_of(spec.entries, installs))
        prepared.always_runs = "it tests packages that this release did not build, which can change at any time";
    prepared.run = [inputs, &spec, &context](const fs::path& /*folder*/) { return run_tests(spec, inputs, context); };
    return prepared;
}

}  // namespace slipway
