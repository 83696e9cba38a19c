#pragma once

#include "source/patches/patch.hpp"
#include "support/process.hpp"

namespace slipway {

// A part of a patch that a build refuses.
struct Rejection {
    enum Kind : std::uint8_t {
        // Only its outer lines of context differ.
        fuzzy,
        // The source already has the change.
        upstream,
        conflict
    };

    Kind kind = conflict;
    std::string file;
    // From 1 within the file; 0 if it is about all of the file.
    int hunk = 0;
    // Names the file and the hunk, and says what is wrong.
    std::string message;
    // The part, as a patch of its own.
    std::string diff;
};

// Whether one of them needs a fix by hand.
bool has_conflict(const std::vector<Rejection>& rejections);

struct AppliedChange {
    // The files that were written, relative to the tree.
    Strings paths;
    // Whether a hunk matched at another line than it names.
    bool has_moved = false;
    std::vector<Rejection> rejections;
};

class PatchDoesNotApply : public Error {
public:
    using Error::Error;
};

// Applies one patch to a tree, with `git apply` and, for what only quilt accepts, with GNU patch.
class Patcher {
public:
    // `own_repository` says that Slipway made the tree's .git, whose line ending rules then apply.
    Patcher(const Patch& patch, fs::path tree, bool own_repository)
        : patch_{patch}, tree_{std::move(tree)}, own_repository_{own_repository} {}

    // All of the patch, for a build: a hunk may have moved, but every line of its context must match. Throws
    // PatchDoesNotApply, which names every rejection; the tree is of no use then.
    [[nodiscard]] std::vector<AppliedChange> apply() const;
    // As much of one of its changes as can be, with fuzz where that helps.
    [[nodiscard]] AppliedChange apply_what_fits(std::size_t index) const;

private:
    struct Way {
        int strip = 1;
        bool reverse = false;
    };

    [[nodiscard]] Way way(bool undo = false) const { return {patch_.spec.strip, patch_.spec.reverse != undo}; }
    [[nodiscard]] ProcessResult git_apply(const PatchChange& change, Way how, const Strings& more) const;
    [[nodiscard]] ProcessResult gnu_patch(const PatchChange& change, Way how, const Strings& more) const;
    [[nodiscard]] bool quilt_might_differ(const PatchChange& change, const ProcessResult& check) const;
    // Nothing, and no change to the tree, unless all of it applies.
    [[nodiscard]] std::optional<AppliedChange> apply_whole(const PatchChange& whole) const;
    [[nodiscard]] std::optional<AppliedChange> apply_any_reading(std::size_t index) const;
    void apply_hunks_that_fit(const FileDiff& diff, AppliedChange& applied) const;
    [[nodiscard]] std::string hint_before_trying(const PatchChange& change) const;

    const Patch& patch_;
    fs::path tree_;
    bool own_repository_;
};

}  // namespace slipway
