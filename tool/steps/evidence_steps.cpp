// The source's tarball, and the SBOM inside a wheel.
#include "evidence/sbom.hpp"
#include "package/archive/source_tarball.hpp"
#include "package/wheel/wheel_rewrite.hpp"
#include "steps/step_context.hpp"
#include "steps/workspace.hpp"

namespace slipway {

namespace {

// As the manifest will have it, except for its images.
CellRecord cell_of_wheel(const Artifact& wheel, const StepContext& context) {
    if (const auto& candidate = context.run.plan.candidate; candidate && candidate->manifest && wheel.origin)
        return candidate->manifest->cell_of(*candidate->manifest->find(wheel.origin->file));
    const StepResult* source = context.need(StepKind::source);
    return {.source = source != nullptr ? source->source : SourceRecord{},
            .needs = needed_versions(context.step.needed),
            .license = std::get<WheelSboms>(context.step.work).license};
}

}  // namespace

PreparedStep prepare(const SourceTarball& tarball, const StepContext& context) {
    const StepResult& source = *context.need(StepKind::source);
    return {.inputs = {{"the source", source.digest}}, .run = [&](const fs::path& folder) {
                const WriteOptions options{
                    .out = folder / workspace::out, .epoch = source.source.epoch, .jobs = context.jobs};
                return StepResult{.artifacts = {write_source_tarball(source.folder, tarball, options)}};
            }};
}

PreparedStep prepare(const WheelSboms& sboms, const StepContext& context) {
    const StepResult* audited = context.need(StepKind::audit);
    const StepResult& made = audited != nullptr ? *audited : *context.need(StepKind::promote);
    struct Addition {
        Artifact wheel;
        std::string text;
        std::int64_t epoch;
    };
    std::vector<Addition> additions;
    PreparedStep prepared;
    for (const Artifact& wheel : made.artifacts) {
        if (wheel.format != Format::wheel) continue;
        SbomFacts facts{sboms.name, sboms.version, wheel, cell_of_wheel(wheel, context)};
        facts.artifact.sha256.clear();
        facts.artifact.record = made.record;
        const std::int64_t epoch = facts.cell.source.digest.empty() ? epoch_of(context) : facts.cell.source.epoch;
        additions.push_back({wheel, sbom_text(facts), epoch});
        prepared.inputs["the wheel"] += wheel.sha256;
        prepared.inputs["its SBOM"] += sha256_of(additions.back().text);
        prepared.inputs["the epoch"] = std::to_string(epoch);
    }
    prepared.run = [&, additions](const fs::path& folder) {
        StepResult result;
        for (const auto& [wheel, text, epoch] : additions) {
            const fs::path file = made.folder / workspace::out / wheel.file;
            const Artifact written = rewrite_wheel(
                file, read_wheel_spec(file), {.out = folder / workspace::out, .epoch = epoch, .jobs = context.jobs},
                wheel.file, {.files = {{sbom_in_wheel, text}}});
            result.artifacts.push_back(wheel);
            result.artifacts.back().size = written.size;
            result.artifacts.back().sha256 = written.sha256;
        }
        return result;
    };
    return prepared;
}

}  // namespace slipway
