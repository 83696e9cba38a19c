#pragma once

#include "remote/git.hpp"

namespace slipway {

// One branch of a remote repository, and a throwaway repository in which commits for it are made.
class GitBranch {
public:
    // `repository` is a URL, a path relative to `folder`, or OWNER/NAME. Empty means the `origin` of `folder`.
    GitBranch(const std::string& repository, const std::string& name, const fs::path& folder);

    [[nodiscard]] const GitRemote& remote() const { return remote_; }
    [[nodiscard]] const Git& git() const { return git_; }
    // What git prints, trimmed.
    [[nodiscard]] std::string ask(const Strings& arguments, std::string input = {}) const;

    // Changes nothing.
    void require_push_access() const;
    [[nodiscard]] bool is_default() const { return is_default_; }
    // Empty if the branch does not exist yet.
    std::string fetch_tip();
    // Nothing if the commit is empty or has no such file.
    [[nodiscard]] std::optional<std::string> read(const std::string& commit, const std::string& path) const;
    // The tree of the commit, which may be empty, with one file changed.
    [[nodiscard]] std::string tree_with(const std::string& commit, const std::string& path,
                                        const std::string& text) const;
    // Never forced: throws TransientError if someone else was quicker, and the caller starts again on their commit.
    void push(const std::string& parent, const std::string& tree, const std::string& message) const;

private:
    std::string name_;
    std::string ref_;
    GitRemote remote_;
    TempDir work_;
    Git git_{.folder = work_ / "git", .config = {"user.name=Slipway", "user.email=slipway@localhost"}};
    bool is_default_ = false;
};

}  // namespace slipway
