#include "model/stack/dependencies.hpp"

#include <fmt/format.h>

#include <set>

#include "model/specs/package_spec.hpp"

namespace slipway {

Strings names_in_relation(const std::string& relation, Format format) {
    if (is_installed_by(format, InstalledBy::pip)) {
        if (contains(relation.substr(std::min(relation.find(';'), relation.size())), "extra")) return {};
        return {wheel_name(relation.substr(0, relation.find_first_of(" ([<>=!~;@")))};
    }
    Strings names;
    const bool is_rich = relation.starts_with('(') && relation.ends_with(')');
    const std::string choices = is_rich ? replace_all(relation.substr(1, relation.size() - 2), " or ", "|") : relation;
    for (const std::string& choice : words(choices, "|")) {
        const Strings parts = words(choice, format == Format::deb ? " (:" : " ");
        if (!parts.empty()) names.push_back(parts.front());
    }
    return names;
}

Strings names_provided(const Contents& contents, Format format) {
    Strings names = names_in_relation(contents.name, format);
    for (const std::string& relation : contents.provides) append(names, names_in_relation(relation, format));
    return names;
}

std::vector<const Artifact*> required_among(const std::vector<const Artifact*>& offered, const Strings& depends,
                                            Format format) {
    std::multimap<std::string, const Artifact*> providers;
    for (const Artifact* package : offered) {
        if (package->format != format) continue;
        for (const std::string& name : names_provided(package->contents, format)) providers.emplace(name, package);
    }
    std::set<const Artifact*> chosen;
    for (Strings open = depends; !open.empty();) {
        const Strings names = names_in_relation(open.back(), format);
        open.pop_back();
        for (const std::string& name : names) {
            for (auto [each, end] = providers.equal_range(name); each != end; ++each) {
                if (chosen.insert(each->second).second) append(open, each->second->contents.depends);
            }
        }
    }
    std::vector<const Artifact*> required = offered;
    std::erase_if(required, [&](const Artifact* package) { return !chosen.contains(package); });
    return required;
}

const Artifact* holder_among(const std::vector<Artifact>& needed, Format format, const std::string& soname) {
    const auto found = std::ranges::find_if(needed, [&](const Artifact& package) {
        return package.format == format &&
               std::ranges::count(package.contents.libraries, soname, &SharedLibrary::soname) > 0;
    });
    return found == needed.end() ? nullptr : &*found;
}

std::string without_revision(const std::string& version) { return version.substr(0, version.rfind('-')); }

std::string upstream_version(const std::string& version, Format format) {
    return traits_of(format).is_system_package() ? without_revision(version) : version.substr(0, version.find('+'));
}

std::string at_least(const Artifact& package) {
    return fmt::format("{} >= {}", package.contents.name, upstream_version(package.contents.version, package.format));
}

}  // namespace slipway
