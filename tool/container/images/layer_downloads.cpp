#include "container/images/layer_downloads.hpp"

#include "remote/downloaded_file.hpp"
#include "remote/retry.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

// Returns the SHA-256.
std::string download_with_retries(const std::string& what, const std::string& url, const fs::path& destination,
                                  Seconds timeout, Log& log) {
    const std::string hint =
        "check the address; if that server is out of reach, name a mirror in 'environment.mirror' or "
        "SLIPWAY_ROCM_MIRROR";
    std::string sha256;
    const auto attempt = [&] {
        DownloadedFile file{destination};
        const HttpResponse reply = http_send({.url = url, .receive = file.receiver(), .timeout = timeout});
        if (!reply.ok()) throw_http_error(fmt::format("download {} from {}", what, public_url(url)), reply, "", hint);
        file.commit();
        sha256 = file.sha256();
    };
    fs::create_directories(destination.parent_path());
    try {
        with_retries([&](const std::string& line) { log.line(line); }, attempt);
    } catch (const TransientError& error) {
        throw Error{error.what(), hint};
    }
    return sha256;
}

}  // namespace

void download_for_layer(const Layer& layer, const fs::path& folder, Seconds timeout, Log& log) {
    for (const PackageRepository& repository : layer.repositories) {
        const fs::path key = folder / "keys" / repository.name;
        if (repository.key.starts_with('/')) {
            write_file(key, read_file(repository.key));
        } else if (!repository.key.empty()) {
            download_with_retries(fmt::format("the key of the repository '{}'", repository.name), repository.key, key,
                                  Seconds{120}, log);
        }
        if (repository.type != RepositoryType::file) continue;
        log.line("downloading " + public_url(repository.url));
        const std::string actual = download_with_retries(fmt::format("the file '{}'", repository.name), repository.url,
                                                         folder / "files" / repository.name, timeout, log);
        if (repository.sha256.empty() || actual == repository.sha256) continue;
        throw Error{fmt::format("{} has the SHA-256 {}, but {} is expected", public_url(repository.url), actual,
                                repository.sha256),
                    "if you trust the new content, update 'sha256'"};
    }
}

}  // namespace slipway
