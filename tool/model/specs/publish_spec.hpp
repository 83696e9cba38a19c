#pragma once

#include <string>
#include <vector>

#include "model/artifact.hpp"
#include "model/specs/check_spec.hpp"
#include "model/specs/evidence_spec.hpp"
#include "support/hashing/fingerprint.hpp"
#include "support/text.hpp"

namespace slipway {

struct ReleaseTarget {
    // The address of a Gitea or Forgejo server. Empty means GitHub.
    std::string server;
    // OWNER/NAME
    std::string repository;
    std::string tag;
    // Where the tag goes if it does not exist yet. Empty means the default branch.
    std::string commit;
    bool draft = true;
    bool prerelease = false;
    // The release's text, or "generate".
    std::string notes;
    // Above 0, the release is a rolling one that holds this many builds.
    std::size_t keep = 0;
    // Where the tag is, if it is known to exist already.
    std::string tagged_commit;
};

// A folder or a bucket.
struct StoreTarget {
    // An absolute path, or "s3://BUCKET/PREFIX" or "gs://BUCKET/PREFIX".
    std::string location;
    // For a bucket. Empty means the environment's, else the provider's.
    std::string endpoint;
    std::string region;
};

// An apt repository (deb), an rpm repository (rpm) or a pip index (wheel).
struct RepositoryTarget {
    Format format{};
    StoreTarget store;
    // How many nightlies of each package stay. With 0, nothing is ever removed.
    std::size_t keep = 0;
    // For a new apt repository. Empty means the recipe's name.
    std::string origin;
};

// PyPI, or another index that takes uploads as it does.
struct PypiTarget {
    // Where files are sent. Empty means the upload client's default.
    std::string url;
    // Where they are listed. Empty means that it follows from `url`.
    std::string index_url;
    // Patterns of the names of the wheels and sdists that go there. Empty means all.
    Strings files;
    // Whether what PyPI would refuse is refused.
    bool is_strict = true;

    [[nodiscard]] bool takes(const std::string& file, std::optional<Format> format) const;
};

// What PyPI has against a wheel of that name, and the fix. Nothing for a good one, or for an sdist.
std::optional<std::pair<std::string, std::string>> pypi_objection_to_name(const std::string& file);

struct BranchTarget {
    // A URL, a path or OWNER/NAME. Empty means the `origin` of the recipe's checkout.
    std::string repository;
    std::string name;
    // A check that keeps files; else a pattern for one artifact, which is unpacked; else a folder.
    std::string from;
    // The part of `from` to take, and the folder of the branch that it replaces. Empty means all.
    std::string folder;
    std::string into;
    fs::path recipe_folder;
};

struct InstallScript {
    // Where the script downloads from. Empty means the first target that has an address.
    std::string url;
};

// What a cell's artifacts are for.
struct Platform {
    std::string distro;
    std::string rocm = "none";
    std::string arch;
    std::string prefix;
};

// The step that signs the rpms among audited packages.
struct Signing {
    std::string key;
    SLIPWAY_FIELDS(key)
};

// A step of checks that must have passed before anything is published.
struct RequiredChecks {
    // One of those that run it.
    std::string cell;
    // What its record must say about the recipe and the source.
    RecordPtr expected;
    // In a stack, the `verify` entries of a cell with no artifact count as one.
    bool is_install_test = false;
};

// With no targets, the output folder is the release.
struct PublishSpec {
    // What the manifest must say, with the version as `Version::text` gives it.
    std::string name;
    std::string version;
    // Patterns of file names that may go up as `not-run`.
    Strings allow_unverified;
    std::vector<ReleaseTarget> releases;
    std::vector<StoreTarget> stores;
    std::vector<RepositoryTarget> repositories;
    std::vector<BranchTarget> branches;
    std::optional<InstallScript> install_script;
    // As gpg knows it. Empty means that nothing is signed.
    std::string signing_key;
    // By cell id.
    std::map<std::string, Platform> platforms;
    // What must be among the manifest's `passed_checks`, by key.
    std::map<std::string, RequiredChecks> checks;
    // The folders of all kept files.
    Strings kept;
    // By such a folder.
    std::map<std::string, BenchmarkGate> benchmarks;
    // Whether other recipes publish to its folders and releases in runs of their own. Its SHA256SUMS and the like then
    // have its name in front.
    bool is_shared = false;
    AttestSpec attest;
    // The recipe's, for an SBOM.
    std::string license;
    std::vector<fs::path> extra_files;
    std::vector<PypiTarget> indexes;

    [[nodiscard]] std::size_t target_count() const {
        return releases.size() + stores.size() + repositories.size() + branches.size() + indexes.size();
    }
    [[nodiscard]] bool has_targets() const { return target_count() > 0; }
};

// For a promoted release, on which no checks run. Returns a warning for each branch that would take their files.
Strings drop_checks(PublishSpec& spec);

// The same text for two spellings of one folder or bucket.
std::string place_of(const StoreTarget& target);

bool is_bucket_url(std::string_view location);
// OWNER/NAME
bool is_repository_name(std::string_view text);
// Whether git takes the text as the name of a tag or branch.
bool is_ref_name(std::string_view text);

}  // namespace slipway
