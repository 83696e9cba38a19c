#include "model/package_checks.hpp"
#include "recipe/sections/sections.hpp"

namespace slipway {
namespace {

Relations read_relations(const View& holder, Format format) {
    const auto list = [&](std::string_view key) {
        return (holder[key].is(Node::Kind::map) ? holder[key][to_text(format)] : holder[key]).texts();
    };
    return {list("depends"), list("recommends"), list("provides"), list("conflicts"), list("replaces")};
}

MaintainerScripts read_scripts(const View& scripts) {
    return {scripts["pre-install"].script(), scripts["post-install"].script(), scripts["pre-remove"].script(),
            scripts["post-remove"].script()};
}

Component read_component(const View& view) {
    Component component{.name = view.key(),
                        .package = view["package"].text(),
                        .summary = view["summary"].text(),
                        .cmake_components = view["cmake"].texts(),
                        .paths = view["paths"].texts(),
                        .deb = read_relations(view, Format::deb),
                        .rpm = read_relations(view, Format::rpm),
                        .scripts = read_scripts(view["scripts"])};
    if (view["needs"]) component.needs = view["needs"].texts();
    return component;
}

std::string default_label(const Cell& cell) {
    Strings parts{cell.distro, cell.rocm == "none" ? "" : "rocm" + cell.rocm};
    std::erase(parts, "");
    return join(parts, "-");
}

PackageSpec read_package(const View& root, const CellSettings& cell, const ReleaseFacts& release) {
    const View section = root["packages"];
    PackageSpec package{.name = release.name,
                        .version = release.version,
                        .label = section["label"] ? section["label"].text() : default_label(cell.cell),
                        .arch = cell.cell.arch,
                        .prefix = cell.toolchain.prefix,
                        .summary = root["summary"].text(),
                        .description = root["description"].text(),
                        .license = root["license"].text(),
                        .maintainer = root["maintainer"].text(),
                        .homepage = root["homepage"].text(),
                        .deb = read_relations(section, Format::deb),
                        .rpm = read_relations(section, Format::rpm),
                        .scripts = read_scripts(section["scripts"]),
                        .config_files = section["config-files"].texts(),
                        .debug_symbols = section["debug-symbols"].flag(),
                        .find_dependencies = section["find-dependencies"].flag(true)};
    section["label"].located([&] { check_label(package.label); });
    package.compression =
        section["compression"].located([&] { return Compression::parse(section["compression"].text("gzip")); });
    for (const View& component : section["components"].entries())
        package.components.push_back(read_component(component));
    return package;
}

// `file` names the main package. A component's file gets the component's name before the extension.
void rename(PackageOutput& output, const View& file) {
    const fs::path name = file.text();
    if (name.empty()) return;
    if (!is_portable_file_name(name.string())) {
        file.fail(fmt::format("'{}' cannot be a file name of a release", name.string()),
                  "use only A-Z a-z 0-9 . _ + -, which GitHub stores unchanged");
    }
    const std::string extension = fs::path{output.file}.extension();
    if (output.format == Format::archive) {
        file.located([&] { check_archive_name(name.string()); });
    } else if (name.extension() != extension) {
        file.fail(fmt::format("the name of a {} must end in {}", to_text(output.format), extension));
    }
    const bool is_main = output.component == main_component;
    output.file = is_main ? name.string() : fmt::format("{}-{}{}", name.stem().string(), output.component, extension);
}

void add_outputs(const View& view, Format format, Packaging& packaging) {
    for (PackageOutput output : view.located([&] { return package_outputs(packaging.package, format); })) {
        rename(output, view["file"]);
        output.include = view["include"].texts();
        output.exclude = view["exclude"].texts();
        packaging.outputs.push_back(output);
    }
}

// A cell makes only the kind of system package that its distro installs.
void add_system_packages(const View& section, Format format, const Distro& distro, Packaging& packaging) {
    if (distro.format && distro.format != format) return;
    const std::string codec = to_text(packaging.package.compression.codec);
    if (!distro.compression.empty() && !has(distro.compression, codec)) {
        section["compression"].fail(
            fmt::format("{} cannot install a {} compressed with {}", distro.name, to_text(format), codec),
            "choose from: " + join(distro.compression, ", "));
    }
    add_outputs(section[to_text(format)], format, packaging);
}

void add_format(const View& section, Format format, const Distro& distro, Packaging& packaging) {
    const View view = section[to_text(format)];
    if (!view) return;
    switch (format) {
        case Format::deb:
        case Format::rpm: add_system_packages(section, format, distro, packaging); break;
        case Format::stgz: add_outputs(view, format, packaging); break;
        case Format::archive:
            for (const View& item : view.items()) add_outputs(item, format, packaging);
            break;
        // `read_wheel` reads it after the others, because a wheel may need a build of its own.
        case Format::wheel: break;
    }
}

std::optional<Variables> read_cpack(const View& section, const CellSettings& cell, const Packaging& packaging) {
    if (section["packager"].choice({"native", "cpack"}, "native") == "native") {
        if (section["cpack"] && !section["packager"])
            section["cpack"].fail("'cpack' settings are not used", "add 'packager: cpack'");
        return std::nullopt;
    }
    const auto refuse = [](const View& view, const std::string& what) {
        view.fail(fmt::format("{} does not work with 'packager: cpack'", what),
                  "use CPack's own setting under 'packages.cpack', or 'packager: native'");
    };
    if (!cell.build || !cell.build->cmake)
        section["packager"].fail("CPack needs a CMake build", "add 'build: {cmake: {}}'");
    if (packaging.package.debug_symbols) refuse(section["debug-symbols"], "'debug-symbols'");
    if (section["config-files"]) refuse(section["config-files"], "'config-files'");
    if (section["changelog"]) refuse(section["changelog"], "'changelog'");
    for (const View& component : section["components"].entries()) {
        if (component["paths"]) refuse(component["paths"], "a component chosen by 'paths'");
    }
    for (const View& setting : section["cpack"].entries()) {
        if (setting.key().starts_with("CPACK_") && made_of(setting.key(), "_-")) continue;
        setting.fail(fmt::format("'{}' is not a CPack variable", setting.key()), "their names start with CPACK_");
    }
    return section["cpack"].table();
}

std::optional<PreviousRelease> read_previous(const View& view, const RecipeContext& context) {
    const std::string folder = (view.is(Node::Kind::map) ? view["folder"] : view).text();
    const std::string github = view["github"].text();
    if (folder.empty() && github.empty()) return std::nullopt;
    if (!folder.empty() && !github.empty()) view.fail("'folder' and 'github' exclude each other", "remove one");
    const std::string version = context.release.version.text();
    return PreviousRelease{folder.empty() ? fs::path{} : context.path(folder), github, view["tag"].text(), version,
                           context.release.tag_to_publish()};
}

AuditSpec read_audit(const View& waive, const CellSettings& cell) {
    AuditSpec audit{.arch = cell.cell.arch,
                    .prefix = cell.toolchain.prefix,
                    .without_rocm = cell.environment.without_rocm,
                    .waivers = waive.texts()};
    for (const std::string& target : cell.cell.gpu) {
        const std::string plain = split(target, ':').front();
        if (!has(audit.gpu_targets, plain)) audit.gpu_targets.push_back(plain);
    }
    for (const View& item : waive.items()) {
        const std::string check = split(item.text(), ':').front();
        if (!check.empty() && !has(audit_checks, check))
            item.fail(fmt::format("the audit has no check '{}'", check), suggest(check, audit_checks));
    }
    return audit;
}

std::vector<Field> relation_fields() {
    using namespace shapes;
    std::vector<Field> by_format;
    for (const std::string& name : system_package_names()) by_format.push_back({name, texts()});
    const Shape relations = either(texts(), record(by_format));
    return {
        {"depends", relations},
        {"recommends", relations},
        {"provides", relations},
        {"conflicts", relations},
        {"replaces", relations},
        {"scripts",
         record({{"pre-install", text()}, {"post-install", text()}, {"pre-remove", text()}, {"post-remove", text()}})}};
}

// The schema of the format's own key in `packages`.
Shape format_shape(Format format) {
    using namespace shapes;
    switch (format) {
        case Format::deb:
        case Format::rpm: return conditional({{"file", text()}});
        case Format::stgz: return conditional({{"file", text()}, {"relocatable", flag()}});
        case Format::wheel: return wheel_shape();
        case Format::archive: return list(conditional({{"file", text()}, {"include", texts()}, {"exclude", texts()}}));
    }
    throw_unsupported(format, "schema");
}

}  // namespace

Shape packages_shape() {
    using namespace shapes;
    const Shape component = conditional(
        joined({{"package", text()}, {"summary", text()}, {"cmake", texts()}, {"paths", texts()}, {"needs", texts()}},
               relation_fields()));
    const Shape previous = conditional({{"folder", text()}, {"github", text()}, {"tag", text()}});
    std::vector<Field> fields{{"prefix", text()},          {"label", text()},
                              {"compression", text()},     {"packager", one_of({"native", "cpack"})},
                              {"cpack", table(text())},    {"components", table(component)},
                              {"debug-symbols", flag()},   {"find-dependencies", flag()},
                              {"config-files", texts()},   {"license-file", text()},
                              {"changelog", text()},       {"system-requires", package_list_shape()},
                              {"host-libraries", texts()}, {"leftovers", texts()},
                              {"waive", texts()},          {"upgrade-from", either(text(), previous)}};
    for (const Format format : all_formats()) fields.push_back({to_text(format), format_shape(format)});
    return record(joined(fields, relation_fields()));
}

PackageSettings read_packages(const View& root, const CellSettings& cell, RecipeContext& context) {
    const View section = root["packages"];
    PackageSettings settings{.verify = {.prefix = cell.toolchain.prefix,
                                        .host_libraries = section["host-libraries"].texts(),
                                        .leftovers = section["leftovers"].texts(),
                                        .relocatable = section["stgz"]["relocatable"].flag(true),
                                        .previous = read_previous(section["upgrade-from"], context)},
                             .location = section.location()};
    if (!section) return settings;
    settings.audit = read_audit(section["waive"], cell);
    Packaging& packaging = settings.packaging;
    packaging.package = read_package(root, cell, context.release);
    packaging.license_file = path_in_source(section["license-file"], "");
    packaging.changelog_file = path_in_source(section["changelog"], "");
    for (const Format format : all_formats()) add_format(section, format, *cell.environment.distro, packaging);
    if (section["wheel"]) read_wheel(section["wheel"], cell, context, settings);
    settings.cpack = read_cpack(section, cell, packaging);

    if (packaging.outputs.empty()) return settings;
    if (!cell.build) {
        section.fail("there is nothing to package without a 'build'",
                     "add 'build: {cmake: {}}', or a 'run' script that installs into $DESTDIR$PREFIX");
    }
    section.located([&] { check_packages(packaging.package, packaging.outputs); });
    return settings;
}

}  // namespace slipway
