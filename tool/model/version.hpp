#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/hashing/fingerprint.hpp"
#include "support/text.hpp"

namespace slipway {

// The version of a release. Any two sort the same way in pip, dpkg and rpm.
struct Version {
    std::vector<std::uint64_t> release;
    // "a", "b", "rc" or empty.
    std::string stage;
    std::uint64_t stage_number = 0;
    std::optional<std::uint64_t> post;
    std::optional<std::uint64_t> dev;
    // The 1 of "1!2.0".
    std::uint64_t epoch = 0;
    SLIPWAY_FIELDS(release, stage, stage_number, post, dev, epoch)

    // Takes the spellings of PEP 440, tags and semantic versions: "v1.4.0-rc1". Throws UsageError.
    static Version parse(std::string_view text);

    // "1.4.0rc1": for wheels, file names and the manifest.
    [[nodiscard]] std::string text() const;
    // "1.4.0~rc1": inside a deb or rpm, which has its epoch elsewhere. 1.4 is written 1.4.0.
    [[nodiscard]] std::string native() const;
    // The ways that a project may write it, the longest first.
    [[nodiscard]] Strings spellings() const;
    [[nodiscard]] bool is_prerelease() const { return !stage.empty() || dev.has_value(); }
    [[nodiscard]] Version without_epoch() const { return {release, stage, stage_number, post, dev}; }
    // As PEP 440 orders them, so 2.0 equals 2.0.0.
    bool operator<(const Version& other) const;
    [[nodiscard]] bool equals(const Version& other) const { return !(*this < other) && !(other < *this); }
};

// The text with each spelling of the version replaced, unless it is part of a longer number.
std::string with_version(std::string_view text, const Version& from, const std::string& to);
// Whether that would replace any.
bool has_version(std::string_view text, const Version& version);

// Compares dotted text such as ROCm and Python versions, numbers by value: 6.10 > 6.9, and 6.2 == 6.2.0.
// "none" and empty text are lowest. A free-threaded Python comes after its version: 3.14 < 3.14t < 3.15.
std::weak_ordering compare_dotted(std::string_view a, std::string_view b);

}  // namespace slipway
