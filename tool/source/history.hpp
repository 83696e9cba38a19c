#pragma once

#include <cstdint>

#include "remote/git.hpp"
#include "support/hashing/fingerprint.hpp"

namespace slipway {

// All that a tree's own .git shows: one commit, its ancestors and their tags. No remotes, hooks or other branches.
struct History {
    std::string commit;
    std::int64_t time = 0;
    // Ids by full ref name.
    Variables tags;
    // Where the history of a shallow clone ends.
    std::string shallow;
    SLIPWAY_FIELDS(commit, time, tags, shallow)

    // Adds the commit to a source's `files`, and the rest to its `observed`. `folder` is empty for the top.
    void describe(const std::string& folder, Variables& files, Variables& observed) const;
};

History read_history(const Git& repository, const std::string& commit);

// Makes `tree` a repository that stands alone, with HEAD detached at the commit. Checks nothing out.
void write_history(const History& history, const Git& repository, const fs::path& tree);

// The last step of making a tree. Patches and uncommitted changes stay uncommitted, so HEAD never depends on them,
// but the files they add are entered, for build systems that package what `git ls-files` shows.
// Files for which `is_left_out` holds do not show as deleted. The index has the same bytes on every machine.
void index_working_tree(const fs::path& tree, const std::function<bool(const std::string&)>& is_left_out);

}  // namespace slipway
