#include "harness/project.hpp"
#include "harness/sources.hpp"

namespace slipway::test {
namespace {

Plan initialised(const Variables& files) {
    const Project project;
    fs::remove(project / "slipway.yaml");
    for (const auto& [name, text] : files) project.write(name, text);
    project.succeeds("init");
    INFO(read_file(project / "slipway.yaml"));
    CHECK(project.run("init").exit_code == 2);
    return project.plan();
}

}  // namespace

TEST_CASE("init reads a CMake project's name, version and needs") {
    const Plan plan = initialised(
        {{"CMakeLists.txt",
          "\xEF\xBB\xBF# project(wrong)\r\nset(BASE \"My_Lib\")\r\nPROJECT (${BASE} VERSION 1.10 DESCRIPTION \"fast: "
          "\\\"a\\\" #1\"\r\n LANGUAGES C HIP)\r\n"
          "find_package(ZLIB REQUIRED)\nadd_subdirectory(src)\ninclude(CPack)\n"},
         {"src/CMakeLists.txt", "pkg_check_modules(DRM REQUIRED libdrm>=2)\nfind_package(Odd REQUIRED)\n"}});
    CHECK(plan.name == "my-lib");
    CHECK(plan.version.text() == "1.10");
    CHECK(cell_ids(plan) == Strings{"debian-12-rocm5.2"});
    const Step& cpack = *std::ranges::find(plan.steps, "cpack", &Step::name);
    CHECK(std::get<CPackRun>(cpack.work).packaging.package.summary == "fast: \"a\" #1");
    CHECK_THAT(std::get<ImageSpec>(plan.steps[cpack.needs.back()].work).layers.back().packages,
               Catch::Matchers::Contains(Strings{"libdrm-dev", "zlib1g-dev"}));
}

TEST_CASE("init passes over comments, unknown values and what is switched off") {
    const Plan plan =
        initialised({{"pyproject.toml", "[project]\nname = 'docs'\n"},
                     {"CMakeLists.txt",
                      "#[=[\nproject(old)\n]=]\nset(V 9)\nfile(STRINGS VERSION V)\nproject(hello VERSION ${V})\n"
                      "option(USE_HIP \"\" OFF)\nif(USE_HIP)\nenable_language(HIP)\nendif()\n"}});
    CHECK(plan.name + " " + plan.version.text() + " " + plan.cells.at(0).id == "hello 0.1.0 debian-12");
}

TEST_CASE("init reads each kind of Python project") {
    const auto wheel = [](const Variables& files) { return initialised(files).artifacts.at(0).file; };
    CHECK(wheel({{"pyproject.toml", "[project]\nname = 'A.b'\ndynamic = ['version']\n"},
                 {"src/ab/__init__.py", "__version__ = \"2.0rc1\"\n"}}) == "a_b-2.0rc1-py3-none-any.whl");
    CHECK_THAT(wheel({{"setup.py", "setup(\n  name='ext', version=\"3.1\", ext_modules=[Extension(name='x')])"}}),
               Contains("ext-3.1-cp311-cp311-manylinux"));
    CHECK(wheel({{"setup.py", "setup()"}, {"setup.cfg", "[metadata]\nname = cfg\nversion = 4\n"}}) ==
          "cfg-4-py3-none-any.whl");
    CHECK(initialised({{"pyproject.toml", "[tool.black]\n"}, {"CMakeLists.txt", "project(native)"}})
              .artifacts.at(0)
              .format == Format::deb);
    CHECK(
        wheel({{"pyproject.toml", "[project]\nname = 'pk'\n[tool.setuptools.dynamic]\nversion = {attr = 'pk._v.V'}\n"},
               {"pk/_v.py", "V = '2.0.1'  # note\n"}}) == "pk-2.0.1-py3-none-any.whl");
    CHECK_THAT(wheel({{"setup.py",
                       "N = 'foo'\nsetup(ext_modules=[E(name='foo._c')], name=N, version='1.2' + '.3', "
                       "python_requires='>=3.12')"}}),
               Contains("foo-0.1.0-cp313"));
    const TempDir empty;
    CHECK_THAT(slipway_in(empty.path(), {"init"}).err, Contains("has no CMakeLists.txt"));
}

TEST_CASE("real projects go from init to verified packages in three commands", "[slow]") {
    const auto [distro, package] = GENERATE(table<std::string, std::string>(
        {{"debian-12", "cjson"}, {"debian-13", "roct-thunk-interface"}, {"debian-13", "markupsafe"}}));
    const TempDir dir;
    if (package == "markupsafe" &&
        !run_process(
             {.argv = {"/usr/bin/python3", "-m", "pip", "download", "--no-deps", "wheel"}, .folder = dir.path()})
             .ok())
        return skip("PyPI cannot be reached");
    fetch_debian_source(distro, package, dir.path());
    for (const char* command : {"init", "build", "verify"}) {
        const ProcessResult result = slipway_in(dir / "upstream", {command});
        INFO(package << ": " << read_file(dir / "upstream/slipway.yaml") << result.err);
        REQUIRE(result.ok());
    }
    const Manifest manifest = read_manifest(dir / "upstream/dist").value();
    CHECK_FALSE(manifest.artifacts.empty());
    for (const Artifact& artifact : manifest.artifacts) CHECK(artifact.verified == Verified::passed);
}

}  // namespace slipway::test
