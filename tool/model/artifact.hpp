#pragma once

#include <cstdint>
#include <string>

#include "model/format.hpp"
#include "model/records/contents.hpp"
#include "model/records/step_record.hpp"
#include "support/text.hpp"

namespace slipway {

enum class Verified : std::uint8_t { not_run, passed, failed };

std::string to_text(Verified verified);
// Throws UsageError.
Verified parse_verified(std::string_view text);

struct Verdict {
    Verified result = Verified::not_run;
    std::string reason;
    // The run of the test that gave this result. For the gate, a plan holds the record that it expects.
    RecordPtr record;
};

// Where the project's own CPack names the files, a plan has one pattern for all those of a format, such as
// "*.deb of debian-12". So it has for a wheel whose tags are found by the build.
inline bool is_file_pattern(std::string_view file) { return contains(file, "*"); }

// The files that such a pattern turned out to stand for.
struct FileGroup {
    std::string pattern;
    // The main package first.
    Strings files;
    // Where the project installs.
    std::string prefix;
};

// The file that an artifact was promoted from.
struct Origin {
    std::string file;
    std::string sha256;
    // Of its release, and as it declares its own.
    std::string version;
    std::string package_version;
    // The hash of the names, modes and contents of the files that both install.
    std::string payload;
};

// One file of a release. A plan knows its name, format and cells; a build adds the rest.
struct Artifact {
    std::string file;
    Format format{};
    Strings cells;
    std::uint64_t size = 0;
    std::string sha256;
    Verified verified = Verified::not_run;
    // Why it failed or was not run.
    std::string reason;
    // What its clean image was given beyond what the artifact declares.
    Strings system_requires;
    Strings gpu_targets;
    // The hash of what the recipe said about making it.
    std::string settings;
    // By the hash of what each install test does. A plan lists those that the artifact must pass.
    std::map<std::string, Verdict> tests;
    // The chain of steps that made it. Null in a manifest of format 1. For the gate, a plan holds the one it expects.
    RecordPtr record;
    // In a plan: the keys of the checks that must pass on the build that it is made from.
    Strings checks;
    // Empty unless the project named the file.
    FileGroup group;
    // From its audit.
    Contents contents;
    std::optional<Origin> origin;
    // Whether a promotion took it over as it was, because its recipe's version stays.
    bool is_kept = false;
    // What the isolated build of a wheel or sdist had installed, each as "name==version".
    Strings build_requirements;

    // Its `file` in the plan.
    [[nodiscard]] const std::string& planned_name() const { return group.pattern.empty() ? file : group.pattern; }
    [[nodiscard]] bool is_source_tarball() const {
        return format == Format::sdist || (record && record->find(StepKind::tarball) != nullptr);
    }
    [[nodiscard]] bool is_from_promotion() const { return origin || is_kept; }
    // Sets `verified` and `reason` by the tests that `planned` lists, and forgets the others.
    void judge(const Artifact& planned);
};

// Whether GitHub stores the name unchanged.
bool is_portable_file_name(std::string_view name);
// A project may also use the signs of a version, which GitHub turns into dots.
bool is_plain_file_name(std::string_view name);

}  // namespace slipway
