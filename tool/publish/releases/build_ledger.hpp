#pragma once

#include "support/text.hpp"

namespace slipway {

// Which files of a rolling release Slipway put there, build by build. It lives in a comment in the release's notes:
//   <!-- slipway builds, oldest first
//   1.4.0.dev20261224 saxpy-1.4.0.dev20261224.sh SHA256SUMS
//   ?1.4.0.dev20261225 saxpy-1.4.0.dev20261225.sh
//   -->
// A question mark is for a build whose uploads have not finished.
class BuildLedger {
public:
    explicit BuildLedger(const std::string& notes);

    // `notes` with this ledger in place of the one it may have.
    [[nodiscard]] std::string written_into(const std::string& notes) const;
    // Whether a build other than `except` has the file.
    [[nodiscard]] bool owns(const std::string& file, const std::string& except = {}) const;

    void record(const std::string& build, const Strings& files);
    void complete(const std::string& build);
    // The last one that was completed, or empty.
    [[nodiscard]] std::string newest() const;
    // Forgets what came before the last `count` complete builds, though never `current`. Returns the files that only
    // the forgotten had.
    Strings keep_last(std::size_t count, const std::string& current);

private:
    struct Build {
        std::string name;
        Strings files;
        bool complete = false;
    };
    std::vector<Build> builds_;
};

}  // namespace slipway
