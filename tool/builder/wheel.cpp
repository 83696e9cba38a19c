#include "builder/wheel.hpp"

#include "elf/gpu_code.hpp"
#include "elf/rocm_libraries.hpp"
#include "package/inspect.hpp"
#include "package/wheel/wheel_archive.hpp"
#include "package/wheel/wheel_rewrite.hpp"
#include "support/embedded.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

fs::path only_wheel_in(const fs::path& folder) {
    std::vector<fs::path> wheels;
    for (const auto& entry : fs::directory_iterator{folder}) {
        if (entry.path().extension() == ".whl" && fs::is_regular_file(entry.symlink_status()))
            wheels.push_back(entry.path());
    }
    if (wheels.size() != 1) throw Error{fmt::format("the build left {}, not one", counted(wheels.size(), "wheel"))};
    return wheels.front();
}

fs::path run_backend(const WheelBuild& build, const BuildContainer& build_container) {
    if (!fs::is_directory(build_container.base.tree / workspace::source / build.project)) {
        throw Error{fmt::format("the source has no folder {}", build.project), "correct 'packages.wheel.project'"};
    }
    Script script = wheel_script(build, build_container);
    script.files.push_back({build_container.container.inside("home/build_wheel.py"),
                            std::string{embedded_files().at("tool/builder/assets/build_wheel.py")}});
    script.folder /= build.project;
    Strings arguments{build_container.container.inside("home/build_wheel.py"),
                      build_container.container.inside("home/built"), build.isolation ? "true" : "false"};
    for (const auto& [name, value] : build.config_settings) arguments.push_back(fmt::format("{}={}", name, value));
    script.text = fmt::format(R"(python=python{0}
command -v $python >/dev/null || {{ echo "There is no $python on PATH." >&2; exit 127; }}
if {1}; then
    $python -m venv "$HOME/venv"
    PATH=$HOME/venv/bin:$PATH python=python
fi
mkdir "$HOME/built"
$python {2})",
                              build.python, build.isolation, shell_line(arguments));
    build_container.run("building the wheel", script);
    return only_wheel_in(build_container.folder / "home/built");
}

void check_matches_plan(const WheelSpec& made, const WheelBuild& build) {
    const WheelSpec& planned = build.wheel;
    if (wheel_name(made.name) != wheel_name(planned.name)) {
        throw Error{
            fmt::format("the project calls itself '{}', and the recipe calls the wheel '{}'", made.name, planned.name),
            fmt::format("set 'packages.wheel.name: {}'", made.name)};
    }
    if (made.version.release != build.base_version.release) {
        throw Error{
            fmt::format("the project has version {}, and the recipe {}", made.version.text(), planned.version.text()),
            "change one of them, or hand the project ${{ version }} through 'packages.wheel.env'"};
    }
    const bool is_abi3 = made.abi_tag == "abi3" && planned.abi_tag == "abi3";
    if (made.abi_tag != planned.abi_tag || (!is_abi3 && !has(split(made.python_tag, '.'), planned.python_tag))) {
        const std::string abi = made.abi_tag == "abi3" || made.abi_tag == "none" ? made.abi_tag : "cpython";
        throw Error{fmt::format("the project made a {}-{} wheel, and the recipe plans {}-{}", made.python_tag,
                                made.abi_tag, planned.python_tag, planned.abi_tag),
                    made.platform_tag == "any" ? "it is pure Python: set 'packages.wheel.platform: any'"
                                               : fmt::format("set 'packages.wheel.abi: {}'", abi)};
    }
    if (planned.platform_tag == "any" && made.platform_tag != "any") {
        throw Error{"the project made a wheel with native code, which is not for 'any' platform",
                    "remove 'packages.wheel.platform'"};
    }
}

// Returns the libraries that the wheel links, including those linked by the native build's libraries, which auditwheel
// may copy in.
Strings linked_libraries(const fs::path& wheel, const fs::path& stage) {
    Strings sonames = inspect_file(wheel).needed;
    // A cell without a native build has no stage.
    if (!fs::is_directory(stage)) return sonames;
    std::map<std::string, Strings> staged;
    for (const auto& entry : fs::recursive_directory_iterator{stage}) {
        if (!fs::is_regular_file(entry.symlink_status()) || !contains(entry.path().filename().native(), ".so"))
            continue;
        if (const auto elf = read_elf(entry.path())) staged[elf->soname] = elf->needed;
    }
    for (std::size_t i = 0; i < sonames.size(); ++i) add_distinct(sonames, staged[sonames[i]]);
    return sonames;
}

Strings excluded_libraries(const WheelBuild& build, const Strings& linked, Strings& warnings) {
    Strings excluded;
    for (const std::string& pattern : build.exclude) {
        const std::size_t before = excluded.size();
        std::ranges::copy_if(linked, std::back_inserter(excluded),
                             [&](const auto& soname) { return soname_matches(pattern, soname); });
        if (excluded.size() == before)
            warnings.push_back(fmt::format("the wheel links no library that '{}' would exclude", pattern));
        append(excluded, {pattern, pattern + ".*"});
    }
    if (build.bundle_rocm) return excluded;
    const std::size_t before = excluded.size();
    std::ranges::copy_if(linked, std::back_inserter(excluded), is_rocm_library);
    // auditwheel does not check excluded libraries, so we must: the distro's ROCm needs the distro's glibc.
    const Strings tag = split(build.wheel.platform_tag, '_');
    if (excluded.size() > before && std::is_lt(compare_dotted(tag.at(1) + "." + tag.at(2), build.glibc))) {
        throw Error{fmt::format("the wheel links {}, which needs glibc {}, newer than {} allows", excluded.back(),
                                build.glibc, build.wheel.platform_tag),
                    "remove 'packages.wheel.platform', or build on an older distro"};
    }
    return excluded;
}

// Returns the digest of the GPU code in each ELF file that has some. The key is the start of the file's name, because
// auditwheel adds a hash to the names of the libraries that it copies in.
std::multimap<std::string, std::string> gpu_code_in(const fs::path& folder) {
    std::multimap<std::string, std::string> digests;
    if (!fs::is_directory(folder)) return digests;
    for (const auto& entry : fs::recursive_directory_iterator{folder}) {
        if (!fs::is_regular_file(entry.symlink_status()) || !read_elf(entry.path()) ||
            gpu_targets_of(entry.path()).empty())
            continue;
        digests.emplace(words(entry.path().filename().native(), ".-").at(0), gpu_code_digest(entry.path()));
    }
    return digests;
}

// Some releases of patchelf silently corrupt libraries that have large GPU sections.
void check_gpu_code_survived(const fs::path& built, const fs::path& repaired, const fs::path& stage,
                             const BuildContainer& build_container) {
    const TempDir unpacked{build_container.folder};
    unpack_package(built, unpacked / "built");
    unpack_package(repaired, unpacked / "repaired");
    auto before = gpu_code_in(unpacked / "built");
    before.merge(gpu_code_in(stage));
    for (const auto& file : gpu_code_in(unpacked / "repaired")) {
        if (!before.contains(file.first) || std::ranges::count(before, file) > 0) continue;
        throw Error{fmt::format("the repair damaged the GPU code of {}", file.first),
                    "put another release of patchelf in the image, or set 'platform: linux' for no repair"};
    }
}

fs::path repair(const WheelBuild& build, const fs::path& wheel, const Strings& excluded,
                const BuildContainer& build_container) {
    Strings argv{"auditwheel",
                 "repair",
                 "--only-plat",
                 "--plat",
                 split(build.wheel.platform_tag, '.').front(),
                 "--wheel-dir",
                 build_container.container.inside("home/repaired")};
    for (const std::string& soname : excluded) argv.push_back("--exclude=" + soname);
    argv.push_back(build_container.container.inside("home/built") / wheel.filename());
    Script script = wheel_script(build, build_container);
    script.search_paths["PATH"].emplace_back("/opt/slipway/tools/bin");
    script.text = shell_line(argv);
    try {
        build_container.run("auditwheel", script);
    } catch (const Error& error) {
        throw Error{error.what(),
                    "the wheel must fit its 'platform': choose a later policy or an older distro, list a "
                    "library under 'exclude', or set 'platform: linux' for no repair"};
    }
    return only_wheel_in(build_container.folder / "home/repaired");
}

}  // namespace

Script wheel_script(const WheelBuild& build, const BuildContainer& build_container) {
    Script script = build_container.script(build.toolchain, "");
    // These variables let a compiler, CMake and auditwheel find the native build.
    const std::string prefix = build_container.container.inside(workspace::stage).string() + build.toolchain.prefix;
    const Strings libraries{prefix + "/lib", prefix + "/lib64"};
    script.search_paths["CMAKE_PREFIX_PATH"].push_back(prefix);
    const auto put_first = [&](const char* name, const Strings& folders) {
        Strings& list = script.search_paths[name];
        list.insert(list.begin(), folders.begin(), folders.end());
    };
    put_first("CPATH", {prefix + "/include"});
    put_first("LIBRARY_PATH", libraries);
    put_first("LD_LIBRARY_PATH", libraries);
    put_first("PKG_CONFIG_PATH", {libraries[0] + "/pkgconfig", libraries[1] + "/pkgconfig"});
    // A library that the repair copies in needs none.
    const Strings rpath = build_container.needs.extension_rpath();
    if (!rpath.empty() && (!build.needs_repair() || !build.exclude.empty())) {
        for (const char* name : {"NEEDS_RPATH", "LD_RUN_PATH"}) script.env.emplace(name, join(rpath, ":"));
    }
    script.env.emplace("SETUPTOOLS_SCM_PRETEND_VERSION", build.wheel.version.text());
    // Without this, scikit-build-core compiles in a folder with a random name.
    script.env.emplace("SKBUILD_BUILD_DIR", build_container.container.inside("home/skbuild"));
    // DESTDIR is removed, because a backend that installs with CMake would put its files there.
    script.env["NATIVE_PREFIX"] = prefix;
    script.env.erase("DESTDIR");
    return script;
}

WrittenPackages build_wheel(const WheelBuild& build, const fs::path& stage, const BuildContainer& build_container) {
    fs::path wheel = run_backend(build, build_container);
    check_matches_plan(read_wheel_spec(wheel), build);
    WrittenPackages written;
    if (build.needs_repair()) {
        const Strings excluded = excluded_libraries(build, linked_libraries(wheel, stage), written.warnings);
        const fs::path built = std::exchange(wheel, repair(build, wheel, excluded, build_container));
        if (!build.toolchain.rocm_prefix.empty() || !build.toolchain.gpu_targets.empty())
            check_gpu_code_survived(built, wheel, stage, build_container);
    }
    WheelSpec spec = build.wheel;
    if (!build_container.needs.packages.empty())
        require_holders(spec, inspect_file(wheel).needed, build_container.needs.artifacts());
    written.artifacts = {rewrite_wheel(wheel, spec,
                                       {.out = build_container.folder / workspace::out,
                                        .epoch = build_container.epoch,
                                        .jobs = build_container.jobs})};
    return written;
}

}  // namespace slipway
