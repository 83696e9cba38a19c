#include "harness/containers.hpp"

#include <csignal>
#include <thread>

#include "harness/github.hpp"
#include "harness/project.hpp"

namespace slipway::test {
namespace {

const std::string in_debian =
    "name: tool\nversion: 1.0.0\nenvironment: {distro: debian-12, packages: [cmake, g++, make]}\n";

}  // namespace

TEST_CASE("an artifact that installs but cannot run fails verify, and publish refuses it") {
    const GithubStandIn github;
    // The library is in the build image, but not in the package or the clean image.
    const Project project{in_debian + R"(
build:
  run: |
    mkdir -p "$DESTDIR$PREFIX/bin"
    echo 'int f(void) { return 0; }' | cc -shared -fPIC -xc - -o /usr/lib/libforgotten.so
    echo 'int f(void); int main(void) { return f(); }' | cc -xc - -lforgotten -o "$DESTDIR$PREFIX/bin/tool"
packages: {stgz: {}}
verify: [{run: tool}, {name: later, run: 'echo still runs'}]
publish: {github: {repository: example/saxpy}, allow-unverified: '*'}
)"};
    project.succeeds("build");
    CHECK_THAT(project.fails("verify"),
               Contains("/opt/tool/bin/tool cannot find libforgotten.so") && Contains("tool: exit 127"));
    CHECK_THAT(project.shell("cat dist/logs/*/verify-stgz.log"), Contains("\nstill runs\n"));
    CHECK(project.artifact(Format::stgz).verified == Verified::failed);
    CHECK_THAT(project.fails("publish", github.env()), Contains("failed"));
    CHECK(github.writes() == 0);
}

TEST_CASE("a container sees values as text, and no token") {
    const Project project{in_debian + R"(
inputs: {text: ''}
checks:
  - env: {TEXT: '${{ inputs.text }}'}
    run: printf '<%s>\n' "$TEXT"; env; cat /proc/1/environ
)"};
    const std::string text = "it's $(id) `id` \"x\"\n\\";
    REQUIRE_THAT(slipway_in(project.path(), {"build", "--set", "text=" + text}, {{"GH_TOKEN", "secret-token"}}),
                 ExitedWithZero{});
    CHECK_THAT(read_file(project / "dist/logs/debian-12/checks.log"),
               Contains("<" + text + ">") && Contains("SOURCE_DATE_EPOCH=") && !Contains("secret-token"));
}

TEST_CASE("a Debian image is made although the caller left many files open") {
    const Project project{"name: tool\nversion: 1.0.0\nenvironment: {distro: own}\nchecks: [{run: 'true'}]\n"};
    // An image that no other test uses, since it is made again.
    project.write("distros/own.yaml",
                  fmt::format("extends: debian-12\nmirrors: ['deb {} bookworm main']\n", debian_archive()));
    Command command = slipway_command(project.path(), {"build", "--refresh"});
    command.argv.insert(command.argv.begin(), {"bash", "-c", R"(exec "$@" 3<&0 4<&0 5<&0 6<&0 7<&0 8<&0 9<&0)", "-"});
    CHECK_THAT(run_process(command), ExitedWithZero{});
}

TEST_CASE("Ctrl-C removes the run's containers, and so does the run after a kill") {
    const int signal = GENERATE(SIGINT, SIGKILL);
    const Project project{in_debian + "inputs: {pause: 600}\nbuild: {run: 'touch ready; sleep ${{ inputs.pause }}'}\n"};
    std::string containers;
    std::string while_running;
    Command command = slipway_command(project.path(), {"build"});
    {
        std::jthread sender;
        command.on_start = [&](pid_t id) {
            sender = std::jthread{[&, id] {
                const ProcessResult run = run_process(
                    {.argv = {"bash", "-c",
                              "until [ -e .cache/work/*/source/ready ]; do sleep 0.1; done; ls .cache/runs"},
                     .folder = project.path(),
                     .timeout = Seconds{600}});
                containers = "podman ps --all --quiet --filter label=slipway.owner=" + trim(run.out);
                while_running = project.shell(containers);
                ::kill(id, signal);
            }};
        };
        CHECK(run_process(command).exit_code == 128 + signal);
    }
    CHECK(words(while_running).size() == 1);
    if (signal == SIGKILL) project.succeeds("build --set pause=0");
    CHECK(project.shell(containers).empty());
}

}  // namespace slipway::test
