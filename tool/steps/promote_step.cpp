#include <fmt/format.h>

#include "model/records/record_changes.hpp"
#include "model/stack/dependencies.hpp"
#include "output/output_folder.hpp"
#include "package/archive/source_tarball.hpp"
#include "package/formats.hpp"
#include "package/reader.hpp"
#include "package/relabel/payload.hpp"
#include "package/wheel/sdist.hpp"
#include "steps/step_context.hpp"
#include "steps/workspace.hpp"

namespace slipway {

namespace {

// One of the step's files, as the candidate has it.
struct CandidateFile {
    const PromotedFile& planned;
    const Artifact& artifact;
    fs::path path;
    Inspection content;
    // The whole version that it will declare.
    std::string version;
};

// What signed a file or added its SBOM is done again, so the chain goes on from before that.
RecordPtr before_last_changes(RecordPtr record) {
    while (record && (record->inputs.kind == StepKind::sign || record->inputs.kind == StepKind::sbom)) {
        const auto earlier =
            std::ranges::find_if(record->needs, [](const auto& need) { return need.first != StepKind::source; });
        record = earlier == record->needs.end() ? nullptr : earlier->second;
    }
    return record;
}

class Promoter {
public:
    Promoter(const Promotion& promotion, const StepContext& context)
        : promotion_{promotion}, context_{context}, manifest_{context.run.plan.candidate->manifest.value()} {}

    StepResult run(const fs::path& folder) {
        for (const PromotedFile& planned : promotion_.files) read(planned);
        for (const CandidateFile& file : files_) promote(file, folder / workspace::out);
        return result_;
    }

private:
    void read(const PromotedFile& planned) {
        const Artifact& artifact = *manifest_.find(planned.from);
        const fs::path path = context_.run.plan.candidate->folder / planned.from;
        if (!holds_bytes_of(path, artifact))
            throw Error{path.string() + " has changed since it was tested", "download or build the candidate again"};
        CandidateFile file{planned, artifact, path, inspect_file(path, search_for_version(promotion_.from)),
                           planned.package_version};
        const bool is_system_package = traits_of(planned.format).is_system_package();
        if (file.version.empty())
            file.version = with_version(file.content.version, promotion_.from,
                                        is_system_package ? promotion_.to.native() : promotion_.to.text());
        files_.push_back(std::move(file));
    }

    [[nodiscard]] std::vector<VersionChange> changes_of(Format format) const {
        std::vector<VersionChange> changes;
        for (const CandidateFile& file : files_) {
            if (file.planned.format == format)
                changes.push_back(
                    {names_provided(contents_of(file.content), format), file.content.version, file.version});
        }
        // The recipe's other wheels are promoted by steps of their own.
        for (const Artifact& wheel : manifest_.artifacts) {
            if (format == Format::wheel && wheel.format == format && !wheel.contents.name.empty())
                changes.push_back(
                    {names_provided(wheel.contents, format), wheel.contents.version, promotion_.to.text()});
        }
        for (const NeededPackage& package : context_.needed()) {
            const Artifact& need = package.artifact;
            if (need.format == format && need.origin)
                changes.push_back(
                    {names_provided(need.contents, format), need.origin->package_version, need.contents.version});
        }
        return changes;
    }

    // Returns false if the file is only copied.
    bool write(const CandidateFile& file, const fs::path& out) {
        const PromotedFile& planned = file.planned;
        const CellRecord cell = manifest_.cell_of(file.artifact);
        const Relabeling relabeling{promotion_.from,
                                    promotion_.to,
                                    file.version,
                                    changes_of(planned.format),
                                    {.out = out,
                                     .epoch = cell.source.digest.empty() ? epoch_of(context_) : cell.source.epoch,
                                     .jobs = context_.jobs}};
        const bool stays = promotion_.from.text() == promotion_.to.text();
        const bool keeps_own_version =
            traits_of(planned.format).is_system_package() && file.version == file.content.version;
        if (keeps_own_version && !stays)
            result_.warnings.push_back(
                fmt::format("{} keeps the version {}, which its project gave it", planned.to, file.version));
        if (stays || keeps_own_version) {
            copy_package(file.path, planned.to, relabeling);
        } else if (planned.folder.empty() || planned.format == Format::sdist) {
            naming_file(file.path, [&] { handler_of(planned.format).relabel(file.path, planned.to, relabeling); });
        } else {
            const TempDir unpacked{context_.run.cache.scratch()};
            unpack_package(file.path, unpacked.path());
            write_source_tarball(unpacked / file.content.files.front().path, {planned.to, planned.folder},
                                 relabeling.options);
        }
        return !stays && !keeps_own_version;
    }

    // The new file is read back, as its users will read it.
    void promote(const CandidateFile& file, const fs::path& out) {
        const PromotedFile& planned = file.planned;
        const bool is_changed = write(file, out);
        const Inspection now = inspect_file(
            out / planned.to, planned.format == Format::sdist ? search_for_version(promotion_.from) : TextSearch{});
        const bool is_source = !planned.folder.empty();
        const auto payload_in = [&](const Inspection& package) {
            Variables paths = payload_of(package, is_source);
            if (planned.format == Format::sdist)
                std::erase_if(paths, [](const auto& path) { return holds_sdist_version(path.first); });
            return paths;
        };
        const Variables payload = payload_in(file.content);
        if (const Strings changes = changed_values(payload, payload_in(now)); !changes.empty()) {
            throw Error{fmt::format("{} would not install what {} does: {}", planned.to, planned.from,
                                    summary_of_changes(changes)),
                        "report this as a bug in Slipway"};
        }
        context_.log.line(fmt::format("{} has the payload of {}: {} with the same modes and SHA-256", planned.to,
                                      planned.from, counted(payload.size(), "path")));
        if (const Strings stale =
                files_with_version(planned.format == Format::sdist ? now : file.content, promotion_.from, is_source);
            is_changed && !stale.empty()) {
            result_.warnings.push_back(fmt::format("{} still has the version {} inside, in {}", planned.to,
                                                   promotion_.from.text(), first_few(stale)));
        }
        Contents source_contents = file.artifact.contents;
        if (!source_contents.version.empty()) source_contents.version = promotion_.to.text();
        result_.artifacts.push_back({.file = planned.to,
                                     .format = planned.format,
                                     .size = fs::file_size(out / planned.to),
                                     .sha256 = sha256_of_file(out / planned.to),
                                     .gpu_targets = file.artifact.gpu_targets,
                                     .group = {.prefix = file.artifact.group.prefix},
                                     .contents = is_source ? source_contents : contents_of(now),
                                     .origin = Origin{planned.from, file.artifact.sha256, manifest_.version,
                                                      file.content.version, fingerprint(payload)},
                                     .build_requirements = file.artifact.build_requirements});
    }

    const Promotion& promotion_;
    const StepContext& context_;
    const Manifest& manifest_;
    std::vector<CandidateFile> files_;
    StepResult result_;
};

}  // namespace

// `check_candidate` has seen to it that the candidate has all of these files.
PreparedStep prepare(const Promotion& promotion, const StepContext& context) {
    const Manifest& candidate = context.run.plan.candidate->manifest.value();
    PreparedStep prepared{.run = [&](const fs::path& folder) { return Promoter{promotion, context}.run(folder); },
                          .continues = before_last_changes(candidate.find(promotion.files.front().from)->record)};
    for (const PromotedFile& file : promotion.files)
        prepared.inputs["the candidate's " + file.from] = candidate.find(file.from)->sha256;
    return prepared;
}

}  // namespace slipway
