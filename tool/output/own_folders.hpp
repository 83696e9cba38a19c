#pragma once

#include "plan/plan.hpp"

namespace slipway {

// Where `repro` puts its two builds, below the output folder.
inline const Strings repro_folders{"repro-first", "repro"};
// Where the tasks of a Slurm job put their shards, below the output folder.
inline const fs::path shards_folder = "shards";

// What Slipway itself writes, and so is never an input: caches, the output folders of this release, its local
// publishing targets, and the files that stdout and stderr go to.
class OwnFolders {
public:
    OwnFolders() = default;
    // `cache` is empty for a command that needs none.
    OwnFolders(const Plan& plan, const fs::path& out, const fs::path& cache,
               const std::optional<StoreTarget>& shared_cache = {});

    // Those of this run, which need not exist yet.
    [[nodiscard]] const std::vector<fs::path>& paths() const { return paths_; }
    // Also true of those of other runs, such as downloaded shards, which it tells by what they hold.
    [[nodiscard]] bool includes(const fs::path& folder) const;
    // Whether one of `paths` is below the folder, so that the first run may have created it.
    [[nodiscard]] bool lie_below(const fs::path& folder) const;

private:
    std::set<std::string> releases_;
    std::vector<fs::path> paths_;
};

}  // namespace slipway
