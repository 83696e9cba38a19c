#include "audit/audit.hpp"
#include "builder/build_container.hpp"
#include "steps/step_context.hpp"

namespace slipway {
namespace {

constexpr std::size_t most_findings_shown = 12;

std::string finding_text(const Finding& finding) {
    if (finding.path.empty()) return fmt::format("{} {}", finding.artifact, finding.message);
    return fmt::format("{} in {} {}", finding.path, finding.artifact, finding.message);
}

void judge_findings(const std::vector<Finding>& findings, StepResult& result, Log& log) {
    Strings open;
    std::string example;
    for (const Finding& finding : findings) {
        const std::string text = fmt::format("{}: {}", finding.check, finding_text(finding));
        log.line(finding.waived ? "waived: " + text : text);
        if (finding.waived) {
            if (result.warnings.size() < most_findings_shown) result.warnings.push_back("waived: " + text);
        } else if (open.size() < most_findings_shown) {
            open.push_back(text);
            if (example.empty())
                example =
                    finding.check + ":" + fs::path{finding.name().substr(finding.check.size() + 1)}.filename().string();
        }
    }
    if (!open.empty())
        throw Error{join(open, "\n"),
                    fmt::format("fix the build, or if this is intended, list '{}' under 'packages.waive'", example)};
}

}  // namespace

// Passes its artifacts on, so that only audited ones reach the output folder.
PreparedStep prepare(const AuditSpec& spec, const StepContext& context) {
    const StepResult& made = *context.needs.begin()->second;
    const auto run = [&](const fs::path& /*folder*/) {
        StepResult result{.artifacts = made.artifacts};
        std::vector<AuditedFile> files;
        for (Artifact& artifact : result.artifacts) {
            files.push_back({artifact.file, inspect_file(made.folder / workspace::out / artifact.file)});
            artifact.gpu_targets = files.back().content.gpu_targets;
        }
        const Strings& targets = result.artifacts.front().gpu_targets;
        if (spec.gpu_targets.empty() && !spec.without_rocm && !targets.empty()) {
            result.warnings.push_back(fmt::format(
                "there is GPU code for {}, but no 'environment.gpu' to check it against", join(targets, " ")));
        }
        judge_findings(audit(spec, files), result, context.log);
        return result;
    };
    return {.inputs = {{"the packages", made.digest}}, .run = run, .passes_on = &made};
}

}  // namespace slipway
