#include "source/download.hpp"

#include "remote/retry.hpp"
#include "support/url.hpp"

namespace slipway {
namespace {

// Returns the SHA-256.
std::string download_once(const std::string& url, const fs::path& destination, Seconds timeout) {
    PendingFile file{destination};
    Hash hash;
    const auto keep = [&](std::string_view bytes) {
        file.write(bytes);
        hash.update(bytes);
    };
    const HttpResponse response = http_send({.url = url, .receive = keep, .timeout = timeout});
    if (!response.ok()) throw_http_error("download " + public_url(url), response, "", "check the URL in the recipe");
    file.commit();
    return hash.hex();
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
        if (fs::exists(folder / lower(sha256))) return folder / lower(sha256);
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
