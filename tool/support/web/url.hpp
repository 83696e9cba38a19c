#pragma once

#include <string>
#include <string_view>

namespace slipway {

// Percent-encodes all but unreserved characters and those in `kept`.
std::string url_encode(std::string_view text, std::string_view kept = "");
std::string url_decode(std::string_view text);

// "https://host:8443" in lower case, without credentials. Empty if the text has no "://".
std::string url_origin(std::string_view url);
// The "user:password" before the host, still encoded.
std::string url_credentials(std::string_view url);
// For messages and records: no credentials, and no query, which may hold a signature.
std::string public_url(std::string_view url);
std::string without_final_slashes(std::string_view url);

}  // namespace slipway
