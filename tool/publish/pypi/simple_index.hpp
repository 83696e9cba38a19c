#pragma once

#include "remote/retry.hpp"

namespace slipway {

// The pages on which an index lists its files (PEP 503).
class SimpleIndex {
public:
    // With no `url`, they are looked for beside `upload_url`. `login` is "user:password" or empty. It is sent only when
    // a page asks for one, and only to the server that takes the uploads.
    SimpleIndex(const std::string& url, std::string upload_url, std::string login, Notify notify);

    struct File {
        std::string url;
        // Empty if the page gives none.
        std::string sha256;
    };
    // By their names. None if the index does not know the project.
    [[nodiscard]] std::map<std::string, File> files_of(const std::string& project) const;
    // Downloads the file if the page gave no digest.
    [[nodiscard]] std::string digest_of(const File& file) const;
    // Throws if the server does not answer.
    void require_answer() const;

private:
    [[nodiscard]] HttpResponse get(HttpRequest request) const;

    // Where they may be.
    Strings urls_;
    std::string upload_url_;
    std::string login_;
    Notify notify_;
};

}  // namespace slipway
