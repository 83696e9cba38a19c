#include "builder/native.hpp"

#include "support/error.hpp"

namespace slipway {
namespace {

// The recipe's options come later on the command line, so they override these.
Variables default_options(const CMakeSpec& cmake, const Toolchain& toolchain) {
    Variables options{{"CMAKE_BUILD_TYPE", cmake.build_type},
                      {"CMAKE_INSTALL_PREFIX", toolchain.prefix},
                      {"CMAKE_BUILD_RPATH_USE_ORIGIN", "ON"}};
    // Outside /usr the loader would not find the project's own libraries.
    if (toolchain.prefix != "/usr") options["CMAKE_INSTALL_RPATH"] = "$ORIGIN/../lib;$ORIGIN/../lib64";
    if (!toolchain.gpu_targets.empty()) {
        for (const char* name : {"GPU_TARGETS", "AMDGPU_TARGETS", "CMAKE_HIP_ARCHITECTURES"}) {
            options[name] = join(toolchain.gpu_targets, ";");
        }
    }
    if (!toolchain.cross_arch.empty()) {
        options.insert({{"CMAKE_SYSTEM_NAME", "Linux"}, {"CMAKE_SYSTEM_PROCESSOR", toolchain.cross_arch}});
    }
    return options;
}

// This uses only commands that work in CMake 3.10, which old distros have.
void build_with_cmake(const CMakeSpec& cmake, Script script, const Toolchain& toolchain,
                      const BuildContainer& build_container) {
    const auto run = [&](const std::string& what, const Strings& argv) {
        script.text = shell_line(argv);
        build_container.log.line("+ " + script.text);
        build_container.run(what, script);
    };
    if (!fs::exists(build_container.base.tree / workspace::source / cmake.folder / "CMakeLists.txt")) {
        throw Error{fmt::format("the source has no {}",
                                (fs::path{cmake.folder} / "CMakeLists.txt").lexically_normal().string()),
                    "name its folder in 'build.cmake.folder'"};
    }
    Strings configure{"cmake", "--no-warn-unused-cli", (script.folder / cmake.folder).lexically_normal()};
    script.folder = build_container.container.inside(workspace::build);
    // Before 3.17, CMake does not read them from the environment, where the recipe may have set its own.
    Variables launchers = build_container.cmake_launchers();
    for (auto& [name, value] : launchers) value = script.env.at(name);
    if (!cmake.generator.empty()) append(configure, {"-G", cmake.generator});
    for (const Variables& options : {default_options(cmake, toolchain), launchers, cmake.options}) {
        for (const auto& [name, value] : options) configure.push_back(fmt::format("-D{}={}", name, value));
    }
    run("configure", configure);
    Strings compile{"cmake", "--build", ".", "--", fmt::format("-j{}", build_container.jobs)};
    append(compile, cmake.targets);
    run("compile", compile);
    run("install", {"cmake", "-P", "cmake_install.cmake"});

    // The only way to learn which files a CMake component has is to install it.
    for (const std::string& component : cmake.components) {
        script.env["DESTDIR"] = build_container.container.inside(workspace::facts / "components" / component);
        run("installing the component " + component,
            {"cmake", "-DCOMPONENT=" + component, "-P", "cmake_install.cmake"});
    }
}

// Packaging happens on the host, and needs the image's library database and the project's CPack settings.
constexpr std::string_view collect_facts = R"sh(
mkdir -p dpkg cpack
shopt -s nullglob
for file in /var/lib/dpkg/info/*.{shlibs,symbols}; do printf '%s\0' "$file"; done | xargs -0r cp -t dpkg
for file in /var/lib/dpkg/info/*.list; do printf '%s\0' "$file"; done |
    { xargs -0r grep -lZ '\.so' || true; } | xargs -0r cp -t dpkg
if [[ -f $BUILD_DIR/CPackConfig.cmake ]] && command -v cmake >/dev/null; then
    cat >read.cmake <<'END'
include("$ENV{BUILD_DIR}/CPackConfig.cmake")
get_cmake_property(names VARIABLES)
foreach(name ${names})
  if(name MATCHES "^CPACK_[A-Z_]+$")
    file(WRITE "cpack/${name}" "${${name}}")
    if(name MATCHES "_FILE(_LICENSE)?$" AND EXISTS "${${name}}" AND NOT "${${name}}" MATCHES "/Templates/CPack")
      file(READ "${${name}}" text)
      file(WRITE "cpack/${name}.text" "${text}")
    endif()
  endif()
endforeach()
END
    cmake -Wno-dev -P read.cmake || echo "The project's CPack configuration cannot be read."
fi
)sh";

}  // namespace

void build_native(const BuildSpec& build, const BuildContainer& build_container) {
    Script script = build_container.script(build.toolchain, build.script);
    if (!build.pythons.empty()) script.env.emplace("PYTHONS", "python" + join(build.pythons, " python"));
    if (build.cmake) {
        build_with_cmake(*build.cmake, script, build.toolchain, build_container);
    } else {
        build_container.run("the build script", script);
    }
    script.text = collect_facts;
    script.folder = build_container.container.inside(workspace::facts);
    build_container.run("reading the image's library database", script);
}

}  // namespace slipway
