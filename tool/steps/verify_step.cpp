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

// The venv that each test in that image would make.
void make_or_copy(const StepContext& context, const fs::path& folder, const std::function<void()>& make) {
    const Cache& cache = context.run.cache;
    const std::string key = fingerprint("made in a clean image", context.need(StepKind::image)->digest,
                                        folder.filename(), std::get<VerifySpec>(context.step.work).python);
    const FileLock lock = cache.lock(key);
    if (const std::optional<StepResult> known = cache.find(key)) {
        copy_tree(known->folder, folder);
        return;
    }
    make();
    const TempDir work{cache.scratch()};
    copy_tree(folder, work / "copy");
    cache.store(key, work / "copy", {});
}

// Whatever the caller's umask, the container's other users must be able to read them.
void lay_out(const VerifyInputs& inputs, bool can_mount, ContainerRequest& request) {
    fs::create_directories(request.workspace / "home");
    for (const auto& [inside, outside] : inputs) {
        const fs::path file = fs::canonical(outside);
        const bool is_readable = (fs::status(file).permissions() & fs::perms::others_read) != fs::perms::none;
        if (can_mount && fs::is_regular_file(file) && is_readable) {
            write_file(request.workspace / inside, "");
            request.mounts.push_back({file, inside, true});
        } else {
            copy_tree(file, request.workspace / inside);
        }
    }
    output_of({.argv = {"chmod", "-R", "a+rX", "--", request.workspace}});
}

StepResult run_tests(const VerifySpec& spec, const VerifyInputs& inputs, bool is_previous_a_guess,
                     const Variables& siblings, const StepContext& context) {
    Machine& machine = context.run.machine;
    const TempDir scratch{context.run.cache.scratch()};
    const StepResult* image = context.need(StepKind::image);
    const bool is_contained = image != nullptr && !context.on_host();
    ContainerRequest request{
        .image = image != nullptr ? image->digest : context.run.observer.host_id(),
        .workspace = scratch / "workspace",
        .settings = image != nullptr ? with_gpu_if_needed(context.step.container, spec) : ContainerSettings{},
        .disposable = true};
    lay_out(inputs, is_contained, request);
    if (const StepResult* source = context.need(StepKind::source))
        request.mounts.push_back({source->folder, verify_folder::source, true});
    const ContainerSettings& settings = request.settings;
    // Nothing that was kept may stand in for the network, and another user could not write to it.
    const bool keeps = is_contained && settings.network != "none" && settings.user.empty();
    if (keeps) request.downloads = machine.downloads_of(*context.run.plan.image_of(context.step));

    const auto container = machine.start(request);
    TestContainer test{*container, request.workspace, context.log};
    for (const Mount& mount : request.mounts) test.mounted[mount.target] = mount.source;
    StepResult result;
    test.warn = [&](const std::string& text) {
        context.log.line("warning: " + text);
        result.warnings.push_back(text);
    };
    test.is_previous_a_guess = is_previous_a_guess;
    test.needed = context.needed();
    test.siblings = siblings;
    if (is_contained) test.start_again = [&] { machine.start_again(*container, request.image); };
    // A mount or a variable could change what a package's scripts do.
    if (keeps && settings.mounts.empty() && settings.env_file.empty()) {
        test.install_once = [&](const std::string& choice, const std::function<bool()>& install) {
            if (machine.install_once(*container, choice, install))
                context.log.line("Starting again from an image that has just what the resolver chose:\n" +
                                 trim(choice));
        };
        test.make_once = [&](const fs::path& name, const std::function<void()>& make) {
            make_or_copy(context, request.workspace / name, make);
        };
    }
    result.tests = verify_in(spec, test);
    return result;
}

}  // namespace

PreparedStep prepare(const VerifySpec& planned, const StepContext& context) {
    const auto built = [&](const std::string& name) {
        return context.run.find_built(context.run.plan.name, name).front();
    };
    VerifySpec spec = planned;
    if (!spec.files.empty() && is_file_pattern(spec.files.front())) {
        const FileGroup group = built(spec.files.front()).group;
        spec.files = group.files;
        spec.prefix = group.prefix;
    }
    PreparedStep prepared;
    VerifyInputs inputs;
    for (const std::string& file : spec.files) {
        prepared.inputs[file] = built(file).sha256;
        inputs[verify_folder::artifacts / file] = context.run.out / file;
    }
    Variables siblings;
    for (const auto& [name, planned_name] : spec.siblings) {
        const Artifact sibling = planned_name.empty() ? Artifact{} : built(planned_name);
        siblings[name] = sibling.file;
        if (planned_name.empty()) continue;
        prepared.files[sibling_fact(name)] = sibling.sha256;
        inputs[verify_folder::siblings / sibling.file] = context.run.out / sibling.file;
    }
    if (const StepResult* source = context.need(StepKind::source)) prepared.inputs["the source"] = source->digest;
    if (!spec.obstacle.empty()) {
        prepared.always_runs = spec.obstacle;
        prepared.run = [&](const fs::path& /*folder*/) {
            return StepResult{.tests = {{"install", Verified::not_run, planned.obstacle}}};
        };
        return prepared;
    }
    if (const StepResult* image = context.need(StepKind::image)) prepared.inputs["the image"] = image->digest;
    prepared.observed["the installer"] = to_text(spec.installer);
    const PreviousFiles previous = previous_files(spec, context);
    for (const auto& [name, file] : siblings) {
        if (file.empty()) continue;
        for (const fs::path& old :
             previous_files({.format = Format::wheel, .files = {file}, .previous = spec.previous}, context).files) {
            prepared.observed["the previous release's " + recorded_name(old.filename().string())] = sha256_of_file(old);
            inputs[verify_folder::previous_siblings / old.filename()] = old;
        }
    }
    for (const fs::path& file : previous.files) {
        prepared.observed["the previous release's " + recorded_name(file.filename().string())] = sha256_of_file(file);
        inputs[verify_folder::previous / file.filename()] = file;
    }
    for (const NeededPackage& package : context.needed()) inputs[verify_folder::of_need(package)] = package.path;
    for (const fs::path& path : entry_inputs(spec)) inputs[entry_input(path)] = path;
    const auto installs = [](const VerifyEntry& entry) { return entry.install.has_value(); };
    if (spec.files.empty() || std::ranges::any_of(spec.entries, installs))
        prepared.always_runs = "it tests packages that this release did not build, which can change at any time";
    prepared.run = [inputs, spec, siblings, is_guess = previous.is_guess, &context](const fs::path& /*folder*/) {
        return run_tests(spec, inputs, is_guess, siblings, context);
    };
    return prepared;
}

}  // namespace slipway
