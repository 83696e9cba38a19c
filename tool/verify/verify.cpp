#include "verify/verify.hpp"

#include "support/error.hpp"
#include "verify/entries.hpp"
#include "verify/formats.hpp"

namespace slipway {
namespace {

void try_upgrade(InstallTest& trial, Installed& installed, const ArtifactsUnderTest& subjects) {
    std::set<fs::path> names;
    std::error_code none;
    for (const auto& entry : fs::directory_iterator{trial.site.folder / verify_folder::previous, none}) {
        names.insert(entry.path().filename());
    }
    if (names.empty()) {
        // A new cell has no earlier release, and that must not hold it back.
        trial.results.push_back({"upgrade", Verified::not_run, "the previous release has no such artifact", true});
        return;
    }
    trial.test("upgrade", [&] {
        ArtifactsUnderTest previous;
        for (const fs::path& name : names) previous.push_back(trial.subject(verify_folder::previous / name));
        std::ranges::stable_partition(
            previous, [&](const ArtifactUnderTest& old) { return old.content.name == subjects.front().content.name; });
        installed.upgrade_from(previous);
    });
}

}  // namespace

std::vector<TestResult> verify_in(const VerifySpec& spec, const TestContainer& site) {
    InstallTest trial{spec, site};
    ArtifactsUnderTest subjects;
    Script base;
    const auto prepare = [&] {
        for (const std::string& file : spec.files) subjects.push_back(trial.subject(verify_folder::artifacts / file));
        base = prepare_entries(trial, spec.prefix);
    };
    if (!trial.test("prepare", prepare)) return trial.results;
    trial.results.clear();
    if (subjects.empty()) {
        run_entries(trial, base);
        return trial.results;
    }
    const std::unique_ptr<Installed> installed = make_installed(trial, subjects, base);
    if (!installed->install()) return trial.results;
    run_entries(trial, installed->entry_script());
    installed->remove();
    if (spec.previous && !is_installed_by(spec.format, InstalledBy::unpacking))
        try_upgrade(trial, *installed, subjects);
    return trial.results;
}

TestResult verdict(const std::vector<TestResult>& tests) {
    for (const Verified result : {Verified::failed, Verified::not_run}) {
        Strings reasons;
        for (const TestResult& test : tests) {
            if (test.result == result && !test.optional)
                reasons.push_back(fmt::format("{}: {}", test.name, test.message));
        }
        if (!reasons.empty()) return {.result = result, .message = join(reasons, "\n")};
    }
    if (!tests.empty() && std::ranges::count(tests, Verified::passed, &TestResult::result) == 0) {
        return {.result = Verified::not_run, .message = "every test is optional, and none passed"};
    }
    return {.result = Verified::passed};
}

}  // namespace slipway
