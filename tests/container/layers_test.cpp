#include <future>

#include "harness/project.hpp"

namespace slipway::test {

TEST_CASE("a new package or setup does not install the toolchain again") {
    const Project project{R"(
name: t
source: {path: source}
environment: {distro: debian-12, packages: [], setup: ''}
build: {cmake: {}}
)"};
    project.write("source/CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.18)\nproject(t NONE)\ninstall(FILES CMakeLists.txt TYPE DATA)\n");
    project.succeeds("build");
    const auto log_of_new_image = [&] {
        project.shell("rm -r dist");
        project.succeeds("build");
        return project.shell("cat dist/logs/*/*packages.log");
    };
    // A name that no earlier test has an image for, which apt takes as a pattern for one package.
    project.edit("slipway.yaml", "packages: []", fmt::format("packages: ['^(hello|x{})$']", random_name()));
    project.edit("slipway.yaml", "setup: ''", "setup: hello -g one");
    CHECK_THAT(log_of_new_image(), Contains("1 newly installed") && Contains("Unpacking hello") &&
                                       !Contains("Unpacking g++") && Contains("one\n"));
    project.edit("slipway.yaml", "-g one", "-g two");
    CHECK_THAT(log_of_new_image(), !Contains("Unpacking") && Contains("two\n"));
    const Variables packages = project.manifest().images.at(0).packages;
    CHECK((packages.contains("hello") && packages.contains("cmake")));
}

TEST_CASE("two runs with different caches make an image once, and neither spoils the other's results") {
    const Project project{fmt::format(R"(
name: t
environment: {{distro: debian-12, setup: 'sleep 3; echo {} >/made; echo set up'}}
build: {{run: cat /made}}
)",
                                      random_name())};
    const auto build = [](const std::string& name) {
        return fmt::format("build --out dist/{0} --cache-dir dist/cache-{0}", name);
    };
    auto other = std::async(std::launch::async, [&] { return project.run(build("a")); });
    project.succeeds(build("b"));
    REQUIRE_THAT(other.get(), ExitedWithZero{});
    CHECK(project.shell("grep -rhx 'set up' dist/[ab]/logs") == "set up\n");
    CHECK(read_manifest(project / "dist/a").value().images.at(0).id ==
          read_manifest(project / "dist/b").value().images.at(0).id);
    for (const char* name : {"a", "b"}) CHECK_THAT(project.succeeds(build(name)), Contains(" 0 steps run"));
}

TEST_CASE("a new package does not install a script's compiler again", "[slow]") {
    const Project project{"name: t\nenvironment: {distro: debian-12, packages: [g++]}\nbuild: {run: g++ --version}\n"};
    project.succeeds("build");
    project.edit("slipway.yaml", "[g++]", fmt::format("[g++, '^(hello|x{})$']", random_name()));
    project.succeeds("build");
    CHECK_THAT(project.shell("cat dist/logs/*/*packages.log"),
               Contains("1 newly installed") && !Contains("Unpacking g++"));
}

}  // namespace slipway::test
