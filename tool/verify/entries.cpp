#include "verify/entries.hpp"

#include "builder/checks.hpp"
#include "support/cancel.hpp"
#include "support/error.hpp"
#include "verify/formats.hpp"

namespace slipway {
namespace {

bool has_gpu(const InstallTest& trial) {
    return trial.site.container.run({.text = "[[ -e /dev/kfd || -e /dev/nvidiactl ]]"}, nullptr).ok();
}

void install_requirements(const InstallTest& trial, const Installation& install, Script script) {
    Strings arguments;
    for (const std::string& place : install.find_links) {
        arguments.push_back("--find-links=" + (contains(place, "://")
                                                   ? place
                                                   : trial.site.container.inside(entry_input(place)).string()));
    }
    arguments.emplace_back("--");
    append(arguments, install.requirements);
    // In the environment, because an index's URL may hold a password.
    if (!install.index_url.empty()) script.env["PIP_INDEX_URL"] = install.index_url;
    script.text = "python -m pip install --no-cache-dir " + shell_line(arguments);
    for (std::uint64_t attempt = 0;; ++attempt) {
        try {
            trial.run(script);
            break;
        } catch (const Error&) {
            if (attempt >= install.retries) throw;
        }
        trial.site.log.line(fmt::format("Trying again in {}.", human_duration(install.retry_wait)));
        pause_for(install.retry_wait);
    }
    script.text = "python -m pip freeze\npython -m pip check";
    trial.run(script);
}

void run_entry_command(InstallTest& trial, const VerifyEntry& entry, const Script& base, const std::string& suffix) {
    if (entry.command.script.empty()) return;
    TestResult result{entry.command.name, Verified::not_run, "it needs a GPU, and there is none"};
    if (!entry.needs_gpu || has_gpu(trial))
        result = run_command(entry.command, base, trial.site.container, trial.site.log);
    result.name += suffix;
    result.optional = entry.optional;
    trial.results.push_back(result);
}

// Packages that others built get the same checks as ours, and are removed when the entries are done.
bool install_for(InstallTest& trial, const VerifyEntry& entry, Script& base,
                 std::vector<std::unique_ptr<Installed>>& installed) {
    const Installation& install = entry.install.value();
    // The formats are installed in the alphabetical order of their names.
    std::map<std::string, ArtifactsUnderTest> by_format;
    const auto read_files = [&] {
        for (const fs::path& file : install.files) {
            const ArtifactUnderTest subject = trial.subject(entry_input(file));
            if (!subject.content.format) throw Error{file.string() + " is not a package"};
            by_format[subject.content.format_name()].push_back(subject);
        }
    };
    if (!install.files.empty() && !trial.test("read " + install.files.front().filename().string(), read_files))
        return false;
    for (const auto& [format, subjects] : by_format) {
        std::unique_ptr<Installed> each = make_installed(trial, subjects, base);
        if (!each->install()) return false;
        base = each->entry_script();
        installed.push_back(std::move(each));
    }
    if (install.requirements.empty()) return true;
    return trial.test("install " + join(install.requirements, " "),
                      [&] { install_requirements(trial, install, base); });
}

}  // namespace

Script prepare_entries(const InstallTest& trial, const fs::path& prefix) {
    Container& container = trial.site.container;
    Script script{.env = {{"PREFIX", prefix}, {"PIP_DISABLE_PIP_VERSION_CHECK", "1"}}};
    if (trial.spec.python.empty()) return script;
    const fs::path venv = container.inside(venv_folder);
    trial.run({.text = shell_line({"python" + trial.spec.python, "-m", "venv", venv})});
    script.env["VIRTUAL_ENV"] = venv;
    script.search_paths["PATH"] = {venv / "bin"};
    return script;
}

void run_entries(InstallTest& trial, const Script& base) {
    Script script = base;
    std::vector<std::unique_ptr<Installed>> installed;
    bool stopped = false;
    for (const VerifyEntry& entry : trial.spec.entries) {
        bool is_ready = !stopped;
        if (is_ready && entry.install) {
            const std::size_t first = trial.results.size();
            is_ready = install_for(trial, entry, script, installed);
            for (std::size_t i = first; i < trial.results.size(); ++i) trial.results[i].optional = entry.optional;
            stopped = !is_ready && !entry.optional;
        }
        if (is_ready) {
            run_entry_command(trial, entry, script, "");
        } else if (!entry.command.script.empty()) {
            trial.results.push_back(
                {entry.command.name, Verified::not_run, "an install before it failed", entry.optional});
        }
    }
    for (; !installed.empty(); installed.pop_back()) installed.back()->remove();
}

void rerun_entries(InstallTest& trial, const Script& base, const std::string& suffix) {
    for (const VerifyEntry& entry : trial.spec.entries) {
        if (!entry.needs_gpu || has_gpu(trial)) run_entry_command(trial, entry, base, suffix);
    }
}

fs::path entry_input(const fs::path& host_path) {
    return fs::path{"inputs"} / sha256_of(host_path.native()).substr(0, 8) / host_path.filename();
}

std::vector<fs::path> entry_inputs(const VerifySpec& spec) {
    std::set<fs::path> inputs;
    for (const VerifyEntry& entry : spec.entries) {
        if (!entry.install) continue;
        inputs.insert(entry.install->files.begin(), entry.install->files.end());
        for (const std::string& place : entry.install->find_links) {
            if (!contains(place, "://")) inputs.insert(place);
        }
    }
    return {inputs.begin(), inputs.end()};
}

}  // namespace slipway
