#include "remote/published_release.hpp"

#include "remote/release_json.hpp"
#include "remote/tokens.hpp"
#include "support/hashing/hash.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

HttpResponse read_from_github(HttpRequest request) {
    request.headers.emplace("Accept", "application/vnd.github+json");
    if (!github_token().empty()) request.headers["Authorization"] = "Bearer " + github_token();
    HttpResponse response = http_send(request);
    if (response.ok()) return response;
    throw_http_error("read " + request.url, response, parse_complaint(response.body),
                     "check 'packages.upgrade-from'; a private repository needs GITHUB_TOKEN");
}

void for_each_page(std::string url, const std::function<bool(const std::string&)>& wants_more) {
    while (!url.empty()) {
        HttpResponse page;
        with_retries([](const std::string&) {}, [&] { page = read_from_github({.url = url}); });
        url = wants_more(page.body) ? next_page_url(page) : "";
    }
}

}  // namespace

std::vector<Asset> published_assets(const std::string& repository, const std::string& tag,
                                    const std::string& except_tag) {
    const std::string releases = fmt::format("{}/repos/{}/releases", github_api_url(), url_encode(repository, "/"));
    std::optional<Release> chosen;
    // GitHub lists the newest first.
    for_each_page(releases + "?per_page=100", [&](const std::string& page) {
        for (const Release& release : parse_releases(page)) {
            const bool is_wanted = tag.empty() ? !release.prerelease && release.tag != except_tag : release.tag == tag;
            if (!chosen && !release.draft && is_wanted) chosen = release;
        }
        return !chosen;
    });
    if (!chosen && !tag.empty()) {
        throw Error{fmt::format("{} has no published release {}", repository, tag),
                    "correct 'packages.upgrade-from.tag'"};
    }
    std::vector<Asset> assets;
    if (!chosen) return assets;
    for_each_page(fmt::format("{}/{}/assets?per_page=100", releases, chosen->id), [&](const std::string& page) {
        append(assets, parse_assets(page, ""));
        return true;
    });
    return assets;
}

void download_asset(const Asset& asset, const fs::path& destination) {
    with_retries([](const std::string&) {},
                 [&] {
                     PendingFile file{destination};
                     Hash hash;
                     std::uint64_t size = 0;
                     read_from_github({.url = asset.content_url,
                                       .headers = {{"Accept", "application/octet-stream"}},
                                       .receive = [&](std::string_view bytes) {
                                           file.write(bytes);
                                           hash.update(bytes);
                                           size += bytes.size();
                                       }});
                     if (size != asset.size || (!asset.sha256.empty() && hash.hex() != asset.sha256)) {
                         throw TransientError{fmt::format("the download of {} is truncated or damaged", asset.name)};
                     }
                     file.commit();
                 });
}

}  // namespace slipway
