#include "publish/outgoing.hpp"

#include <fmt/format.h>

#include "publish/install_script.hpp"
#include "support/error.hpp"

namespace slipway {

namespace {

// Some kinds of key never sign the same way twice, so an earlier signature that still holds is kept: the one beside
// the output folder's own file of that name, or else one among its logs.
std::string signature_for(const SigningKey& key, const std::string& text, const fs::path& own_file,
                          const Manifest& manifest, bool dry_run) {
    const fs::path kept = own_file.parent_path() / "logs/signatures" / (sha256_of(text) + ".asc");
    for (const fs::path& earlier : {kept, fs::path{own_file.string() + ".asc"}}) {
        if (fs::exists(earlier) && is_signed_by(key, text, read_file(earlier))) return read_file(earlier);
    }
    std::int64_t epoch = 0;
    for (const CellRecord& cell : manifest.cells) epoch = std::max(epoch, cell.source.epoch);
    std::string signature = openpgp_sign(key, text, SignatureForm::armored, epoch);
    if (!dry_run && !key.is_rsa) write_file(kept, signature);
    return signature;
}

void write_signed(const fs::path& file, const std::string& text, const std::optional<SigningKey>& key,
                  const Manifest& manifest) {
    if (key) write_file(file.string() + ".asc", signature_for(*key, text, file, manifest, false));
    write_file(file, text);
}

void write_evidence(const Evidence& evidence, const fs::path& folder, const std::optional<SigningKey>& key,
                    const Manifest& manifest) {
    for (const auto& [name, text] : evidence.sboms) write_file(folder / name, text);
    if (!evidence.provenance.empty()) write_signed(folder / provenance_name, evidence.provenance, key, manifest);
}

std::vector<LocalFile> artifact_files(const PassedRelease& release) {
    std::vector<LocalFile> files;
    for (const Artifact& artifact : release.manifest.artifacts) files.push_back(release.file_of(artifact));
    return files;
}

// Collects the files of one folder or release.
class FolderContent {
public:
    FolderContent(fs::path scratch, bool dry_run) : scratch_{std::move(scratch)}, dry_run_{dry_run} {}

    std::vector<LocalFile> files;

    // Releases that have one SHA256SUMS and one provenance. Those two, and the last release's manifest and script, have
    // `start` before their names.
    void add(const std::vector<const PassedRelease*>& releases, const std::string& start) {
        const PassedRelease& owner = *releases.back();
        std::string provenance;
        listed_.clear();
        for (const PassedRelease* release : releases) {
            add_own_files(*release, release == &owner ? start : release->spec().name + "-");
            provenance += release->evidence.provenance;
        }
        if (!provenance.empty()) {
            add_signed(start + std::string{provenance_name}, provenance, owner);
            listed_.push_back({.file = start + std::string{provenance_name}, .sha256 = sha256_of(provenance)});
        }
        // The folder's own list may name more files than were planned.
        if (!listed_.empty()) add_signed(start + std::string{checksums_name}, checksums_text(listed_), owner);
    }

private:
    void add_own_files(const PassedRelease& release, const std::string& start) {
        const std::vector<LocalFile> artifacts = artifact_files(release);
        std::vector<LocalFile> own = artifacts;
        for (const fs::path& file : release.spec().extra_files) own.push_back(local_file(file));
        for (const auto& [name, text] : release.evidence.sboms) own.push_back(index_file(scratch_, name, text));
        if (release.spec().attest.manifest && (!artifacts.empty() || !release.manifest.passed_checks.empty()))
            own.push_back(index_file(scratch_, start + std::string{manifest_name},
                                     to_json_text(for_publication(release.manifest))));
        for (const LocalFile& file : own) {
            if (add_file(file, release)) listed_.push_back({.file = file.name, .sha256 = file.sha256});
        }
        if (!artifacts.empty() && release.spec().install_script)
            add_signed(start + install_script_name, install_script_text(release.spec(), artifacts), release);
    }

    // False if another recipe has added the very same file, as two that extend one list of extra files do.
    bool add_file(const LocalFile& file, const PassedRelease& release) {
        const auto [first, is_new] = makers_.emplace(lower(file.name), std::pair{release.spec().name, file.sha256});
        if (is_new) files.push_back(file);
        if (is_new || first->second.second == file.sha256) return is_new;
        throw Error{fmt::format("{} and {} would both publish a file named {} in one place", first->second.first,
                                release.spec().name, file.name),
                    "rename one, or give each recipe a folder or a release of its own"};
    }

    void add_signed(const std::string& name, const std::string& text, const PassedRelease& signer) {
        add_file(index_file(scratch_, name, text), signer);
        if (!signer.key) return;
        const std::string signature =
            signature_for(*signer.key, text, signer.project->folder / name, signer.manifest, dry_run_);
        add_file(index_file(scratch_, name + ".asc", signature), signer);
    }

    fs::path scratch_;
    bool dry_run_;
    std::vector<Artifact> listed_;
    // By a file's name in lower case: its recipe and its digest.
    std::map<std::string, std::pair<std::string, std::string>> makers_;
};

}  // namespace

LocalFile PassedRelease::file_of(const Artifact& artifact) const {
    LocalFile file{.name = artifact.file,
                   .path = project->folder / artifact.file,
                   .size = artifact.size,
                   .sha256 = artifact.sha256,
                   .format = artifact.format};
    for (const std::string& cell : artifact.cells) {
        if (spec().platforms.contains(cell)) file.platforms.push_back(spec().platforms.at(cell));
    }
    return file;
}

std::optional<SigningKey> signing_key_of(const PublishSpec& spec) {
    return spec.signing_key.empty() ? std::nullopt : std::optional{find_signing_key(spec.signing_key)};
}

ReleaseFiles outgoing_files(const std::vector<const PassedRelease*>& releases, const fs::path& scratch, bool dry_run) {
    FolderContent content{scratch, dry_run};
    const PassedRelease& owner = *releases.back();
    std::vector<const PassedRelease*> together;
    for (const PassedRelease* release : releases) {
        if (release->spec().is_shared && !owner.project->is_stack) {
            content.add({release}, release->spec().name + "-");
        } else {
            together.push_back(release);
        }
    }
    if (!together.empty()) content.add(together, together.back()->spec().is_shared ? owner.spec().name + "-" : "");
    return {.build = owner.spec().version,
            .files = content.files,
            .name = owner.spec().name,
            .key = owner.key,
            .kept = owner.kept};
}

void complete_output_folder(const PassedRelease& release) {
    const PublishSpec& spec = release.spec();
    const fs::path& folder = release.project->folder;
    write_evidence(release.evidence, folder, release.key, release.manifest);
    for (const fs::path& file : spec.extra_files) {
        if (fs::exists(folder / file.filename()) && fs::equivalent(file, folder / file.filename())) continue;
        PendingFile copy{folder / file.filename()};
        copy.copy_from(file);
        copy.commit();
    }
    if (spec.install_script && !release.manifest.artifacts.empty())
        write_signed(folder / install_script_name, install_script_text(spec, artifact_files(release)), release.key,
                     release.manifest);
}

void describe_build(const PublishSpec& spec, const fs::path& folder) {
    const std::optional<Manifest> manifest = read_manifest(folder);
    const fs::path list = folder / checksums_name;
    if (!manifest || !fs::exists(list)) return;
    const std::optional<SigningKey> key = signing_key_of(spec);
    if (key) write_signed(list, read_file(list), key, *manifest);
    write_evidence(evidence_of(spec, *manifest), folder, key, *manifest);
}

}  // namespace slipway
