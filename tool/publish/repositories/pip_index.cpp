// A simple index (PEP 503), with each wheel's METADATA beside it (PEP 658):
//   index.html
//   PROJECT/index.html, PROJECT/*.whl, PROJECT/*.whl.metadata
#include "model/specs/package_spec.hpp"
#include "package/mail_headers.hpp"
#include "package/reader.hpp"
#include "publish/repositories/repositories.hpp"
#include "support/web/markup.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

// The attributes of each link, by its text.
Variables stored_links(const StoreUpdate& store, const std::string& folder) {
    Variables links;
    for (const std::string& link : all_between(store.read(folder + "/index.html").value_or(""), "<a ", "</a>")) {
        const std::size_t end = link.find('>');
        links.emplace(trim(link.substr(end + 1)), link.substr(0, end));
    }
    return links;
}

// The links of the stored page stay.
void add_to_page(StoreUpdate& store, const std::string& folder, Variables links) {
    links.merge(stored_links(store, folder));
    std::string page =
        fmt::format("<!DOCTYPE html>\n<html>\n<head><meta charset=\"utf-8\"><title>{}</title></head>\n<body>\n",
                    markup_escaped(folder));
    for (const auto& [text, attributes] : links) page += fmt::format("<a {}>{}</a><br>\n", attributes, text);
    page += "</body>\n</html>\n";
    store.set(folder + "/index.html", page);
}

// Stores the wheel's metadata, and returns the attributes of its link.
std::string describe_for_pip(StoreUpdate& store, const std::string& folder, const LocalFile& wheel) {
    const std::optional<WheelInfo> info = read_wheel_info(wheel.path);
    if (!info) throw Error{fmt::format("{} has no METADATA", wheel.name), "build it again"};
    store.set(fmt::format("{}/{}.metadata", folder, wheel.name), info->metadata);
    std::string attributes =
        fmt::format(R"(href="{0}#sha256={1}" data-core-metadata="sha256={2}" data-dist-info-metadata="sha256={2}")",
                    url_encode(wheel.name), wheel.sha256, sha256_of(info->metadata));
    if (const std::string python = MailHeaders{info->metadata}.first("Requires-Python"); !python.empty()) {
        attributes += fmt::format(R"( data-requires-python="{}")", markup_escaped(python));
    }
    return attributes;
}

}  // namespace

std::string pip_project_of(const std::string& wheel) { return pip_name(wheel.substr(0, wheel.find('-'))); }

Strings listed_for_pip(const StoreUpdate& store, const std::string& folder) {
    return keys_of(stored_links(store, folder));
}

void update_pip_index(StoreUpdate& store, const RepositoryFolder& folder) {
    std::map<std::string, Variables> projects;
    for (const LocalFile& wheel : folder.packages) {
        const std::string project = pip_project_of(wheel.name);
        projects[project][wheel.name] = describe_for_pip(store, folder.key(project), wheel);
    }
    Variables listed;
    for (const auto& [project, links] : projects) {
        add_to_page(store, folder.key(project), links);
        listed[project] = fmt::format(R"(href="{}/")", url_encode(project));
    }
    add_to_page(store, folder.name, listed);
}

}  // namespace slipway
