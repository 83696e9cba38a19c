#include "support/web/url.hpp"

#include <fmt/format.h>

#include <charconv>

#include "support/text.hpp"

namespace slipway {
namespace {

struct UrlParts {
    // With "://".
    std::string_view scheme;
    std::string_view credentials;
    std::string_view host;
    std::string_view rest;
};

UrlParts url_parts(std::string_view url) {
    const std::size_t mark = url.find("://");
    if (mark == std::string_view::npos) return {.rest = url};
    UrlParts parts{.scheme = url.substr(0, mark + 3)};
    url.remove_prefix(mark + 3);
    parts.host = url.substr(0, url.find_first_of("/?#"));
    parts.rest = url.substr(parts.host.size());
    if (const std::size_t at = parts.host.rfind('@'); at != std::string_view::npos) {
        parts.credentials = parts.host.substr(0, at);
        parts.host.remove_prefix(at + 1);
    }
    return parts;
}

}  // namespace

std::string url_encode(std::string_view text, std::string_view kept) {
    const std::string plain = "-._~" + std::string{kept};
    std::string encoded;
    for (const char c : text) {
        encoded += made_of({&c, 1}, plain) ? std::string{c} : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return encoded;
}

std::string url_decode(std::string_view text) {
    std::string decoded;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = 0;
        const char* digits = text.data() + i + 1;
        const bool escape =
            text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        decoded += escape ? static_cast<char>(byte) : text[i];
        if (escape) i += 2;
    }
    return decoded;
}

std::string url_origin(std::string_view url) {
    const UrlParts parts = url_parts(url);
    return lower(fmt::format("{}{}", parts.scheme, parts.host));
}

std::string url_credentials(std::string_view url) { return std::string{url_parts(url).credentials}; }

std::string public_url(std::string_view url) {
    const UrlParts parts = url_parts(url);
    if (parts.scheme.empty()) return std::string{url};
    return fmt::format("{}{}{}", parts.scheme, parts.host, parts.rest.substr(0, parts.rest.find('?')));
}

std::string without_final_slashes(std::string_view url) {
    while (url.ends_with('/')) url.remove_suffix(1);
    return std::string{url};
}

}  // namespace slipway
