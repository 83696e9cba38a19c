#include "harness/project.hpp"

namespace slipway::test {
namespace {

// Its script packs with dpkg-deb, as a project's own would.
struct OwnPackages : Project {
    explicit OwnPackages(const std::string& packages, const std::string& build = {})
        : Project{fmt::format("name: x\nversion: 1.0\ninputs: {{after: ':'}}\nsource: {{path: src}}\n"
                              "build: {{run: 'sh pack.sh; eval \"$AFTER\"', env: {{AFTER: '${{{{ inputs.after }}}}'}}, "
                              "{}}}\npackages: {{{}}}\n",
                              build, packages)} {
        write("src/pack.sh", R"sh(mkdir -p tree/DEBIAN tree/opt/x/bin out
printf '#!/bin/sh\n' >tree/opt/x/bin/x; chmod +x tree/opt/x/bin/x
printf 'Package: x\nVersion: 1.0-7\nArchitecture: all\nMaintainer: A <a@example.org>\nDescription: x\n' >tree/DEBIAN/control
dpkg-deb --root-owner-group -b tree out
sha256sum out/x_1*.deb
)sh");
    }
};

}  // namespace

TEST_CASE("the packages that a build has made are taken as they are, and never one that came with the source") {
    const OwnPackages project{"deb: {from: 'out/*.deb'}"};
    project.write("src/out/x_0.9_all.deb", "old");
    const auto after = [&](const std::string& script) {
        return project.fails("build --set after=" + replace_all(script, " ", "${IFS}"));
    };
    for (const char* script : {":", "chmod -R g+w .", "mv out/x_0.9_all.deb out/new.deb"})
        CHECK_THAT(after(script), Contains("out/x_0.9_all.deb came with the source"));
    project.edit("slipway.yaml", "{path: src}", "{path: src, exclude: out}");
    project.succeeds("build");
    const Artifact made = project.artifact(Format::deb);
    CHECK(made.file == "x_1.0-7_all.deb");
    CHECK_THAT(read_file(project / "dist/logs/x/build.log"), Contains(made.sha256));

    CHECK_THAT(after("rm out/x_1*"), Contains("the build left no file that matches 'out/*.deb'"));
    CHECK_THAT(after("mv out real;ln -s real out"), Contains("the build left no file that matches"));
    CHECK_THAT(after("tar -cf out/y.deb pack.sh"), Contains("y.deb is not a valid deb"));
    project.edit("slipway.yaml", "out/*.deb", "*/x_1*");
    CHECK_THAT(after("cp -r out again"), Contains("has the name of another file"));
    CHECK_THAT(after("touch out/x_1.changes"), Contains("out/x_1.changes does not end in .deb"));
    project.edit("slipway.yaml", "*/x_1*", "$BUILD_DIR/*.deb");
    project.succeeds("build --set after=mv${IFS}out/x_1*${IFS}$BUILD_DIR");
}

TEST_CASE("the gate names the step that takes a build's own packages as the plan does") {
    const OwnPackages project{"deb: {from: 'out/*.deb'}"};
    project.write("slipway.yaml",
                  read_file(project / "slipway.yaml") + "publish: {allow-unverified: '*', apt: {folder: site}}\n");
    project.succeeds("build");
    project.edit("slipway.yaml", "out/*.deb", "out/x*.deb");
    CHECK_THAT(project.fails("publish"), Contains("collect: ") && !Contains("cpack"));
}

TEST_CASE(
    "a nightly reaches a repository only with a version that says so, and one that sorts wrongly gets a warning") {
    const OwnPackages project{"deb: {from: 'out/*.deb'}"};
    project.edit("slipway.yaml", "AFTER: ", "NATIVE: '${{ version.native }}', PLAIN: '${{ version }}', AFTER: ");
    project.write("slipway.yaml", read_file(project / "slipway.yaml") +
                                      "publish: {allow-unverified: '*', apt: {folder: site, keep: 1}}\n");
    const std::string nightly = "release --channel nightly --date 2025-01-0";
    CHECK_THAT(project.fails(nightly + "1"),
               Contains("would take x 1.0-7 for a release") && Contains("${{ version.native }}"));
    CHECK(project.shell("find . -name Packages").empty());

    project.edit("src/pack.sh", "dpkg-deb ", "sed -i s/1.0-7/$PLAIN-7/ tree/DEBIAN/control\ndpkg-deb ");
    CHECK_THAT(project.succeeds("build --channel nightly"), Contains("sorts above the release"));
    project.edit("src/pack.sh", "$PLAIN", "$NATIVE");
    for (const char* day : {"1", "2"}) CHECK_THAT(project.succeeds(nightly + day), !Contains("version"));
    CHECK(project.shell("grep ^Version site/*/Packages") == "Version: 1.0.0~~dev20250102-7\n");
    project.edit("src/pack.sh", "$NATIVE", "$NATIVE~~dev20200101");
    CHECK_THAT(project.succeeds("build"),
               Contains("but the project gives its packages the version 1.0.0~~dev20200101-7"));
}

TEST_CASE("a build on the host shares its mounts with the engines that it calls, and is tested in a clean container",
          "[slow]") {
    const OwnPackages project{"prefix: /opt/x, deb: {from: 'out/*.deb'}", "on-host: true"};
    const std::string is_on_host =
        fmt::format("test \"$(readlink /proc/self/ns/mnt)\" = '{}'", fs::read_symlink("/proc/self/ns/mnt").string());
    project.write("src/on-host.sh", is_on_host);
    project.write("slipway.yaml", read_file(project / "slipway.yaml") +
                                      "environment: {distro: debian-12}\nchecks: [{run: sh on-host.sh}]\n"
                                      "verify: [{run: 'x; test $HOSTNAME = slipway'}]\n");
    project.succeeds("release --set after=sh${IFS}on-host.sh");
    CHECK(project.artifact(Format::deb).verified == Verified::passed);
}

TEST_CASE("what cannot go with a build's own packages is refused") {
    const std::string deb = "deb: {from: a.deb}";
    CHECK_THAT(OwnPackages{deb + ", depends: a"}.refusal(),
               Contains("'depends' cannot change packages that the build has made"));
    CHECK_THAT(OwnPackages{"stgz: {from: a.sh, file: b.sh}"}.refusal(), Contains("'file' cannot change"));
    CHECK_THAT(OwnPackages{deb + ", packager: cpack"}.refusal(), Contains("remove 'packager'"));
    CHECK_THAT(OwnPackages{deb + ", rpm: {}"}.refusal(), Contains("it must make the rpm too"));
    CHECK_THAT(OwnPackages{deb + ", stgz: {}"}.refusal(), Contains("set 'packages.prefix'"));
    CHECK_THAT(OwnPackages{"deb: {from: ../a.deb}"}.refusal(), Contains("is not inside the source or the build"));
    for (const std::string key : {"packages: [a]", "setup: a", "sysroot: 2.28", "container: {source-dir: /a}"}) {
        CHECK_THAT(Project{"name: x\nbuild: {run: x, on-host: true}\nenvironment: {distro: debian-12, " + key + "}\n"}
                       .refusal(),
                   Contains("needs a build image"));
    }
    CHECK_THAT(OwnPackages(deb, "on-host: true, network: none").refusal(), Contains("cannot be cut off"));
    CHECK_THAT(Project{"name: x\nsource: {path: .}\nbuild: {cmake: {}, on-host: true}\n"}.refusal(),
               Contains("'on-host' is for a build by 'run'"));
}

}  // namespace slipway::test
