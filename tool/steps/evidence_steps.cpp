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
    const Artifact& wheel = *std::ranges::find(made.artifacts, Format::wheel, &Artifact::format);
    SbomFacts facts{sboms.name, sboms.version, wheel, cell_of_wheel(wheel, context)};
    facts.artifact.sha256.clear();
    facts.artifact.record = made.record;
    const std::string text = sbom_text(facts);
    const std::int64_t epoch = facts.cell.source.digest.empty() ? epoch_of(context) : facts.cell.source.epoch;
    const auto run = [&, text, epoch](const fs::path& folder) {
        const fs::path file = made.folder / workspace::out / wheel.file;
        const Artifact written = rewrite_wheel(file, read_wheel_spec(file),
                                               {.out = folder / workspace::out, .epoch = epoch, .jobs = context.jobs},
                                               wheel.file, {.files = {{sbom_in_wheel, text}}});
        StepResult result{.artifacts = {wheel}};
        result.artifacts.front().size = written.size;
        result.artifacts.front().sha256 = written.sha256;
        return result;
    };
    return {
        .inputs = {{"the wheel", wheel.sha256}, {"its SBOM", sha256_of(text)}, {"the epoch", std::to_string(epoch)}},
        .run = run};
}

}  // namespace slipway
