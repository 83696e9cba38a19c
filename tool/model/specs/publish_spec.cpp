#include "model/specs/publish_spec.hpp"

namespace slipway {

bool is_bucket_url(std::string_view location) { return location.starts_with("s3://") || location.starts_with("gs://"); }

bool is_repository_name(std::string_view text) {
    const Strings parts = split(text, '/');
    return parts.size() == 2 && std::ranges::all_of(parts, [](const std::string& part) {
               return !part.empty() && part != "." && part != ".." && made_of(part, "._-");
           });
}

bool is_ref_name(std::string_view text) {
    const auto bad_part = [](const std::string& part) {
        return part.empty() || part.starts_with('.') || part.ends_with(".lock");
    };
    const auto bad_character = [](unsigned char c) { return c <= ' ' || c == 0x7F; };
    return std::ranges::none_of(split(text, '/'), bad_part) && std::ranges::none_of(text, bad_character) &&
           text.find_first_of("~^:?*[\\") == std::string_view::npos && !contains(text, "..") && !contains(text, "@{") &&
           !text.starts_with('-') && !text.ends_with('.');
}

}  // namespace slipway
