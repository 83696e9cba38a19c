#include "model/stack/need.hpp"

#include <fmt/format.h>

#include <set>

#include "support/hashing/fingerprint.hpp"

namespace slipway {

NeedPtr seal(Need need) {
    if (need.files.empty() && need.needs.empty()) return nullptr;
    need.id = fingerprint(need.recipe, need.version, need.prefix, need.wheel_folder, need.files, ids_of(need.needs));
    return std::make_shared<const Need>(std::move(need));
}

Strings ids_of(const std::vector<NeedPtr>& needs) {
    Strings ids;
    for (const NeedPtr& need : needs) ids.push_back(need->id);
    return ids;
}

std::vector<const Need*> with_indirect(const std::vector<NeedPtr>& needs) {
    std::vector<const Need*> all;
    std::set<std::string_view> seen;
    const std::function<void(const NeedPtr&)> add = [&](const NeedPtr& need) {
        if (!seen.insert(need->id).second) return;
        std::ranges::for_each(need->needs, add);
        all.push_back(need.get());
    };
    std::ranges::for_each(needs, add);
    return all;
}

Variables needed_versions(const std::vector<NeedPtr>& needs) {
    Variables versions;
    for (const Need* need : with_indirect(needs)) versions[need->recipe] = need->version;
    return versions;
}

std::vector<NeededPackage> needed_packages(const std::vector<NeedPtr>& needs, const FindBuilt& find,
                                           const fs::path& out) {
    std::vector<NeededPackage> packages;
    std::set<fs::path> seen;
    for (const Need* need : with_indirect(needs)) {
        for (const std::string& name : need->files) {
            for (const Artifact& artifact : find(need->recipe, name)) {
                const fs::path path = needs_folder(out, need->recipe) / artifact.file;
                if (seen.insert(path).second) packages.push_back({need, artifact, path});
            }
        }
    }
    return packages;
}

Variables needed_facts(const std::vector<NeededPackage>& packages) {
    Variables facts;
    for (const NeededPackage& package : packages) {
        const std::string name = fmt::format("{}{}", needed_fact_start, package.need->recipe);
        facts[name + "/" + recorded_name(package.artifact.file)] = package.artifact.sha256;
        facts[name + "'s place"] = recorded_value(trim(package.prefix() + " " + package.need->wheel_folder));
    }
    return facts;
}

Variables needed_files(const StepRecord& record) {
    Variables files;
    for (const auto& [name, value] : record.inputs.files) {
        if (name.starts_with(needed_fact_start) && contains(name, "/"))
            files[name.substr(needed_fact_start.size())] = value;
    }
    return files;
}

}  // namespace slipway
