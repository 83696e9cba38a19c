#include "publish/outgoing.hpp"

#include <fmt/format.h>

#include "publish/install_script.hpp"
#include "support/error.hpp"

namespace slipway {

namespace {

// An `earlier` one that still holds is kept, because some kinds of key never sign the same way twice.
std::string signature_for(const SigningKey& key, const std::string& text, const fs::path& earlier,
                          const Manifest& manifest) {
    if (fs::exists(earlier) && is_signed_by(key, text, read_file(earlier))) return read_file(earlier);
    std::int64_t epoch = 0;
    for (const CellRecord& cell : manifest.cells) epoch = std::max(epoch, cell.source.epoch);
    return openpgp_sign(key, text, SignatureForm::armored, epoch);
}

// Collects the files of one folder or release.
class FolderContent {
public:
    FolderContent(fs::path scratch, bool dry_run) : scratch_{std::move(scratch)}, dry_run_{dry_run} {}

    std::vector<LocalFile> files;

    // Releases that have one SHA256SUMS. The last one's files keep their plain names, after `start`.
    void add(const std::vector<const PassedRelease*>& releases, const std::string& start) {
        const PassedRelease& owner = *releases.back();
        std::vector<Artifact> listed;
        for (const PassedRelease* release : releases) {
            std::vector<LocalFile> own;
            for (const Artifact& artifact : release->manifest.artifacts) own.push_back(release->file_of(artifact));
            for (const LocalFile& file : own) add_file(file, *release);
            append(listed, release->manifest.artifacts);
            if (own.empty() || !release->spec().install_script) continue;
            const std::string text = install_script_text(release->spec(), own);
            add_signed((release == &owner ? start : release->spec().name + "-") + install_script_name, text, *release);
            if (dry_run_) continue;
            write_file(release->project->folder / install_script_name, text);
            if (release->key)
                fs::copy_file(files.back().path, release->project->folder / (install_script_name + std::string{".asc"}),
                              fs::copy_options::overwrite_existing);
        }
        // The folder's own list may name more files than were planned.
        if (!listed.empty()) add_signed(start + std::string{checksums_name}, checksums_text(listed), owner);
    }

private:
    void add_file(const LocalFile& file, const PassedRelease& release) {
        const auto [first, is_new] = makers_.emplace(lower(file.name), release.spec().name);
        if (!is_new) {
            throw Error{fmt::format("{} and {} would both publish a file named {} in one place", first->second,
                                    release.spec().name, file.name),
                        "rename one, or give each recipe a folder or a release of its own"};
        }
        files.push_back(file);
    }

    void add_signed(const std::string& name, const std::string& text, const PassedRelease& signer) {
        add_file(index_file(scratch_, name, text), signer);
        if (signer.key) add_file(index_file(scratch_, name + ".asc", signature(name, text, signer)), signer);
    }

    // What differs from the output folder's own file of that name has its signature among the logs.
    [[nodiscard]] std::string signature(const std::string& name, const std::string& text,
                                        const PassedRelease& signer) const {
        const fs::path& folder = signer.project->folder;
        const bool is_own = fs::is_regular_file(folder / name) && read_file(folder / name) == text &&
                            fs::exists(folder / (name + ".asc"));
        const fs::path kept = folder / "logs/signatures" / (sha256_of(text) + ".asc");
        const fs::path earlier = is_own && !fs::exists(kept) ? folder / (name + ".asc") : kept;
        std::string result = signature_for(signer.key.value(), text, earlier, signer.manifest);
        if (!dry_run_ && !signer.key->is_rsa) write_file(kept, result);
        return result;
    }

    fs::path scratch_;
    bool dry_run_;
    // By a file's name in lower case: its recipe.
    Variables makers_;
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

void sign_checksums(const PublishSpec& spec, const fs::path& folder) {
    const fs::path list = folder / checksums_name;
    const fs::path signature = list.string() + ".asc";
    const std::optional<Manifest> manifest = read_manifest(folder);
    if (const auto key = signing_key_of(spec); key && manifest && fs::exists(list)) {
        write_file(signature, signature_for(*key, read_file(list), signature, *manifest));
    }
}

}  // namespace slipway
