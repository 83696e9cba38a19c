#include "harness/project.hpp"

namespace slipway::test {
namespace {

const std::string project_table = "[project]\nname = 'demo'\nversion = '1.0'\nrequires-python = '>=3.10'\n";

// With no engine to ask for images, and with or without a micromamba, which `init` only looks for.
class Initialised : public Project {
public:
    explicit Initialised(const Variables& files, bool has_micromamba = true, const std::string& flags = "") {
        fs::remove(*this / "slipway.yaml");
        for (const auto& [name, text] : files) write(name, text);
        if (has_micromamba) write_file(*this / ".bin/micromamba", "", 0755);
        said = succeeds("init --no-configure " + flags, {{"PATH", *this / ".bin"}});
        recipe = read_file(*this / "slipway.yaml");
        planned = plan();
    }

    template <class Spec>
    [[nodiscard]] const Spec& spec_of(const std::string& python, const std::string& name) const {
        const auto step = std::ranges::find_if(planned.steps, [&](const Step& each) {
            return each.name == name && has(each.cells, "debian-12-py" + python);
        });
        REQUIRE(step != planned.steps.end());
        return std::get<Spec>(step->work);
    }
    [[nodiscard]] Strings pythons() const {
        Strings all;
        for (const Cell& cell : planned.cells) all.push_back(cell.python);
        return all;
    }

    std::string said;
    std::string recipe;
    Plan planned;
};

Strings selected(const std::string& options) {
    return Initialised{{{"pyproject.toml", project_table + "[tool.cibuildwheel]\n" + options}}}.pythons();
}

}  // namespace

TEST_CASE("init takes the Pythons that cibuildwheel would build for") {
    CHECK(selected("") == words("3.10 3.11 3.12 3.13 3.14 3.14t 3.15"));
    CHECK(selected("build = 'cp3{9,10,12}-* pp*'") == words("3.10 3.12"));
    CHECK(selected("skip = ['cp31{0..3}-*', '*t-*', '*-win32']") == words("3.14 3.15"));
    CHECK(selected("enable = ['cpython-freethreading']\nbuild = 'cp313*'") == words("3.13 3.13t"));
    CHECK(selected("build = '*'\n[tool.cibuildwheel.linux]\nbuild = 'cp312-*'") == words("3.12"));
    CHECK(selected("build = 'cp313-musllinux*'") == words("3.13"));
    CHECK(selected("# Programming Language :: Python :: 3.11") == words("3.10 3.11"));
}

TEST_CASE("init carries over cibuildwheel's environment, hooks, tests and overrides, and says what it cannot") {
    const Initialised project{{{"pyproject.toml", project_table + R"toml(
[tool.cibuildwheel]
build = "cp31{0,1,2}-* pp311-*"
enable = ["pypy"]
before-all = ["yum install -y zlib-devel odd-devel && ./fetch.sh"]
before-build = "python {package}/generate.py"
environment = {ZED = "a: #b", PATH = "$PATH:/opt/$ZED", PIP_CONSTRAINT = "pins.txt", ODD = "${{ x }}"}
environment-pass = ["OUTER"]
config-settings = "setup-args=-Da=1 setup-args='-Db=two words' dir={project}/x"
test-command = "pytest {project}/tests && python -c 'open(\"{wheel}\")'"
test-requires = "pytest>=8 -r tests/needs.txt"
test-extras = "a,b"
test-groups = ["dev"]
test-environment = {MODE = "ci"}
before-test = "pip install ./plugin"
test-skip = "cp310-*"
manylinux-x86_64-image = "manylinux2014"
manylinux-aarch64-image = "manylinux2014"
dependency-versions = "latest"
[tool.cibuildwheel.linux]
repair-wheel-command = "auditwheel repair --exclude libcuda.so.1 --exclude=libx.so -w {dest_dir} {wheel}"
[tool.cibuildwheel.windows]
before-build = "never"
[[tool.cibuildwheel.overrides]]
select = "cp312-*"
inherit.environment = "append"
environment = "NEW='$5' ZED=c"
test-command = "python check.py"
test-sources = ["check.py"]
)toml"}}};
    INFO(project.recipe);
    const auto& old = project.spec_of<WheelBuild>("3.11", "wheel");
    CHECK(old.toolchain.env == Variables{{"CIBUILDWHEEL", "1"}, {"ZED", "a: #b"}});
    const Plan passed = project.plan({.environment = {{"OUTER", "0"}}});
    CHECK(std::get<WheelBuild>(std::ranges::find(passed.steps, "wheel", &Step::name)->work).toolchain.env.at("OUTER") ==
          "0");
    CHECK(old.setup.exports == Strings{"PATH=$PATH:/opt/$ZED", "ODD=$ {{ x }}"});
    CHECK(old.setup.constraints == "pins.txt");
    CHECK(old.setup.before_build == "(\n./fetch.sh\n) &&\npython $SOURCE_DIR/generate.py\n");
    CHECK(old.setup.config_lists.at("setup-args") == Strings{"-Da=1", "-Db=two words"});
    CHECK(old.config_settings == Variables{{"dir", "$SOURCE_DIR/x"}});
    CHECK(old.exclude == Strings{"libcuda.so.1", "libx.so"});
    CHECK(old.sysroot == "2.17");
    const auto& overridden = project.spec_of<WheelBuild>("3.12", "wheel");
    CHECK(overridden.toolchain.env.at("ZED") == "c");
    CHECK(overridden.setup.exports.back() == "NEW=\\$5");

    CHECK(project.spec_of<VerifySpec>("3.10", "verify-wheel").entries.empty());
    const std::vector<VerifyEntry>& entries = project.spec_of<VerifySpec>("3.11", "verify-wheel").entries;
    REQUIRE(entries.size() == 1);
    CHECK(entries[0].command.script ==
          "export MODE=\"ci\"\n(\ncd \"$SOURCE_DIR\"\npip install ./plugin\n)\n"
          "pytest $SOURCE_DIR/tests && python -c 'open(\"'\"$WHEEL\"'\")'\n");
    const TestNeeds& needs = entries[0].needs;
    CHECK(std::vector{needs.sources, needs.requirements, needs.extras, needs.groups, needs.packages.packages} ==
          std::vector{Strings{"."}, Strings{"pytest>=8", "-r tests/needs.txt"}, words("a b"), words("dev"),
                      words("gcc libc6-dev")});
    CHECK_THAT(project.spec_of<VerifySpec>("3.12", "verify-wheel").entries.back().command.script,
               Contains("cp -R --parents check.py"));

    CHECK_THAT(project.recipe, Contains("packages: [zlib1g-dev]") && Contains("add their packages: odd") &&
                                   Contains("# - dependency-versions:") && Contains("# - before-all:") &&
                                   !Contains("never"));
    CHECK_THAT(project.said, Contains("warning: wheels for musllinux, PyPy, macOS, Windows are not supported"));
}

TEST_CASE("imported commands fail and see each other's files as they do under cibuildwheel") {
    const auto passes = [](const std::string& options) {
        const Initialised project{
            {{"pyproject.toml", project_table + "[tool.cibuildwheel]\n" + options}, {"source/t", ""}}};
        const std::string script = project.spec_of<VerifySpec>("3.11", "verify-wheel").entries.at(0).command.script;
        fs::create_directory(project / "empty");
        return run_process({.argv = {"bash", "-euo", "pipefail", "-c", script},
                            .env = {{"SOURCE_DIR", project / "source"}},
                            .folder = project / "empty"})
            .ok();
    };
    CHECK_FALSE(passes("test-command = ['false && true', 'true']"));
    CHECK_FALSE(passes("before-test = ['false && true', 'true']\ntest-command = 'true'"));
    CHECK(passes(
        "before-test = 'touch made'\ntest-environment = {P = '{project}/made'}\ntest-command = 'cat $P {project}/t'"));
    CHECK(passes("before-test = 'touch made'\ntest-sources = ['made', 't']\ntest-command = 'cat made t'"));
}

TEST_CASE("init takes a frontend's settings, and comments on the rest of it and of the repair") {
    const auto recipe = [](const std::string& options) {
        return Initialised{{{"pyproject.toml", project_table + "[tool.cibuildwheel]\n" + options}}}.recipe;
    };
    CHECK_THAT(
        recipe("build-frontend = {name = 'build', args = ['-Ca=-Db=c', '-C', 'd=e', '--config-setting=f=g', '--odd']}"),
        Contains("a: \"-Db=c\"\n      d: e\n      f: g\n") && Contains("# - build-frontend: `--odd`"));
    CHECK_THAT(recipe("build-frontend = 'pip; args: --no-build-isolation'"), Contains("isolation: false"));
    CHECK_THAT(recipe("repair-wheel-command = ''"), Contains("platform: linux"));
    CHECK_THAT(recipe("repair-wheel-command = 'auditwheel repair --plat x {wheel}'"),
               Contains("# - repair-wheel-command"));
    CHECK_THAT(recipe("environment = {AUDITWHEEL_PLAT = 'manylinux2014_${AUDITWHEEL_ARCH}'}"),
               Contains("sysroot: 2.17") && !Contains("AUDITWHEEL"));
}

TEST_CASE("init finds a version that lies in a file of its own") {
    const auto version = [](const std::string& table, const std::string& file, const std::string& text) {
        return Initialised{
            {{"pyproject.toml", table + "[project]\nname = 'demo'\n"}, {"demo/__init__.py", ""}, {file, text}}}
            .planned.version.text();
    };
    CHECK(version("", "demo/_version.py", "__version__ = '1.2'") == "1.2");
    CHECK(version("[tool.hatch.version]\npath = 'v.py'\n", "v.py", "VERSION = '1.3'") == "1.3");
    CHECK(version("[tool.scikit-build.metadata.version]\ninput = 'v.h'\n", "v.h",
                  "#define V_MAJOR 2\n#define V_MINOR 1\n#define V_PATCH 0") == "2.1.0");
    CHECK(version("[build-system]\nrequires = ['meson-python']\n", "meson.build", "project('demo', version: '1.4')") ==
          "1.4");
}

TEST_CASE("of a table that is only for musllinux, init takes the tests and not the build's settings") {
    const Initialised project{
        {{"pyproject.toml", project_table + "[tool.cibuildwheel]\nbuild = 'cp313-musllinux*'\ntest-command = "
                                            "'check'\nenvironment = {CXXFLAGS = '-static'}"}}};
    CHECK_THAT(project.recipe,
               Contains("run: check") && !Contains("-static") && Contains("written for musllinux alone"));
}

TEST_CASE("init writes the tags that the project declares") {
    const auto name = [](const std::string& pyproject, const std::string& setup) {
        return split(Initialised{{{"pyproject.toml", pyproject + project_table}, {"setup.py", setup}}}
                         .planned.artifacts.at(0)
                         .file,
                     ' ')
            .front();
    };
    const std::string scikit = "[build-system]\nbuild-backend = 'scikit_build_core.build'\n[tool.scikit-build]\n";
    CHECK(name("", "o = {'bdist_wheel': {'py_limited_api': 'cp36'}}\nsetup(ext_modules=x)") ==
          "demo-1.0-cp36-abi3-manylinux*.whl");
    CHECK(name("", "setup(ext_modules=x, options={'bdist_wheel': {'py_limited_api': tag}})") == "demo-1.0-*-*-*.whl");
    CHECK(name(scikit + "wheel.py-api = 'cp310.cp315t'\n", "") == "demo-1.0-cp310-abi3-manylinux*.whl");
    CHECK(name(scikit + "wheel.py-api = 'py3'\n", "") == "demo-1.0-py3-none-*.whl");
    CHECK(name("[build-system]\nbuild-backend = 'mesonpy'\n[tool.meson-python]\nlimited-api = true\n", "") ==
          "demo-1.0-cp311-abi3-manylinux*.whl");
    CHECK(name("[build-system]\nrequires = ['Cython']\nbuild-backend = 'own'\n", "") ==
          "demo-1.0-cp311-cp311-manylinux*.whl");
}

TEST_CASE("init leaves CMake and pybind11 to an isolated build, and finds the project's tests") {
    const Initialised project{{{"pyproject.toml", "[build-system]\nrequires = ['scikit-build-core', 'pybind11']\n" +
                                                      project_table + "[dependency-groups]\ntest = []\n"},
                               {"CMakeLists.txt",
                                "cmake_minimum_required(VERSION 3.30)\nproject(demo)\nfind_package(pybind11 "
                                "REQUIRED)\nfind_package(ZLIB REQUIRED)"},
                               {"tests/unit/test_a.py", ""}}};
    CHECK_THAT(project.recipe, Contains("packages: [zlib1g-dev]\n") && !Contains("cmake") &&
                                   Contains("sdist: {project: .}") &&
                                   Contains("- run: python -m pytest tests\n    sources: [tests, pyproject.toml]\n    "
                                            "requires: [pytest]\n    groups: [test]"));
}

TEST_CASE("pinned test requirements get a compiler, or only the oldest Python if the table has no command") {
    const std::string table = project_table + "[tool.cibuildwheel]\n";
    CHECK_THAT((Initialised{{{"pyproject.toml", table + "test-command = 'x'\ntest-requires = 'coverage==7'"}}}.recipe),
               Contains("packages: [gcc, libc6-dev]"));
    CHECK_THAT(
        (Initialised{{{"pyproject.toml", table}, {"tests/test_a.py", ""}, {"requirements/test.txt", "coverage==7"}}}
             .recipe),
        Contains("- if: python == '3.10'\n    run: python -m pytest tests") && !Contains("gcc"));
}

TEST_CASE("init takes what the tests need from tests_require, if nothing newer says it") {
    const auto recipe = [](const std::string& file, const std::string& text, const std::string& table = "") {
        return Initialised{{{"pyproject.toml", project_table + table}, {"tests/a_test.py", ""}, {file, text}}}.recipe;
    };
    const std::string setup = "setup(tests_require = [\n  'a<7',  # it's old\n  \"b[c]\", 'pytest'], x=['y'])";
    CHECK_THAT(recipe("setup.py", setup), Contains("requires: [a<7, \"b[c]\", pytest]\n"));
    CHECK_THAT(recipe("setup.py", setup, "[dependency-groups]\ntest = []"), Contains("requires: [pytest]\n"));
    CHECK_THAT(recipe("setup.py", "setup(tests_require=needs, x=['y'])"), Contains("requires: [pytest]\n"));
    CHECK_THAT(recipe("setup.cfg", "[options]\ntests_require =\n  a>=1  # why\n# c\n\tb\nzip_safe = no\n  x\n"),
               Contains("requires: [a>=1, b, pytest]\n"));
}

TEST_CASE("init names no file for the tests that the source lacks") {
    const std::string table = project_table + "[tool.cibuildwheel]\n";
    const Initialised lacking{
        {{"pyproject.toml", table + "test-sources = ['tests', 'helper.py']\ntest-command = 'python -m unittest'"},
         {"tests/test_a.py", ""}}};
    CHECK(lacking.spec_of<VerifySpec>("3.11", "verify-wheel").entries.empty());
    CHECK_THAT(lacking.recipe, Contains("# - test-sources: this folder has no helper.py"));
    CHECK_THAT(lacking.said, Contains("warning: test-sources: this folder has no helper.py"));

    const Initialised writing{
        {{"pyproject.toml",
          table + "test-sources = ['a']\ntest-command = 'check {project}/b {project}/c* --report={project}/out.xml'"},
         {"a", ""},
         {"b", ""}}};
    CHECK(writing.spec_of<VerifySpec>("3.11", "verify-wheel").entries.at(0).needs.sources == words("a b c*"));
}

TEST_CASE("init offers only what this machine can build, or PyPA's image when asked") {
    const Variables files{{"pyproject.toml", project_table + "[tool.cibuildwheel]\n"}};
    const Initialised plain{files, false};
    CHECK(plain.pythons() == Strings{"3.11"});
    CHECK_THAT(plain.recipe, Contains("# sysroot: 2.28") && Contains("once micromamba is on PATH"));
    const Initialised pypa{files, false, "--distro manylinux_2_28"};
    CHECK(pypa.pythons().size() == 8);
    CHECK_THAT(pypa.recipe, !Contains("sysroot"));
}

}  // namespace slipway::test
