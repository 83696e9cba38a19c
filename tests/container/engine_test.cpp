#include "container/engine.hpp"

#include <unistd.h>

#include "harness/containers.hpp"
#include "harness/project.hpp"

namespace slipway::test {
namespace {

// The environment of a podman that fails the first `times` calls with this argument, and says `message`.
Variables failing_podman(const Project& project, const std::string& argument, int times, const std::string& message) {
    write_file(project / "bin/podman",
               fmt::format(R"sh(#!/bin/sh
case " $* " in *' {} '*)
    echo >>"$0.calls"
    if [ "$(wc -l <"$0.calls")" -le {} ]; then echo {} >&2; exit 125; fi
esac
exec {} "$@"
)sh",
                           argument, times, shell_quote(message), find_program("podman")->string()),
               0755);
    return {{"PATH", (project / "bin:").string() + environment_variable("PATH")}};
}

const std::string one_check = "name: t\nenvironment: {distro: debian-12}\nchecks: [{run: 'true'}]\n";
// How podman 4.3 ends `podman images` when another process has removed an image meanwhile.
const std::string removed_meanwhile = "Error: retrieving label for image \"61df\": image not known";

}  // namespace

TEST_CASE("an image is found by its tag, and a missing one is no error") {
    const CleanContainer container{"debian-12"};
    const Engine engine{"podman", random_name()};
    CHECK(engine.find_image(container.image()).value_or("").size() == 64);
    CHECK_FALSE(engine.find_image("localhost/slipway:" + random_name()).has_value());
}

TEST_CASE("a run asks the engine for all of its images in one call, also if some are missing") {
    const Project project{
        "name: t\nenvironment: {distro: debian-12, setup: ': ${{ matrix.n }}'}\nmatrix: {n: [one, two]}\n"
        "checks: [{run: 'true'}]\n"};
    project.succeeds("build --engine podman");
    project.succeeds("build --engine podman --cache-dir .other", failing_podman(project, "inspect", 0, ""));
    CHECK(read_file(project / "bin/podman.calls") == "\n");

    const CleanContainer container{"debian-12"};
    const std::string id = Engine{"podman", random_name()}.find_image(container.image()).value_or("");
    const Variables found = Engine{"podman", random_name()}.find_images({"localhost/slipway:" + random_name(), id});
    CHECK(found.contains(id));
}

TEST_CASE("a build goes on while another process removes images") {
    const Project project{one_check};
    project.succeeds("build --engine podman", failing_podman(project, "images", 1000, removed_meanwhile));
    CHECK(project.manifest().images.size() == 1);
}

TEST_CASE("clean lists the images again if one is removed meanwhile, but not for ever") {
    const Project project{one_check};
    project.succeeds("build --engine podman");
    CHECK_THAT(project.succeeds("clean --engine podman", failing_podman(project, "images", 3, removed_meanwhile)),
               Contains("images"));
    CHECK_THAT(project.fails("clean --engine podman", failing_podman(project, "images", 1000, removed_meanwhile)),
               Contains("image not known"));
}

TEST_CASE("an engine that cannot be asked is not taken for one that lacks the image") {
    const Project project{one_check};
    CHECK_THAT(project.fails("build --engine podman", failing_podman(project, "inspect", 1, "database is locked")),
               Contains("database is locked"));
}

TEST_CASE("a container sees only its own processes, whatever podman's default is") {
    // Root's containers are removed without the kill, so a failure here harms nothing.
    if (::geteuid() != 0) return skip("sharing the host's processes is tried only as root");
    const Project project{"name: t\nenvironment: {distro: debian-12}\nchecks: [{run: 'xargs -0 </proc/1/cmdline'}]\n"};
    write_file(project / "containers.conf", "[containers]\npidns = \"host\"\n");
    project.succeeds("build --engine podman", {{"CONTAINERS_CONF", project / "containers.conf"}});
    CHECK_THAT(read_file(project / "dist/logs/debian-12/checks.log"), Contains("do sleep 86400"));
}

}  // namespace slipway::test
