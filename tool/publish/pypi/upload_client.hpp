#pragma once

#include "support/process.hpp"

namespace slipway {

// twine or uv, whichever is on PATH, with the credentials of the environment.
class UploadClient {
public:
    // Throws if there is neither.
    UploadClient();

    // Throws unless there is a token, a password, or a workflow's identity for trusted publishing.
    void require_credentials() const;
    // "user:password" for an index that must be logged in to even to be read. Empty with trusted publishing.
    [[nodiscard]] std::string login() const { return password_.empty() ? "" : user_ + ":" + password_; }

    // Where it uploads unless it is told otherwise, which is PyPI. Asking it reaches no server.
    [[nodiscard]] std::string default_url() const;
    // What `twine check` has against the files. Empty if nothing.
    [[nodiscard]] std::string check(const std::vector<fs::path>& files) const;
    // Throws with the server's answer.
    void upload(const std::string& url, const fs::path& file) const;

private:
    std::optional<fs::path> twine_;
    std::optional<fs::path> uv_;
    std::string user_;
    std::string password_;
};

}  // namespace slipway
