#include "model/specs/publish_spec.hpp"

#include <fmt/format.h>

#include "support/web/url.hpp"

namespace slipway {

Strings drop_checks(PublishSpec& spec) {
    Strings warnings;
    std::erase_if(spec.branches, [&](const BranchTarget& branch) {
        const auto is_its = [&](const std::string& name) {
            return name == branch.from || name.starts_with(branch.from + "/");
        };
        if (std::ranges::none_of(spec.kept, is_its)) return false;
        warnings.push_back(fmt::format(
            "the branch {} is left as it is: its files come from the check '{}', and a promotion runs no checks",
            branch.name, branch.from));
        return true;
    });
    std::erase_if(spec.checks, [](const auto& required) { return !required.second.is_install_test; });
    spec.kept.clear();
    spec.benchmarks.clear();
    return warnings;
}

bool PypiTarget::takes(const std::string& file, std::optional<Format> format) const {
    const auto matches = [&](const std::string& pattern) {
        return glob_match(pattern, file.substr(0, file.find(' ')));
    };
    return is_installed_by(format, InstalledBy::pip) && (files.empty() || std::ranges::any_of(files, matches));
}

std::optional<std::pair<std::string, std::string>> pypi_objection_to_name(const std::string& file) {
    const std::string name = file.substr(0, file.find(' '));
    const Strings parts = split(name, '-');
    if (!name.ends_with(".whl") || parts.size() < 5) return std::nullopt;
    const std::string other_index = "; for an index that takes it, set 'strict: false' in 'publish.pypi'";
    if (contains(parts[1], "+"))
        return {{fmt::format("{} has the local version +{}", name, split(parts[1], '+').back()),
                 "set 'packages.wheel.label' to ''" + other_index}};
    // Such wheels for 32-bit Arm are let in.
    if (parts.back().starts_with("linux_") && !parts.back().starts_with("linux_armv"))
        return {{fmt::format("{} has a plain linux tag", name), "set 'packages.wheel.platform: auto'" + other_index}};
    return std::nullopt;
}

std::string place_of(const StoreTarget& target) {
    return target.endpoint + " " + without_final_slashes(target.location);
}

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
