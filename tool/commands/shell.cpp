#include "commands/shell.hpp"

#include <fmt/format.h>

#include "builder/checks.hpp"
#include "builder/python/sdist.hpp"
#include "builder/python/wheel.hpp"
#include "plan/stack.hpp"
#include "plan/step_settings.hpp"
#include "run/run_setup.hpp"
#include "source/patches/refresh.hpp"
#include "steps/execute.hpp"
#include "steps/workspace.hpp"
#include "support/console.hpp"
#include "support/parallel.hpp"
#include "verify/verify.hpp"

namespace slipway {
namespace {

// Tells what a killed shell left from what a failed build did.
const fs::path shell_mark = "shell";

const Step& step_to_enter(const Plan& plan, const std::string& name) {
    Strings names;
    for (const Step& step : plan.steps) {
        // The plan may also have the checks of another cell, which a shared file waits for.
        if (!plan.runs_scripts(step) || !has(step.cells, plan.cells.front().id)) continue;
        if (name.empty() || step.name == name) return step;
        names.push_back(step.name);
    }
    if (names.empty())
        throw UsageError{fmt::format("the cell {} runs nothing", plan.cells.front().id),
                         "give the recipe a 'build', 'checks' or 'verify'"};
    throw UsageError{fmt::format("the cell {} has no step '{}' to enter", plan.cells.front().id, name),
                     suggest(name, names)};
}

// What a user would type to install the test's artifacts, without the caches and checks that the test adds. Empty for
// an archive.
std::string install_command(const VerifySpec& spec) {
    if (!spec.format) return {};
    const std::string ending{traits_of(*spec.format).extension};
    const std::string files = fmt::format("./{}/*{}", verify_folder::artifacts.string(), ending);
    const std::string all = fmt::format("$(find . -name '*{}')", ending);
    switch (traits_of(*spec.format).installed_by) {
        case InstalledBy::package_manager:
            if (spec.format == Format::deb) return "apt-get update && apt-get install -y " + all;
            return (spec.installer == PackageManager::zypper ? "zypper --no-gpg-checks install -y "
                                                             : "dnf install -y ") +
                   all;
        case InstalledBy::itself:
            return fmt::format(R"(mkdir -p "$PREFIX" && sh {} --prefix="$PREFIX" --exclude-subdir --skip-license)",
                               files);
        case InstalledBy::pip:
            return fmt::format("python{} -m venv venv && . venv/bin/activate && pip install {}", spec.python, files);
        case InstalledBy::unpacking: break;
    }
    return {};
}

class CellShell {
public:
    CellShell(const Plan& part, const RunOptions& options, std::string command)
        : command_{std::move(command)},
          setup_{part, part, options},
          run_{setup_.context_of(last_project_with_cells(part))} {
        // --refresh makes images again, but a shell never builds, so it needs the cached build.
        run_.refresh = false;
        run_.needs_all_files = true;
    }

    int enter(const Step& step) {
        sweep_dead_runs(cache_);
        for (const std::size_t index : step.needs) {
            if (plan_.steps[index].kind() != StepKind::source) continue;
            try {
                result_of(plan_.steps[index]);
            } catch (const PatchDoesNotApply& error) {
                return enter_conflict(step, plan_.steps[index], error);
            }
        }
        const StepContext context = context_of(step);
        if (const auto* verify = std::get_if<VerifySpec>(&step.work)) return enter_clean_container(*verify, context);
        const ContainerWork work = [&](const BuildContainer& build_container) {
            attach(build_container.container, script_for(step, build_container));
            return StepResult{};
        };
        const TempDir scratch{cache_.scratch()};
        if (!step.traits().compiles) {
            in_finished_build(context, scratch.path(), work);
            return exit_code_;
        }
        StepRun run{context};
        const std::string key = run.record().inputs.key();
        const FileLock lock = cache_.lock(key);
        // At the path where it was built, which CMake has written down.
        const fs::path folder = cache_.work_folder(key);
        const bool has_failed = fs::exists(folder / "home") && !fs::exists(folder / shell_mark);
        const std::optional<StepResult> finished =
            step.kind() == StepKind::build && !has_failed ? run.look_up() : std::nullopt;
        if (!has_failed) {
            cache_.discard(folder);
            write_file(folder / shell_mark, "");
        }
        const char* fresh = finished ? "a copy of the finished build" : "a copy of the patched source";
        print_message(fmt::format("This is {}. Changes here reach no artifact.\n",
                                  has_failed ? "what the last attempt left" : fresh));
        Workspace workspace = compile_workspace(context, folder);
        if (finished) workspace.base = build_view(context, *finished);
        in_container(context, workspace, work);
        if (!has_failed) cache_.discard(folder);
        return exit_code_;
    }

private:
    // The folder is the one that `patches refresh` reads, so here the changes count.
    int enter_conflict(const Step& step, const Step& source, const Error& error) {
        const PatchReport patch =
            open_first_rejection(std::get<SourceSpec>(source.work), source_options(run_, source), run_.out, log_)
                .back();
        StepContext context{.run = run_, .step = step, .log = log_, .jobs = core_count()};
        for (const std::size_t index : step.needs) {
            if (plan_.steps[index].kind() == StepKind::image)
                context.needs[StepKind::image] = &result_of(plan_.steps[index]);
        }
        const std::string task = patch.rejects.empty() ? "Change what is wrong"
                                                       : fmt::format("Make the changes of {} by hand, delete that file",
                                                                     patch.rejects.filename().string());
        print_message(
            printable(fmt::format("{}\nThis is the source with as much of it as fits. {}, leave the shell, and run "
                                  "`slipway patches refresh`.\n",
                                  error.what(), task)));
        in_container(context, {.folder = fs::absolute(patch.conflict_folder)},
                     [&](const BuildContainer& build_container) {
                         attach(build_container.container, script_for(step, build_container));
                         return StepResult{};
                     });
        return exit_code_;
    }

    // Makes the source and the image, but never builds.
    StepContext context_of(const Step& step) {
        StepContext context{.run = run_, .step = step, .log = log_, .jobs = core_count()};
        for (const std::size_t index : step.needs) {
            const Step& need = plan_.steps[index];
            if (is_in_chain(step.kind(), need.kind())) context.needs[need.kind()] = &result_of(need);
        }
        return context;
    }

    const StepResult& result_of(const Step& step) {
        if (const auto known = results_.find(&step); known != results_.end()) return known->second;
        const StepContext context = context_of(step);
        if (step.kind() == StepKind::build) {
            if (const auto built = StepRun{context}.look_up()) return results_[&step] = *built;
            throw Error{"this step needs the native build, which has not finished",
                        "run `slipway build`, or enter it with --step build"};
        }
        if (step.kind() == StepKind::image) print_message(fmt::format("image {}\n", step.name));
        try {
            return results_[&step] = StepRun{context}.execute();
        } catch (const PatchDoesNotApply&) {
            throw;
        } catch (const Error&) {
            print_message(quoted_lines(log_.failure_lines(15)));
            throw;
        }
    }

    static Script script_for(const Step& step, const BuildContainer& build_container) {
        if (const auto* wheel = std::get_if<WheelBuild>(&step.work)) return wheel_script(*wheel, build_container);
        if (const auto* sdist = std::get_if<SdistBuild>(&step.work)) return sdist_script(*sdist, build_container);
        if (const auto* checks = std::get_if<CheckList>(&step.work)) {
            Script script = check_script(*checks, build_container);
            for (const Check& check : checks->checks) script.add_env(check.command.env);
            return script;
        }
        const auto* build = std::get_if<BuildSpec>(&step.work);
        return build_container.script(build != nullptr ? build->toolchain : std::get<CPackRun>(step.work).toolchain,
                                      "");
    }

    int enter_clean_container(const VerifySpec& spec, const StepContext& context) {
        const TempDir scratch{cache_.scratch()};
        const fs::path folder = scratch / "workspace";
        FileGroup group{.files = spec.files, .prefix = spec.prefix};
        if (!spec.files.empty() && is_file_pattern(spec.files.front()))
            group = read_manifest(run_.out).value_or(Manifest{}).group_of(spec.files.front());
        for (const std::string& file : group.files) {
            if (fs::exists(run_.out / file)) copy_tree(run_.out / file, folder / verify_folder::artifacts / file);
        }
        for (const NeededPackage& package : context.needed())
            copy_tree(package.path, folder / verify_folder::of_need(package));
        print_message(
            fmt::format("This is the clean container, with nothing installed. What has been built is in {}/.\n",
                        verify_folder::artifacts.string()));
        if (const std::string command = install_command(spec); !command.empty())
            print_message(fmt::format("To install it: {}\n", command));
        Script script{.env = {{"PREFIX", group.prefix}}};
        for (const VerifyEntry& entry : spec.entries) script.add_env(entry.command.env);
        attach(*setup_.machine.start({.image = context.need(StepKind::image)->digest,
                                      .workspace = folder,
                                      .settings = context.step.container}),
               script);
        return exit_code_;
    }

    void attach(Container& container, Script script) {
        script.text = command_;
        script.env["PS1"] = plan_.cells.front().id + R"( \w\$ )";
        exit_code_ = container.attach(script);
    }

    std::string command_;
    RunSetup setup_;
    RunContext& run_;
    const Plan& plan_ = run_.plan;
    const Cache& cache_ = setup_.cache;
    Log log_;
    std::map<const Step*, StepResult> results_;
    int exit_code_ = 0;
};

}  // namespace

int open_shell(const Plan& cell, const std::string& step, const std::string& command, const RunOptions& options) {
    const Step& chosen = step_to_enter(*cell.projects().at(last_project_with_cells(cell)), step);
    return CellShell{cell, options, command}.enter(chosen);
}

}  // namespace slipway
