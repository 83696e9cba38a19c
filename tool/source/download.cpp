#include "source/download.hpp"

#include "remote/downloaded_file.hpp"
#include "remote/object_store.hpp"
#include "remote/retry.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

// Returns the SHA-256.
std::string download_once(const std::string& url, const fs::path& destination, Seconds timeout) {
    DownloadedFile file{destination};
    HttpRequest request = is_bucket_url(url) ? bucket_request(url) : HttpRequest{.url = url};
    request.receive = file.receiver();
    request.timeout = timeout;
    const HttpResponse response = http_send(request);
    if (!response.ok()) {
        throw_http_error("download " + public_url(url), response, "",
                         is_bucket_url(url)
                             ? "check the URL, the region in AWS_REGION, and the access key for a private bucket"
                             : "check the URL in the recipe");
    }
    file.commit();
    return file.sha256();
}

}  // namespace

void require_checksum(const std::string& name, const std::string& actual, const std::string& expected) {
    if (actual == lower(expected)) return;
    throw Error{fmt::format("{} has the SHA-256 {}, but the recipe expects {}", name, actual, expected),
                "if you trust the new content, update `sha256`"};
}

fs::path download(const std::string& url, const std::string& sha256, const SourceOptions& options, Log& log) {
    const fs::path folder = options.store / "downloads";
    std::optional<FileLock> lock;
    if (!sha256.empty()) {
        if (sha256.size() != 64 || !made_of(sha256, "")) {
            throw UsageError{fmt::format("'{}' is not a SHA-256", printable(sha256)), "give 64 hexadecimal digits"};
        }
        lock.emplace(folder / (lower(sha256) + ".lock"));
        // Hashed again, since a damaged copy would otherwise be trusted for good.
        if (const fs::path stored = folder / lower(sha256);
            fs::exists(stored) && sha256_of_file(stored) == lower(sha256)) {
            mark_used(stored);
            return stored;
        }
    }
    log.line("downloading " + public_url(url));
    const TempDir work{options.scratch};
    std::string actual;
    with_retries([&](const std::string& line) { log.line(line); },
                 [&] { actual = download_once(url, work / "file", options.timeout); });
    if (!sha256.empty()) require_checksum(public_url(url), actual, sha256);
    fs::create_directories(folder);
    fs::rename(work / "file", folder / actual);
    return folder / actual;
}

}  // namespace slipway
