#include "evidence/addresses.hpp"

#include <fmt/format.h>

#include "model/stack/need.hpp"
#include "support/web/url.hpp"

namespace slipway {

std::string package_url(const std::string& type, const std::string& name, const std::string& version) {
    return fmt::format("pkg:{}/{}{}", type, url_encode(name), version.empty() ? "" : "@" + url_encode(version));
}

std::string image_package_url(const std::string& distro, const std::string& name, const std::string& version) {
    static const Variables types{{"debian", "deb/debian"},       {"ubuntu", "deb/ubuntu"}, {"rocky", "rpm/rocky"},
                                 {"almalinux", "rpm/almalinux"}, {"ubi", "rpm/redhat"},    {"opensuse", "rpm/opensuse"},
                                 {"fedora", "rpm/fedora"}};
    // A name with a slash is Python's or conda's.
    const Strings parts = split(distro, '-');
    if (contains(name, "/") || !types.contains(parts.front()) || parts.size() < 2)
        return package_url("generic", name.substr(name.rfind('/') + 1), version);
    return fmt::format("{}?distro={}", package_url(types.at(parts.front()), split(name, ':').front(), version),
                       url_encode(parts[0] + "-" + parts[1]));
}

std::string outside_address(const std::string& address) {
    if (address.empty() || address.starts_with('/') || address.starts_with("file:")) return {};
    // git@HOST:PATH is no URL.
    if (const std::size_t colon = address.find(':'); colon != std::string::npos && !contains(address, "://"))
        return fmt::format("ssh://{}/{}", address.substr(0, colon), address.substr(colon + 1));
    return replace_all(public_url(address), " ", "%20");
}

std::string name_in_address(const std::string& address) { return split(split(address, '?').front(), '/').back(); }

bool is_needed_package(const Artifact& artifact, const std::string& name) {
    const StepRecord* image = artifact.record ? artifact.record->find(StepKind::image) : nullptr;
    const std::string start = "/" + split(name, ':').front();
    return image != nullptr && std::ranges::any_of(keys_of(needed_files(*image)), [&](const std::string& file) {
               // It is NAME_VERSION or NAME-VERSION.
               const std::size_t at = file.find(start);
               const std::string rest = at == std::string::npos ? "" : file.substr(at + start.size(), 2);
               return rest.size() == 2 && contains("_-", rest.substr(0, 1)) && parse_number(rest.substr(1));
           });
}

}  // namespace slipway
