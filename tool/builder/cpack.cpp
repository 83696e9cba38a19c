#include "builder/cpack.hpp"

#include "builder/cpack_settings.hpp"
#include "package/inspect.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

// CPack archives files in directory order and with the building user's name, so this script repacks them reproducibly.
// An installer's header is not changed.
constexpr std::string_view sort_payload = R"sh(
lines=0
if [[ $file == *.sh ]]; then
    lines=$(($(grep -am1 -oP '^\s*tail .*\+\K[0-9]+(?= .*gunzip)' "$file") - 1))
fi
mkdir tree
tail -n "+$((lines + 1))" "$file" | tar -xzpf - -C tree
{
    head -n "$lines" "$file"
    (cd tree && find . -mindepth 1 -printf '%P\0' | LC_ALL=C sort -z |
        tar -cf - --format=gnu --null --no-recursion -T - --owner=0 --group=0 --numeric-owner \
            --mtime="@$SOURCE_DATE_EPOCH") | gzip -n
} >sorted
chmod --reference="$file" sorted
mv sorted "$file"
)sh";

// Returns the folder that it wrote to, relative to the workspace.
fs::path generate(const CPackRun& run, Format format, const BuildContainer& build_container) {
    const FormatTraits traits = traits_of(format);
    const std::string generator{traits.cpack_generator};
    fs::path folder = fs::path{"home/cpack"} / generator;
    const fs::path inside = build_container.container.inside(folder);
    Script script = build_container.script(
        run.toolchain, shell_line({"cpack", "-G", generator, "--config", inside / "settings.cmake", "-B", inside}) +
                           R"( || { tail -n 20 "$OUTPUT"/_CPack_Packages/*/*/*.{err,log} 2>/dev/null; exit 1; })");
    script.files.push_back({inside / "settings.cmake", cpack_configuration(run, format)});
    for (const Component& component : all_components(run.packaging.package)) {
        for (const auto& [name, text] : named_scripts(component.scripts))
            script.files.push_back({inside / "scripts" / component.name / name, text, 0755});
    }
    // CPack chooses its own staging folder.
    script.env["STAGE"] = script.env.extract("DESTDIR").mapped();
    script.env["OUTPUT"] = inside;
    script.folder = build_container.container.inside(workspace::build);
    if (!traits.is_system_package()) {
        script.text += fmt::format("\ncd \"$OUTPUT\"\nfile=$(echo *{}){}", traits.extension, sort_payload);
    }
    build_container.run("cpack -G " + generator, script);
    return folder;
}

fs::path generated_file(const fs::path& folder, const PackageOutput& output) {
    Strings made;
    for (const auto& entry : fs::directory_iterator{folder}) {
        const bool has_format = entry.path().extension() == fs::path{output.file}.extension();
        if (has_format && fs::is_regular_file(entry.symlink_status())) made.push_back(entry.path().filename());
    }
    if (has(made, output.file)) return folder / output.file;
    if (made.size() == 1 && !traits_of(output.format).is_system_package()) return folder / made.front();
    std::ranges::sort(made);
    throw Error{
        fmt::format("CPack did not make {}; it made: {}", output.file, made.empty() ? "nothing" : join(made, ", ")),
        "each of 'packages.components' must name CPack components that install something, one must be left for "
        "the main package, and file names belong in 'file', not in 'packages.cpack'"};
}

void check_identity(const fs::path& file, const PackageOutput& output, const PackageSpec& package) {
    if (!traits_of(output.format).is_system_package()) return;
    const Inspection made = inspect_file(file);
    const std::string name = package_name(package, output.format, output.component);
    const std::string version = package_version(package, output.format);
    // A project may put an epoch in front.
    if (made.name == name && split(made.version, ':').back() == version) return;
    throw Error{fmt::format("CPack made {} {}, and the recipe plans {} {}", made.name, made.version, name, version),
                "set 'name', 'version' and 'packages.label' in the recipe, not in 'packages.cpack' or a "
                "CPACK_PROJECT_CONFIG_FILE"};
}

// CPack reads a component's own settings only if the component is a package by itself.
Strings unused_component_settings(const CPackRun& run, const fs::path& configuration) {
    Strings used;
    for (const Component& component : all_components(run.packaging.package)) used.push_back(lower(component.name));
    if (used.size() == 1) used.clear();
    Strings warnings;
    for (const std::string& line : words(read_file(configuration), "\n")) {
        const std::string name = line.starts_with("set(") ? line.substr(4, line.find(' ') - 4) : "";
        for (const char* pattern : {"CPACK_DEBIAN_?*_PACKAGE_DEPENDS", "CPACK_DEBIAN_?*_PACKAGE_CONTROL_EXTRA",
                                    "CPACK_RPM_?*_PACKAGE_REQUIRES", "CPACK_RPM_?*_P*_*INSTALL_SCRIPT_FILE"}) {
            if (!glob_match(pattern, name) || has(used, lower(split(name, '_').at(2)))) continue;
            warnings.push_back(
                name + " is not used; list its component under 'packages.components', or state it in the recipe");
        }
    }
    return warnings;
}

}  // namespace

WrittenPackages run_cpack(const CPackRun& run, const BuildContainer& build_container) {
    const fs::path configuration = build_container.base.changes / workspace::build / "CPackConfig.cmake";
    if (!fs::exists(configuration)) {
        throw Error{"the project has no CPack configuration",
                    "add include(CPack) to its CMakeLists.txt, or remove 'packager: cpack'"};
    }
    WrittenPackages written{.warnings = unused_component_settings(run, configuration)};
    std::map<Format, fs::path> folders;
    fs::create_directories(build_container.folder / workspace::out);
    for (const PackageOutput& output : run.packaging.outputs) {
        if (!folders.contains(output.format))
            folders[output.format] = build_container.folder / generate(run, output.format, build_container);
        const fs::path made = generated_file(folders.at(output.format), output);
        check_identity(made, output, run.packaging.package);
        const fs::path file = build_container.folder / workspace::out / output.file;
        fs::copy_file(made, file);
        written.artifacts.push_back({.file = output.file,
                                     .format = output.format,
                                     .size = fs::file_size(file),
                                     .sha256 = sha256_of_file(file)});
    }
    return written;
}

}  // namespace slipway
