#include "model/package_checks.hpp"
#include "recipe/sections/sections.hpp"

namespace slipway {
namespace {

CMakeSpec read_cmake(const View& root) {
    const View view = root["build"]["cmake"];
    const bool wants_symbols = root["packages"]["debug-symbols"].flag();
    CMakeSpec cmake{.folder = path_in_source(view["folder"], "."),
                    .build_type = view["build-type"].text(wants_symbols ? "RelWithDebInfo" : "Release"),
                    .generator = view["generator"].text(),
                    .options = view["options"].table(),
                    .targets = view["targets"].texts()};
    for (const View& option : view["options"].entries()) {
        if (!option.key().starts_with('-') && !contains(option.key(), "=")) continue;
        option.fail(fmt::format("'{}' is not the name of a CMake option", option.key()),
                    "write NAME: VALUE, without -D");
    }
    for (const View& component : root["packages"]["components"].entries()) {
        append(cmake.components,
               component["cmake"] || component["paths"] ? component["cmake"].texts() : Strings{component.key()});
    }
    return cmake;
}

}  // namespace

Shape build_shape() {
    using namespace shapes;
    const Shape cmake = conditional({{"options", table(text())},
                                     {"folder", text()},
                                     {"build-type", text()},
                                     {"generator", text()},
                                     {"targets", texts()}});
    return record({{"cmake", cmake},
                   {"run", text()},
                   {"python", texts()},
                   {"env", table(text())},
                   {"timeout", duration()},
                   {"compiler-cache", flag()}});
}

Toolchain read_toolchain(const View& root, const Environment& environment, const RecipeContext& context) {
    const View prefix = root["packages"]["prefix"];
    Toolchain toolchain{.prefix = prefix.text("/opt/" + context.release.name),
                        .rocm_prefix = environment.distro->rocm.prefix,
                        .gpu_targets = environment.gpu,
                        .env = root["build"]["env"].variables()};
    while (toolchain.prefix.size() > 1 && toolchain.prefix.ends_with('/')) toolchain.prefix.pop_back();
    prefix.located([&] { check_prefix(toolchain.prefix); });
    if (environment.rocm != "none" && toolchain.rocm_prefix.empty()) toolchain.rocm_prefix = "/opt/rocm";
    if (environment.arch != context.invocation.arch && environment.arch != "noarch")
        toolchain.cross_arch = environment.arch;
    return toolchain;
}

Seconds read_build_timeout(const View& root) { return root["build"]["timeout"].duration(std::chrono::hours{6}); }

std::optional<BuildSpec> read_build(const View& root, const Toolchain& toolchain) {
    const View section = root["build"];
    if (!section["cmake"] && !section["run"]) {
        if (section && !root["packages"]["wheel"]["project"] && !root["checks"]) {
            section.fail("'build' needs one of 'cmake' and 'run'", "add 'cmake: {}' for a CMake project");
        }
        return std::nullopt;
    }
    if (section["cmake"] && section["run"]) section["run"].fail("'cmake' and 'run' exclude each other", "remove one");
    if (!root["source"] && section["cmake"]) section.fail("a CMake build needs a 'source'", "add 'source: {path: .}'");
    BuildSpec build{.toolchain = toolchain, .script = section["run"].script()};
    if (section["cmake"]) build.cmake = read_cmake(root);
    for (const std::string& python : section["python"].texts())
        build.pythons.push_back(python_version(python, section["python"]));
    return build;
}

}  // namespace slipway
