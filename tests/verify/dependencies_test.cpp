#include "harness/containers.hpp"
#include "harness/project.hpp"
#include "harness/servers.hpp"

namespace slipway::test {
namespace {

// A package that depends on `helper`, from a repository on loopback.
class DependentProject : public Project {
public:
    explicit DependentProject(const std::string& manager) : is_apt_{manager == "apt"} {
        offer("1.0.0", "first");
        server.emplace(*this / "repository");
        const std::string source =
            is_apt_
                ? "rm /etc/apt/sources.list; echo 'deb [trusted=yes] URL ./' >/etc/apt/sources.list"
                : R"(for d in /etc/yum.repos.d /etc/zypp/repos.d; do mkdir -p $d; printf '[r]\nbaseurl=URL\ngpgcheck=0\nautorefresh=1\n' >$d/r.repo; done)";
        write("distros/mine.yaml",
              fmt::format("image: {}\npackage-manager: {}\nformat: {}\nsetup:\n  run: |\n    {}\n",
                          CleanContainer{is_apt_ ? "debian-12" : "debian-12-" + manager}.image(), manager,
                          is_apt_ ? "deb" : "rpm", replace_all(source, "URL", server->url())));
        write("slipway.yaml", R"sh(
name: tool
version: 1.0.0
inputs: {round: 0, depends: helper}
environment: {distro: mine}
build: {run: 'mkdir -p $DESTDIR$PREFIX; echo ${{ inputs.round }} >$DESTDIR$PREFIX/round'}
packages: {deb: {}, rpm: {}, depends: '${{ inputs.depends }}'}
verify: [{run: 'text=$(cat /opt/helper/text); echo "helper is $text, installed at $(</installed)"'}]
)sh");
    }

    // Replaces what the repository has.
    void offer(const std::string& version, const std::string& text) {
        write("helper/text", text);
        write("post", "#!/bin/sh\ndate +%s%N >/installed\n");
        shell("rm -rf repository/*");
        succeeds(
            fmt::format("pack helper --name helper --version {} --prefix /opt/helper --post-install post --format {} "
                        "--out repository",
                        version, is_apt_ ? "deb" : "rpm"));
        // HTTP dates a file by the second.
        shell(is_apt_ ? "sleep 1; cd repository; dpkg-scanpackages . >Packages"
                      : "sleep 1; createrepo_c --quiet repository");
    }

    // Tests a new artifact, and returns what its entry printed.
    std::string test_next() {
        succeeds(next_release());
        return shell("grep -h '^helper is' dist/logs/*/verify*.log");
    }
    std::string next_release() { return fmt::format("release --set round={}", ++round_); }

    std::optional<FileServer> server;

private:
    bool is_apt_;
    int round_ = 0;
};

void expect_verdicts_of_a_clean_machine(const std::string& manager) {
    DependentProject project{manager};
    const std::string first = project.test_next();
    CHECK_THAT(first, Contains("helper is first"));
    // Not installed again, since the time is the same.
    CHECK(project.test_next() == first);
    // A package that forgets its dependency does not find it.
    CHECK_THAT(project.fails(project.next_release() + " --set depends="), Contains("/opt/helper/text: No such file"));

    // Without that image and the server's file, the kept download serves, unless it is damaged.
    const std::string forget_images =
        "for mark in $(grep -l dependencies .cache/images/*); do podman rmi localhost/slipway:${mark##*/}; rm $mark; "
        "done\n";
    project.shell(forget_images + "mkdir aside; mv repository/helper* aside");
    CHECK_THAT(project.test_next(), Contains("helper is first") && !Contains(first));
    project.shell(forget_images + R"(mv aside/* repository
find .cache/downloads/*/{debs,rpms} -type f 2>/dev/null -exec dd if=/dev/zero of={} bs=1 seek=300 count=99 conv=notrunc \; || :)");
    CHECK_THAT(project.test_next(), Contains("helper is first"));

    project.offer("1.0.0", "other bytes");
    CHECK_THAT(project.test_next(), Contains("helper is other bytes"));
    project.offer("2.0.0", "second");
    CHECK_THAT(project.test_next(), Contains("helper is second"));

    project.edit("slipway.yaml", "{distro: mine}", "{distro: mine, container: {network: none}}");
    project.fails(project.next_release());
    project.edit("slipway.yaml", ", container: {network: none}", "");
    project.server.reset();
    project.fails(project.next_release());
    CHECK(project.manifest().artifacts.at(0).verified == Verified::failed);
    project.shell(forget_images);
}

}  // namespace

TEST_CASE("apt's choice of dependencies is reused only while a clean machine would get the same", "[slow]") {
    expect_verdicts_of_a_clean_machine("apt");
}

TEST_CASE("the choice of dnf and zypper is reused only while a clean machine would get the same", "[slow]") {
    expect_verdicts_of_a_clean_machine(GENERATE("dnf", "zypper"));
}

}  // namespace slipway::test
