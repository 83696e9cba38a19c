#include "harness/containers.hpp"
#include "harness/github.hpp"
#include "harness/project.hpp"

namespace slipway::test {
namespace {

// A script in bin/, and a configuration file.
struct Tool : Project {
    Tool(const std::string& distro, const std::string& packages, const std::string& verify = "[{run: tool}]")
        : Project{fmt::format(R"(
name: tool
version: ${{{{ inputs.version }}}}
inputs: {{version: 2.0.0, more: ':', previous: ''}}
environment: {{distro: {}, packages: [cmake, g++, make]}}
build:
  env: {{MORE: '${{{{ inputs.more }}}}'}}
  run: |
    mkdir -p $DESTDIR$PREFIX/bin $DESTDIR/etc && cd $DESTDIR$PREFIX
    printf '#!/bin/sh\necho ${{{{ version }}}}\n' >bin/tool && chmod +x bin/tool
    if [[ {} ]]; then echo 'level=${{{{ version }}}}' >$DESTDIR/etc/tool.conf; else rmdir $DESTDIR/etc; fi
    eval "$MORE"
packages: {{upgrade-from: '${{{{ inputs.previous }}}}', {}}}
verify: {}
)",
                              distro, contains(packages, "deb:") ? "yes" : "''", packages, verify)} {}

    [[nodiscard]] std::string failure_with(const std::string& more, const Strings& flags = {}) const {
        Strings arguments{"release", "--set", "more=" + more};
        append(arguments, flags);
        const ProcessResult result = slipway_in(path(), arguments);
        INFO(result.err);
        REQUIRE(result.exit_code == 1);
        REQUIRE(manifest().artifacts.at(0).verified == Verified::failed);
        return manifest().artifacts.at(0).reason;
    }
};

const std::string system_formats = "deb: {}, rpm: {}";
const std::string link_to_library = R"(echo 'int f(void) { return 0; }' | cc -shared -fPIC -xc - -o $where/libpart.so
echo 'int f(void); int main(void) { return f(); }' | cc -xc - -L$where -lpart $rpath -o bin/tool)";

}  // namespace

TEST_CASE("a failing maintainer script and a leftover file are caught") {
    const std::string distro = GENERATE("debian-12", "debian-12-dnf");
    CHECK_THAT(Tool(distro, system_formats + ", scripts: {post-install: 'exit 7'}").failure_with(":"),
               Contains("install: ") && Contains("script") && Contains("7"));
    const Tool untidy{distro,
                      system_formats + ", scripts: {post-install: 'mkdir -p /var/lib/tool; touch /var/lib/tool/state'}",
                      "[{run: 'touch /made-by-a-test /opt/tool/too'}]"};
    CHECK_THAT(untidy.failure_with(":"), Contains("removal leaves /var/lib/tool/state;"));
}

TEST_CASE("an undeclared library, and one found only through the build tree, are caught") {
    const Tool tool{"debian-12", "deb: {}, find-dependencies: false, waive: rpath"};
    CHECK_THAT(tool.failure_with("echo 'int main(void) {}' | cc -xc - -Wl,--no-as-needed -lgomp -o bin/tool"),
               Contains("/opt/tool/bin/tool cannot find libgomp.so.1") && Contains("packages.depends"));
    CHECK_THAT(tool.failure_with("where=$BUILD_DIR rpath=-Wl,-rpath,$BUILD_DIR\n" + link_to_library),
               Contains("cannot find libpart.so"));
}

TEST_CASE("an installer that cannot be moved is caught, unless the recipe means it", "[slow]") {
    const Tool tool{"debian-12", "stgz: {}"};
    const std::string fixed_path = "where=. rpath=-Wl,-rpath,$PREFIX\n" + link_to_library;
    CHECK_THAT(tool.failure_with(fixed_path),
               Contains("move: ") && Contains("cannot find libpart.so") && Contains("relocatable: false"));
    tool.edit("slipway.yaml", "stgz: {}", "stgz: {relocatable: false}");
    CHECK_THAT(slipway_in(tool.path(), {"release", "--set", "more=" + fixed_path}), ExitedWithZero{});
}

TEST_CASE("a command that hangs is ended, and the next one runs", "[slow]") {
    const Tool tool{"debian-12", "stgz: {}", "[{name: stuck, run: 'sleep 600', timeout: 1s}, {run: echo the next}]"};
    CHECK_THAT(tool.failure_with(":"), Contains("stuck: timed out after 1.0s"));
    CHECK_THAT(read_file(tool / "dist/logs/debian-12/verify-stgz.log"), Contains("\nthe next\n"));
}

TEST_CASE("a test that needs a GPU is never shown as passed without one") {
    if (fs::exists("/dev/kfd")) return skip("this machine has a GPU");
    const Tool tool{"debian-12", "stgz: {}", "[{run: tool, needs-gpu: true}]"};
    CHECK_THAT(tool.fails("release"), Contains("it needs a GPU"));
    CHECK(tool.artifact(Format::stgz).verified == Verified::not_run);
    tool.edit("slipway.yaml", "needs-gpu: true", "needs-gpu: true, optional: true");
    CHECK_THAT(tool.succeeds("release"), Contains("not-run (optional)"));
}

TEST_CASE("an upgrade keeps edits, and a downgrade and a file conflict are caught", "[slow]") {
    const std::string distro = GENERATE("debian-12", "debian-12-dnf");
    const Tool tool{
        distro,
        system_formats + ", components: {extra: {paths: share, needs: [], if: \"contains(inputs.more, 'share')\"}}"};
    const std::string shares = "install -D /dev/null share/data; echo $0$RANDOM >share/data";
    tool.succeeds("build --set version=1.0.0 --out old");
    tool.succeeds("release --set previous=old");
    CHECK_THAT(tool.shell("cat dist/logs/*/verify-*.log"), Contains("== upgrade"));
    CHECK_THAT(tool.failure_with(":", {"--set", "previous=old", "--set", "version=1.0.0-rc1"}),
               Contains("does not sort higher than the previous 1.0.0"));

    // The file moves from a component that is no longer made into the main package.
    REQUIRE(
        slipway_in(tool.path(), {"build", "--set", "version=1.0.0", "--set", "more=" + shares, "--out", "split"}).ok());
    tool.edit("slipway.yaml", "contains(inputs.more, 'share')", "false");
    CHECK_THAT(tool.failure_with(shares, {"--set", "previous=split", "--set", "version=3"}),
               Contains("upgrade: ") && Contains("/opt/tool/share/data"));
}

TEST_CASE("wheels and installers are upgraded from the published release", "[slow]") {
    GithubStandIn github;
    const Tool tool{"debian-12", "stgz: {}, wheel: {}"};
    tool.edit("slipway.yaml", "upgrade-from: '${{ inputs.previous }}'", "upgrade-from: {github: example/saxpy}");
    tool.edit("slipway.yaml", "verify:", "publish: {github: {repository: example/saxpy, draft: false}}\nverify:");
    CHECK_THAT(tool.succeeds("release", github.env()), Contains("the previous release has no such artifact"));
    CHECK_THAT(tool.fails("release --set version=1.9", github.env()),
               Contains("verify-stgz") && Contains("verify-wheel") && Contains("does not sort higher"));
    CHECK_THAT(tool.succeeds("release --set version=2.1", github.env()), !Contains("not-run"));
}

TEST_CASE("packages that others built are verified: Debian's hello passes; a cut download and a foreign wheel do not",
          "[slow]") {
    const Project project{
        "name: others\ninputs: {file: 'hello_*.deb', run: hello}\nenvironment: {distro: debian-12}\n"
        "verify: [{install: {files: '${{ inputs.file }}'}, run: '${{ inputs.run }}'}]\n"};
    const CleanContainer debian{"debian-12"};
    std::ignore = debian.shell("run_apt update; run_apt download hello");
    project.shell(fmt::format(R"(cp {}/hello_*.deb .; head -c 20000 hello_*.deb >cut.deb
mkdir tree; touch tree/file; {} pack tree --name demo --version 1 --format wheel --out .; mv demo-*.whl demo-1-cp39-cp39-linux_$(uname -m).whl)",
                              debian.folder().string(), shell_quote(SLIPWAY_BINARY)));
    CHECK_THAT(project.succeeds("verify"), Contains("passed"));
    CHECK_THAT(read_file(project / "dist/logs/debian-12/verify.log"),
               Contains("Hello, world!") && Contains("== remove"));
    // The summary shows the end of the failed command, not of the removal after it.
    CHECK_THAT(project.fails("verify --set run=goodbye"),
               Contains("goodbye: command not found") && !Contains("== remove"));
    CHECK_THAT(lower(project.fails("verify --set file=cut.deb")), Contains("cut.deb: it is cut short"));
    CHECK_THAT(project.fails("verify --set file=*.whl"), Contains("not a supported wheel on this platform"));
}

TEST_CASE("requirements install in stages into one venv, and a failed test does not stop the next stage", "[slow]") {
    const Project project{R"(
name: staged
environment: {distro: debian-12, python: 3.11}
verify:
  - {install: {pip: 'first==1', find-links: wheels, index-url: 'file:///none'}, name: one, run: 'false'}
  - {install: {pip: second, find-links: wheels, index-url: 'file:///none'}, name: two, run: pip show first second}
  - {install: {pip: absent, index-url: 'file:///none', retries: 1, retry-wait: 1s}, name: three, run: 'true'}
)"};
    project.shell(
        fmt::format("mkdir tree; touch tree/file; for name in first second; do {} pack tree --name $name --version 1 "
                    "--format wheel --out wheels; done",
                    shell_quote(SLIPWAY_BINARY)));
    CHECK_THAT(project.fails("verify"),
               Contains("error: one: exit 1") && !Contains("error: two") && Contains("error: install absent"));
    CHECK_THAT(read_file(project / "dist/logs/debian-12-py3.11/verify.log"),
               Contains("Name: second") && Contains("Trying again") && !Contains("== three"));
}

}  // namespace slipway::test
