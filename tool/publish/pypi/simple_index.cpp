#include "publish/pypi/simple_index.hpp"

#include "model/specs/package_spec.hpp"
#include "support/hashing/hash.hpp"
#include "support/web/markup.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

// PyPI takes uploads at upload.HOST/legacy/, pypiserver at its top, and devpi at the address of an index.
Strings pages_beside(const std::string& upload_url) {
    const std::string url = without_final_slashes(upload_url);
    if (url.ends_with("/legacy")) return {replace_all(url.substr(0, url.rfind('/')), "://upload.", "://") + "/simple"};
    return {url + "/+simple", url + "/simple"};
}

std::string resolved_link(const std::string& page, const std::string& link) {
    if (contains(link, "://")) return link;
    if (link.starts_with("//")) return page.substr(0, page.find("//")) + link;
    const std::size_t path = page.find('/', page.find("://") + 3);
    return page.substr(0, path) + (fs::path{page.substr(path)}.parent_path() / link).lexically_normal().string();
}

}  // namespace

SimpleIndex::SimpleIndex(const std::string& url, std::string upload_url, std::string login, Notify notify)
    : urls_{url.empty() ? pages_beside(upload_url) : Strings{url}},
      upload_url_{std::move(upload_url)},
      login_{std::move(login)},
      notify_{std::move(notify)} {}

HttpResponse SimpleIndex::get(HttpRequest request) const {
    const std::string url = request.url;
    request.headers = {{"Accept", "text/html"}, {"Cache-Control", "no-cache"}};
    HttpResponse response;
    with_retries(notify_, [&] {
        response = http_send(request);
        if ((response.status == 401 || response.status == 403) && !login_.empty() && request.url == url &&
            url_origin(url) == url_origin(upload_url_)) {
            const std::size_t colon = login_.find(':');
            request.url.insert(url.find("://") + 3, fmt::format("{}:{}@", url_encode(login_.substr(0, colon)),
                                                                url_encode(login_.substr(colon + 1))));
            response = http_send(request);
        }
        if (response.status == 0 || (response.status >= 400 && response.status != 404))
            throw_http_error("read " + public_url(url), response, "",
                             "check 'url' and 'index-url' of 'publish.pypi', and the credentials");
    });
    return response;
}

void SimpleIndex::require_answer() const { std::ignore = files_of("pip"); }

std::map<std::string, SimpleIndex::File> SimpleIndex::files_of(const std::string& project) const {
    constexpr int most_redirects = 5;
    std::map<std::string, File> files;
    for (const std::string& top : urls_) {
        std::string page = fmt::format("{}/{}/", top, pip_name(project));
        HttpResponse response;
        // What a server lacks it may send to PyPI, whose files are not its own.
        for (int hop = 0; hop <= most_redirects && url_origin(page) == url_origin(top); ++hop) {
            response = get({.url = page, .timeout = Seconds{300}, .follows_redirects = false});
            if (response.ok() || response.header("location").empty()) break;
            page = resolved_link(page, response.header("location"));
        }
        if (!response.ok()) continue;
        for (const std::string& link : all_between(response.body, "<a ", "</a>")) {
            const Strings parts = split(replace_all(first_between(link, "href=\"", "\""), "&amp;", "&"), '#');
            const std::string url = resolved_link(page, parts.front());
            // devpi also lists the files of the indexes that this one inherits from.
            if (top.ends_with("/+simple") && !url.starts_with(top.substr(0, top.rfind('/') + 1))) continue;
            files[url_decode(public_url(url).substr(public_url(url).rfind('/') + 1))] = {
                url, parts.back().starts_with("sha256=") ? parts.back().substr(7) : ""};
        }
        if (!files.empty()) break;
    }
    return files;
}

std::string SimpleIndex::digest_of(const File& file) const {
    if (!file.sha256.empty()) return lower(file.sha256);
    const HttpResponse response = get({.url = file.url});
    if (!response.ok()) throw_http_error("download " + public_url(file.url), response, "", "repair the index");
    return sha256_of(response.body);
}

}  // namespace slipway
