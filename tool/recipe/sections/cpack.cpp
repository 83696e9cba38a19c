// `packages.packager` and `packages.cpack`, whose schema is in packages.cpp.
#include "model/package_checks.hpp"
#include "recipe/sections/sections.hpp"

namespace slipway {
namespace {

const std::map<Format, std::string> release_variables{{Format::deb, "CPACK_DEBIAN_PACKAGE_RELEASE"},
                                                      {Format::rpm, "CPACK_RPM_PACKAGE_RELEASE"}};

void refuse_with(const std::string& packager, const View& view, const std::string& what) {
    if (!view) return;
    view.fail(fmt::format("{} does not work with 'packager: {}'", what, packager),
              "use CPack's own setting under 'packages.cpack', or 'packager: native'");
}

void refuse_unusable_keys(const View& section, const std::string& packager) {
    Strings keys{"config-files", "changelog", "files", "private-libraries"};
    if (packager == "project") {
        append(keys, {"components", "scripts", "compression", "section", "find-dependencies", "license-file"});
        for (const RelationKind& kind : relation_kinds) keys.emplace_back(kind.key);
    }
    for (const std::string& key : keys) refuse_with(packager, section[key], "'" + key + "'");
    if (section["debug-symbols"].flag()) refuse_with(packager, section["debug-symbols"], "'debug-symbols'");
    for (const View& component : section["components"].entries())
        refuse_with(packager, component["paths"], "a component chosen by 'paths'");
    for (const std::string& format : system_package_names()) {
        for (const char* key : {"include", "exclude"})
            refuse_with(packager, section[format][key], fmt::format("'{}'", key));
        if (packager == "project") refuse_with(packager, section[format]["file"], "'file'");
    }
    for (const View& setting : section["cpack"].entries()) {
        if (setting.key().starts_with("CPACK_") && made_of(setting.key(), "_-")) continue;
        setting.fail(fmt::format("'{}' is not a CPack variable", setting.key()), "their names start with CPACK_");
    }
}

}  // namespace

std::string read_packager(const View& root) {
    return root["packages"]["packager"].choice({"native", "cpack", "project"}, "native");
}

Variables read_revisions(const View& root) {
    const View section = root["packages"];
    Variables revisions;
    for (const auto& [format, variable] : release_variables) {
        View view =
            section["revision"].is(Node::Kind::map) ? section["revision"][to_text(format)] : section["revision"];
        // The file's name has the revision, so the plan must know it.
        if (view.text().empty() && read_packager(root) == "cpack") view = section["cpack"][variable];
        if (view.text().empty() || !section[to_text(format)]) continue;
        view.located([&, format = format] { check_revision(view.text(), format); });
        revisions[to_text(format)] = view.text();
    }
    return revisions;
}

void tell_project_of_packages(const View& root, BuildSpec& build) {
    const std::string packager = read_packager(root);
    if (packager == "native" || !build.cmake) return;
    // A project writes it into its scripts and its .pc files while it is configured.
    if (!build.toolchain.prefix.empty())
        build.cmake->for_cpack["CPACK_PACKAGING_INSTALL_PREFIX"] = build.toolchain.prefix;
    if (packager != "project") return;
    build.cmake->keeps_rpath = true;
    for (const auto& [format, revision] : read_revisions(root)) {
        // ROCm's projects read the environment, and most others nothing.
        const std::string& variable = release_variables.at(parse_format(format));
        build.toolchain.env.emplace(variable, revision);
        build.cmake->for_cpack[variable] = revision;
    }
}

std::optional<CPackRun> read_cpack(const View& root, const CellSettings& cell, const RecipeContext& context,
                                   const Packaging& packaging) {
    const View section = root["packages"];
    const std::string packager = read_packager(root);
    if (packager == "native") {
        if (section["cpack"] && !section["packager"])
            section["cpack"].fail("'cpack' settings are not used", "add 'packager: project' or 'packager: cpack'");
        return std::nullopt;
    }
    if (!cell.build || !cell.build->cmake)
        section["packager"].fail("CPack needs a CMake build", "add 'build: {cmake: {}}'");
    refuse_unusable_keys(section, packager);
    CPackRun run{packaging, cell.toolchain, section["cpack"].table(), packager == "project"};
    std::erase_if(run.packaging.outputs, [&](const PackageOutput& output) { return !run.makes(output); });
    if (!run.is_projects) return run;

    const Node* publish = context.recipe.root.find("publish");
    run.needs_portable_names = publish != nullptr && publish->find("github") != nullptr;
    std::set<Format> formats;
    std::erase_if(run.packaging.outputs,
                  [&](const PackageOutput& output) { return !formats.insert(output.format).second; });
    for (PackageOutput& output : run.packaging.outputs)
        output.file = fmt::format("*{}", traits_of(output.format).extension);
    const auto is_ours = [&](const PackageOutput& output) { return !run.makes(output); };
    if (cell.toolchain.prefix.empty() && (section["wheel"] || std::ranges::any_of(packaging.outputs, is_ours))) {
        section["packager"].fail("a file that CPack does not make needs to know the prefix before the build",
                                 "set 'packages.prefix' to the project's");
    }
    return run;
}

}  // namespace slipway
