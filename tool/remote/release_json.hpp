#pragma once

#include "remote/release_api.hpp"

// The JSON of the releases API. The readers throw an Error if a reply is not what it should be.
namespace slipway {

Release parse_release(const std::string& text);
std::vector<Release> parse_releases(const std::string& text);
Asset parse_asset(const std::string& text, const std::string& gitea_server);
std::vector<Asset> parse_assets(const std::string& text, const std::string& gitea_server);
std::string parse_generated_notes(const std::string& text);
// Whether a repository's description says that the caller cannot push.
bool denies_push(const std::string& text);
// The message and details of an error reply; empty if it is not JSON.
std::string parse_complaint(const std::string& text);

std::string release_request(const Release& release);
std::string change_request(const std::string& tag, const ReleaseChange& change);
// An object of the fields that are not empty.
std::string text_request(const Variables& fields);

}  // namespace slipway
