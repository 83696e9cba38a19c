#pragma once

#include <cstdint>
#include <string>

#include "support/process.hpp"

namespace slipway {

enum class GitSettings : std::uint8_t {
    // For making trees: nothing of the user's or the machine's configuration applies.
    none,
    // For reading the user's checkout and reaching remotes: ignore rules, credentials, proxies.
    users
};

// Runs git in one folder, whoever owns it. It never prompts and runs no hooks.
struct Git {
    fs::path folder;
    GitSettings settings = GitSettings::none;
    Seconds timeout = std::chrono::hours{1};
    // "key=value"
    Strings config;
    Variables env;

    [[nodiscard]] Command command(const Strings& arguments, std::string input = {}) const;
    [[nodiscard]] ProcessResult attempt(const Strings& arguments, std::string input = {}) const;
    // These throw an Error with what git said.
    void run(const Strings& arguments, std::string input = {}) const;
    [[nodiscard]] std::string output(const Strings& arguments, std::string input = {}) const;
    // For commands given -z.
    [[nodiscard]] Strings entries(const Strings& arguments) const;

    // The commit that `revision` names, or empty.
    [[nodiscard]] std::string commit_of(const std::string& revision) const;
    // Creates `folder` as a repository for ids as long as `sample_id`.
    void init(bool bare, std::string_view sample_id) const;
};

// A repository to fetch from or push to. A password in the URL, or GitHub's token for a URL on GitHub, reaches git
// through the environment only.
class GitRemote {
public:
    explicit GitRemote(const std::string& url);

    // Without the password.
    [[nodiscard]] const std::string& url() const { return url_; }
    [[nodiscard]] bool is_local() const;
    // The same git, with the user's settings and this login.
    [[nodiscard]] Git logged_in(Git git) const;
    // Runs `git VERB OPTIONS URL REFS`, where the verb is ls-remote, fetch or push.
    [[nodiscard]] ProcessResult attempt(const Git& git, const std::string& verb, const Strings& options,
                                        const Strings& refs) const;
    // Ids by ref name. Throws if the remote cannot be read.
    [[nodiscard]] Variables list_refs(const Git& git) const;
    [[noreturn]] void fail(const std::string& action, const ProcessResult& result) const;

private:
    std::string url_;
    std::string user_;
    std::string password_;
};

// The root of the checkout that holds `folder`; empty outside git.
fs::path checkout_root(const fs::path& folder);

}  // namespace slipway
