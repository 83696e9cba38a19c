#include <future>
#include <nlohmann/json.hpp>

#include "harness/containers.hpp"
#include "harness/project.hpp"
#include "harness/sources.hpp"

namespace slipway::test {
namespace {

struct Rerun : Project {
    explicit Rerun(const std::string& script, const std::string& more = {})
        : Project{"name: t\nversion: 1.0.0\nsummary: one\nsource: {path: .}\npackages: {archive: {file: a.tar.gz}}\n" +
                  more + "build:\n  run: |\n    mkdir -p $DESTDIR$PREFIX\n    " + script + "\n"} {
        write("data", "one\n");
    }

    // The kinds of the steps that did work, sources aside.
    [[nodiscard]] std::string ran(const std::string& arguments = "release", const Variables& env = {}) const {
        const ProcessResult result = run(arguments + " --json", env);
        INFO(result.err);
        REQUIRE(result.ok());
        Strings kinds;
        const nlohmann::json json = nlohmann::json::parse(result.out);
        for (const nlohmann::json& step : json.at("steps")) {
            if (step.at("state") != "cached" && step.at("kind") != "source") kinds.push_back(step.at("kind"));
        }
        return join(kinds, " ");
    }

    [[nodiscard]] nlohmann::json forecast(const std::string& kind, const std::string& flags = {}) const {
        const nlohmann::json json = nlohmann::json::parse(run("build --dry-run --json " + flags).out);
        for (const nlohmann::json& step : json.at("steps")) {
            if (step.at("kind") == kind) return {step.at("cached"), step.at("reason")};
        }
        return {};
    }

    [[nodiscard]] std::string packed() const { return trim(shell("tar -xOf dist/a.tar.gz data")); }
};

const std::string copy_data = "cp data $DESTDIR$PREFIX";
const std::string all_steps = "build package audit verify";

}  // namespace

TEST_CASE("another index or host compiler builds again, and another folder on PATH does not") {
    const TempDir tools;
    const auto tool = [&](const std::string& name, const std::string& text) {
        write_file(tools / name, "#!/bin/sh\necho " + text + "\n", 0755);
    };
    const Rerun project{"sh script >$DESTDIR$PREFIX/data"};
    project.write("script", "echo $PIP_INDEX_URL $(hipcc) $(helper)");
    Variables env{{"PATH", (tools / "bin:/usr/bin:/bin").string()}, {"PIP_INDEX_URL", "file:///6.2"}};
    tool("bin/hipcc", "6.2");
    tool("bin/helper", "a");
    project.succeeds("release", env);
    env["PIP_INDEX_URL"] = "file:///6.4";
    CHECK(project.ran("release", env) == all_steps);
    tool("bin/hipcc", "6.4");
    CHECK(project.ran("release", env) == all_steps);
    // No setting names this one.
    tool("bin/helper", "b");
    CHECK(project.ran("release", env) == all_steps);
    CHECK_THAT(read_file(project / "dist/logs/t/build.log"), Contains("build: the host's helper changed"));
    CHECK(project.packed() == "file:///6.4 6.4 b");
    tool("more/unrelated-tool", "x");
    env["PATH"] = (tools / "more:").string() + env["PATH"];
    CHECK(project.ran("release", env).empty());
}

TEST_CASE("an edit of the recipe or a new Slipway runs only what depends on it") {
    const Rerun project{copy_data + "; test ! -d .git || test -z \"$(git status --porcelain)\""};
    if (GENERATE(false, true)) git_shell(project.path(), "git init -q; echo .cache >.gitignore; commit");
    project.succeeds("release");
    project.edit("slipway.yaml", "name: t\n", "# A comment.\nname: t\n");
    CHECK(project.ran().empty());
    project.edit("slipway.yaml", "summary: one", "summary: two");
    // An archive has no summary, so its bytes stay the same, and the rerun stops there.
    CHECK(project.ran() == "package");
    project.edit("slipway.yaml", "cp data", "cp -v data");
    CHECK(project.ran() == "build");

    const TempDir elsewhere;
    shell(elsewhere.path(),
          fmt::format("objcopy --remove-section .note.gnu.build-id {} slipway", shell_quote(SLIPWAY_BINARY)));
    CHECK_THAT(project.shell(shell_quote((elsewhere / "slipway").string()) + " release --cache-dir .cache"),
               Contains(" 0 steps run"));
}

TEST_CASE("a recipe whose build names the recipe's file has it as an input") {
    const Rerun project{"cp slipway.yaml $DESTDIR$PREFIX/data"};
    project.succeeds("build");
    project.edit("slipway.yaml", "name: t\n", "# A comment.\nname: t\n");
    project.succeeds("build");
    CHECK_THAT(project.packed(), Contains("# A comment."));
}

TEST_CASE("what the source excludes is not copied, and git does not miss it") {
    const Rerun project{
        "{ find . -name .git -prune -o -type f -print | sort; git status --porcelain; } >$DESTDIR$PREFIX/data"};
    const std::string origin = GENERATE("path", "git");
    project.edit("slipway.yaml", "{path: .}", "{" + origin + ": ., exclude: [docs/, '*.md', .gitignore]}");
    git_shell(project.path(),
              "mkdir -p docs src/docs; touch docs/a src/{docs/b,c.md}; git init -q; echo .cache >.gitignore; commit");
    project.succeeds("release");
    CHECK(project.packed() == "./data\n./slipway.yaml\n./src/docs/b");
    project.write("docs/a", "edited");
    CHECK(project.ran().empty());
    project.edit("slipway.yaml", "docs/", "../docs");
    CHECK_THAT(project.refusal(), Contains("'../docs' is not a pattern of paths inside the source"));
}

TEST_CASE("without history and with a fixed epoch, a commit elsewhere compiles nothing") {
    const Rerun project{copy_data + "; test ! -e .git"};
    project.edit("slipway.yaml", "{path: .}", "{path: ., exclude: [.git, docs], epoch: 1700000000}");
    git_shell(project.path(), "git init -q; echo .cache >.gitignore; commit");
    project.succeeds("release");
    git_shell(project.path(), "touch docs; git add docs; GIT_COMMITTER_DATE='1800000000 +0000' git commit -qm docs");
    CHECK(project.ran().empty());
    CHECK(project.manifest().cells.at(0).source.commit == trim(project.shell("git rev-parse HEAD")));
}

TEST_CASE("the dry run, the log and the report say which input makes a step run") {
    const Rerun project{copy_data, "inputs: {o: 2}\n"};
    project.edit("slipway.yaml", "build:\n", "build:\n  env: {CFLAGS: '-O${{ inputs.o }}'}\n");
    CHECK(project.forecast("build") == nlohmann::json{false, "it has not run before"});
    CHECK(project.shell("ls -A") == "data\nslipway.yaml\n");
    project.succeeds("build");
    CHECK(project.forecast("package") == nlohmann::json{true, ""});
    CHECK(project.forecast("build", "--refresh") == nlohmann::json{false, "--refresh was given"});
    CHECK(project.forecast("build", "--set o=3") ==
          nlohmann::json{false, "--set o is now '3'; build: env.CFLAGS was '-O2' and is now '-O3'"});
    project.write("data", "two\n");
    const std::string reason = "source: the file data changed";
    CHECK_THAT(project.succeeds("release --dry-run"),
               Contains("to run  build") && Contains(reason) && Contains("'build' runs first"));
    CHECK(project.packed() == "one");
    CHECK_THAT(project.succeeds("build --json"), Contains("\"reason\": \"" + reason));
    for (const char* file : {"logs/t/build.log", "logs/t/package.log", "report.html"})
        CHECK_THAT(read_file(project / "dist" / file), Contains(reason));
    project.shell("rm -r .cache/outputs");
    CHECK(project.forecast("build") == nlohmann::json{false, "its result is no longer in the cache"});
}

TEST_CASE("an install test that waits for a GPU is cached until there is one") {
    if (fs::exists("/dev/kfd") || fs::exists("/dev/nvidiactl")) return skip("this machine has a GPU");
    const Rerun project{copy_data, "verify: [{formats: archive, run: 'false', needs-gpu: true, optional: true}]\n"};
    project.succeeds("release");
    CHECK(project.ran().empty());
    CHECK_THAT(project.succeeds("verify"), Contains("it needs a GPU, and there is none"));
}

TEST_CASE("another run's --refresh does not take a result from a run that is using it") {
    const TempDir marks;
    const Project project{fmt::format(R"(
name: t
version: 1.0.0
matrix: {{v: [a, b]}}
build:
  run: |
    mkdir -p $DESTDIR$PREFIX; echo $RANDOM$RANDOM | tee $DESTDIR$PREFIX/data >{0}/${{{{ matrix.v }}}}
    until test ${{{{ matrix.v }}}} = a -o -e {0}/go; do sleep 0.05; done
packages: {{archive: {{file: '${{{{ matrix.v }}}}.tar'}}}}
)",
                                      marks.path().string())};
    // With one job, it has built a and not yet packed that while b waits.
    auto first = std::async(std::launch::async, [&] { return project.run("build -j1 --out one"); });
    while (!fs::exists(marks / "b") && first.wait_for(std::chrono::milliseconds{20}) != std::future_status::ready) {
    }
    const std::string built_first = read_file(marks / "a");
    CHECK_FALSE(fs::exists(project / "one/a.tar"));
    CHECK_THAT(project.run("build --only t-a --out two --refresh"), ExitedWithZero{});
    write_file(marks / "go", "");
    CHECK_THAT(first.get(), ExitedWithZero{});
    CHECK(project.shell("tar -xOf one/a.tar data") == built_first);
    CHECK(project.shell("tar -xOf two/a.tar data") == read_file(marks / "a"));
}

TEST_CASE("a wheel's build on the host cannot write to the native build") {
    const Rerun project{"echo 'VALUE = 1' >$DESTDIR$PREFIX/native.py"};
    const std::string python =
        trim(project.shell("/usr/bin/python3 -c 'import sys; print(\"%d.%d\" % sys.version_info[:2])'"));
    project.edit(
        "slipway.yaml", "packages: {",
        "environment: {python: '" + python + "'}\npackages: {wheel: {project: ., isolation: false, platform: any}, ");
    project.write(
        "setup.py",
        "import os, sys, setuptools\nsys.path.append(os.environ['NATIVE_PREFIX'])\nimport native\n"
        "assert os.path.exists(native.__cached__)\nsetuptools.setup(name='t', version='1.0.0', py_modules=[])\n");
    const Variables env{{"PATH", "/usr/bin:/bin"}};
    project.succeeds("build", env);
    CHECK(project.shell("find .cache/outputs -name '*.pyc'; tar -tf dist/a.tar.gz") == "native.py\n");
    CHECK(project.ran("build", env).empty());
}

TEST_CASE("git's index in the source has the same bytes in every cache") {
    const Rerun project{"git diff-index --quiet HEAD -- data; sha256sum <.git/index >$DESTDIR$PREFIX/data"};
    git_shell(project.path(), "git init -q; echo .cache >.gitignore; commit; touch untracked");
    project.succeeds("build --cache-dir .cache/1");
    const std::string first = project.packed();
    project.succeeds("build --cache-dir .cache/2");
    CHECK(project.packed() == first);
}

TEST_CASE("a build as another user keeps every mode, and its files go back to the caller") {
    const Rerun project{
        "test $EUID = 1234; test -z \"$(find /slipway ! -type l -perm -o+w)\"; stat -c %a data . "
        ">$DESTDIR$PREFIX/data; install -m 2750 data $DESTDIR$PREFIX/special",
        "environment: {distro: debian-12, container: {user: '1234:1234'}}\n"
        "checks: [{run: 'test $(stat -c %a $DESTDIR$PREFIX/special) = 2750; touch $BUILD_DIR/a'}]\n"};
    project.succeeds("release");
    CHECK(project.packed() == "644\n755");
    CHECK_THAT(project.shell("tar -tvf dist/a.tar.gz special"), Contains("-rwxr-s---"));
    CHECK(project.shell("find .cache/outputs ! -user $EUID -o ! -type l -perm -o+w").empty());
}

}  // namespace slipway::test
