#include "remote/published_release.hpp"

#include "model/tags.hpp"
#include "remote/downloaded_file.hpp"
#include "remote/release_json.hpp"
#include "remote/tokens.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

// A reply for which `is_expected` holds is no error.
HttpResponse read_from_github(HttpRequest request, const std::function<bool(const HttpResponse&)>& is_expected = {}) {
    request.headers.emplace("Accept", "application/vnd.github+json");
    if (!github_token().empty()) request.headers["Authorization"] = "Bearer " + github_token();
    HttpResponse response = http_send(request);
    if (response.ok() || (is_expected && is_expected(response))) return response;
    throw_http_error("read " + request.url, response, parse_complaint(response.body),
                     "check 'packages.upgrade-from'; a private repository needs GITHUB_TOKEN");
}

void for_each_page(std::string url, const std::function<void(const std::string&)>& take) {
    while (!url.empty()) {
        HttpResponse page;
        with_retries({}, [&] { page = read_from_github({.url = url}, is_past_last_page); });
        if (!page.ok()) return;
        take(page.body);
        url = next_page_url(page);
    }
}

Release tagged_release(const std::string& releases, const std::string& repository, const std::string& tag) {
    HttpResponse response;
    with_retries({}, [&] {
        response = read_from_github({.url = releases + "/tags/" + url_encode(tag, "/")},
                                    [](const HttpResponse& reply) { return reply.status == 404; });
    });
    if (response.ok()) return parse_release(response.body);
    throw Error{fmt::format("{} has no published release {}", repository, tag),
                "correct 'packages.upgrade-from'; a private repository needs GITHUB_TOKEN"};
}

std::optional<Release> release_before(const std::string& releases, const std::string& current_tag) {
    std::optional<Release> latest;
    std::optional<Release> highest_below;
    // GitHub lists the newest first.
    for_each_page(releases + "?per_page=100", [&](const std::string& page) {
        for (const Release& release : parse_releases(page)) {
            if (release.draft || release.prerelease || release.tag == current_tag) continue;
            if (!latest) latest = release;
            if (std::is_lt(compare_tags(release.tag, current_tag)) &&
                (!highest_below || std::is_lt(compare_tags(highest_below->tag, release.tag))))
                highest_below = release;
        }
    });
    return highest_below ? highest_below : latest;
}

}  // namespace

std::vector<Asset> published_assets(const std::string& repository, const std::string& tag,
                                    const std::string& current_tag) {
    const std::string releases = fmt::format("{}/repos/{}/releases", github_api_url(), url_encode(repository, "/"));
    const std::optional<Release> chosen =
        tag.empty() ? release_before(releases, current_tag) : tagged_release(releases, repository, tag);
    std::vector<Asset> assets;
    if (!chosen) return assets;
    for_each_page(fmt::format("{}/{}/assets?per_page=100", releases, chosen->id),
                  [&](const std::string& page) { append(assets, parse_assets(page, "")); });
    return assets;
}

void download_asset(const Asset& asset, const fs::path& destination) {
    with_retries({}, [&] {
        DownloadedFile file{destination};
        read_from_github({.url = asset.content_url,
                          .headers = {{"Accept", "application/octet-stream"}},
                          .receive = file.receiver()});
        if (file.size() != asset.size || (!asset.sha256.empty() && file.sha256() != asset.sha256))
            throw TransientError{fmt::format("the download of {} is truncated or damaged", asset.name)};
        file.commit();
    });
}

}  // namespace slipway
