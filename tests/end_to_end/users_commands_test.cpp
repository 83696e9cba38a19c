// `passed` must mean that what a user types works.
#include "harness/project.hpp"
#include "steps/counterparts.hpp"
#include "support/web/markup.hpp"

namespace slipway::test {
namespace {

// The script runs in the installed prefix, which has bin/.
Project demo_that_installs(const std::string& script, const std::string& rest) {
    return Project{fmt::format(R"(name: demo
version: ${{{{ inputs.version }}}}
inputs: {{version: 2.0.0, previous: '', distro: debian-12}}
environment: {{distro: '${{{{ inputs.distro }}}}'}}
build:
  run: |
    mkdir -p $DESTDIR$PREFIX/bin; cd $DESTDIR$PREFIX
    {}
{}
)",
                               replace_all(script, "\n", "\n    "), rest)};
}

// `shell` is the command without its `-c`.
void expect_install_hint_to_work(const Project& project, Strings shell, const std::string& program) {
    append(shell, Strings{"-c", program});
    const ProcessResult before = slipway_in(project.path(), shell);
    CHECK_THAT(before.err, Contains("No such file"));
    shell.back() = first_between(before.err, "To install it: ", "\n") + " && " + program;
    CHECK_THAT(slipway_in(project.path(), shell), ExitedWithZero{});
}

}  // namespace

TEST_CASE("a pre-install script that uses a dependency fails as apt-get install does, until that is a pre-dependency",
          "[slow]") {
    const Project project = demo_that_installs(
        "touch file",
        "packages: {deb: {}, depends: netcat-traditional, scripts: {pre-install: 'nc -h 2>&1 | grep -q connect'}}");
    CHECK_THAT(project.fails("release"), Contains("install in one command: ") && Contains("packages.pre-depends"));
    project.edit("slipway.yaml", "depends:", "pre-depends:");
    project.succeeds("release");
}

TEST_CASE("a service with its own user installs, upgrades and is removed cleanly", "[slow]") {
    const Project project = demo_that_installs(R"sh(cp /bin/true bin/demod
install -d $DESTDIR/var/lib/demo; install -o daemon -g daemon -m 6755 /usr/bin/id bin/who
printf '[Service]\nUser=demo\nExecStart=/opt/demo/bin/demod\n[Install]\nWantedBy=multi-user.target\n' |
  install -D -m 644 /dev/stdin $DESTDIR/usr/lib/systemd/system/demo.service
echo '{"version": "${{ version }}"}' | install -D -m 640 /dev/stdin $DESTDIR/etc/demo/demo.json)sh",
                                               R"sh(packages:
  upgrade-from: ${{ inputs.previous }}
  pre-depends: {deb: passwd}
  depends: {deb: systemd}
  files:
    - {path: /var/lib/demo, owner: demo, group: demo, mode: 0750}
    - {path: /etc/demo/*, group: demo}
    - {path: bin/demod, capabilities: cap_net_bind_service=ep}
  scripts:
    pre-install: getent passwd demo || useradd --system --user-group demo
    post-install: if command -v systemctl; then systemctl enable demo; fi
    pre-remove: if [ "$1" = remove ]; then systemctl disable demo; fi
  deb: {}
  rpm: {}
  stgz: {exclude: [/usr/lib/systemd, /var/lib/demo, /etc]}
verify:
  - formats: [deb, rpm]
    run: |
      test "$(stat -c '%U:%G %a' /var/lib/demo /etc/demo/demo.json | xargs)" = 'demo:demo 750 root:demo 640'
      test "$(who -un) $(wc -l </etc/demo/demo.json)" = 'daemon 1'
      if command -v systemctl; then systemctl is-enabled demo; systemd-analyze verify demo.service; fi
      if command -v getcap; then
        getcap $PREFIX/bin/demod | grep cap_net_bind_service
      else
        rpm -q --filecaps demo | grep cap_net_bind_service
        if { rpm -V demo || :; } | grep -v demo.json; then exit 1; fi
      fi)sh");
    const std::string distro = GENERATE(" --set distro=debian-12", " --set distro=debian-12-dnf");
    project.succeeds("build --set version=1.0.0 --out old" + distro);
    CHECK_THAT(project.succeeds("release --set previous=old" + distro),
               !Contains("(optional)") && !Contains("warning: verify"));
    CHECK_THAT(project.shell("cat dist/logs/*/verify-[dr]*.log"), Contains("== remove (after the upgrade)"));

    project.edit("slipway.yaml", "pre-install: getent", "post-remove: exit; getent");
    CHECK_THAT(project.fails("release" + distro),
               Contains("does not belong to") && Contains("pre-install script must create"));
}

TEST_CASE("the verify entries run again after an upgrade, which also runs if the label is new") {
    // As with rocm-cmake's scripts in an rpm, the old package's last script undoes the new one's work.
    const Project project = demo_that_installs("touch file", R"(packages:
  label: rocm${{ version }}
  upgrade-from: ${{ inputs.previous }}
  scripts: {pre-install: touch /etc/demo.path, post-remove: rm -f /etc/demo.path}
  deb: {}
verify: [{name: registered, run: test -f /etc/demo.path}])");
    project.succeeds("build --set version=1.0.0 --out old");
    CHECK_THAT(project.fails("release --set previous=old"),
               Contains("error: registered (after the upgrade): exit 1") && !Contains("| Purging"));
}

TEST_CASE("the counterpart in an earlier release is for the same machine, and as alike as can be") {
    const auto chosen = [](const std::string& file, const std::string& names) {
        const Format format = file.ends_with(".deb") ? Format::deb : Format::wheel;
        return join(
            counterparts({.format = format, .files = {file}, .previous = PreviousRelease{.current_version = "2.0"}},
                         words(names))
                .names,
            " ");
    };
    CHECK(chosen("t_2.0-1+debian.12.rocm6.2_amd64.deb",
                 "t_1.0-1+debian.13.rocm6.2_amd64.deb t_1.0-1+debian.12.rocm5.7_amd64.deb "
                 "t_1.0-1+debian.12.rocm6.1_amd64.deb "
                 "t-dev_1.0-1+debian.12.rocm6.1_amd64.deb t_1.0-1+debian.12.rocm6.2_arm64.deb") ==
          "t_1.0-1+debian.12.rocm6.1_amd64.deb t-dev_1.0-1+debian.12.rocm6.1_amd64.deb");
    CHECK(chosen("t_2.0.60200-66~22.04_amd64.deb", "t_1.0.60100-98~24.04_amd64.deb t_1.0.60100-98~22.04_amd64.deb") ==
          "t_1.0.60100-98~22.04_amd64.deb");
    CHECK(chosen("t_2.0-2_amd64.deb", "t_1.0-1+debian.12_amd64.deb") == "t_1.0-1+debian.12_amd64.deb");
    CHECK(chosen("t-2.0-Linux-runtime.deb", "t-1.0-Linux-dev.deb t-1.0-Linux-runtime.deb t-0.9-Linux-doc.deb") ==
          "t-1.0-Linux-runtime.deb t-1.0-Linux-dev.deb");
    CHECK(
        chosen("t-2.0-Linux-runtime-a.deb", "t-1.0-Linux-dev-b.deb t-1.0-Linux-runtime-a.deb t-1.0-Linux-dev-a.deb") ==
        "t-1.0-Linux-runtime-a.deb t-1.0-Linux-dev-a.deb");
    CHECK(chosen("t_2.0-1+debian.13_amd64.deb", "t_1.0-1+debian.12_amd64.deb other_1.0-1+debian.13_amd64.deb").empty());
    CHECK(chosen("t-2.0+rocm.7.0-cp312-cp312-linux_x86_64.whl", "t-1.0+rocm.6.4-cp311-cp311-linux_x86_64.whl").empty());
}

TEST_CASE("entries start in an empty folder again after an installer's move") {
    demo_that_installs("touch file", "packages: {stgz: {}}\nverify: [{run: 'mkdir build ~/.demo'}]")
        .succeeds("release --engine host");
}

TEST_CASE("the summary shows the command that failed, however much is printed after it") {
    CHECK_THAT(demo_that_installs("touch file",
                                  "packages: {stgz: {}}\nverify: [{run: 'echo the cause; false'}, {run: seq 50}]")
                   .fails("release --engine host"),
               Contains("| the cause"));
}

TEST_CASE("dangling links, missing interpreters and edits of other files are found, and fail what they break") {
    const Project project =
        demo_that_installs(R"sh(ln -s gone notes; printf '#!/usr/bin/env ruby\n' >example; chmod +x example
printf '#!/bin/sh\n' >bin/fine; chmod +x bin/fine; ln -s fine bin/alias # more)sh",
                           R"(packages:
  deb: {}
  scripts:
    post-install: echo demo >>/etc/profile; echo /demo >>/etc/shells; echo demo >>/usr/share/base-files/motd
    post-remove: sed -i '\,^/demo,d' /etc/shells)");
    CHECK_THAT(project.succeeds("release"),
               Contains(": /opt/demo/notes is a link to gone") && Contains(": /opt/demo/example needs ruby") &&
                   Contains(": removal leaves its changes to /etc/profile, /usr/share/base-files/motd;"));
    CHECK_THAT(project.succeeds("release"), Contains(" 0 steps run") && Contains("needs ruby"));
    project.edit("slipway.yaml", "# more", "; mv example bin; ln -s libx.so.1 libx.so");
    CHECK_THAT(project.fails("release"), Contains("error: interpreters: /opt/demo/bin/example needs ruby") &&
                                             Contains("error: links: /opt/demo/libx.so is a link to libx.so.1"));
}

TEST_CASE("the manual's test of a library compiles against each format, and again after an upgrade", "[slow]") {
    const std::string manual = read_file(checkout() / "docs/verifying.md");
    const Project project{first_between(manual.substr(manual.find("### Testing a library")), "```yaml\n", "```")};
    project.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.14)
project(greet C)
add_library(greet SHARED greet.c)
install(TARGETS greet)
install(FILES greet.h TYPE INCLUDE)
)");
    project.write("greet.h", "int greet(void);\n");
    project.write("greet.c", "int greet(void) { return 0; }\n");
    project.write("examples/hello.c", "#include <greet.h>\nint main(void) { return greet(); }\n");
    project.succeeds("build --out old");
    project.edit("slipway.yaml", "version: 1.0.0", "version: 1.1.0");
    project.edit("slipway.yaml", "packages: {deb", "packages: {upgrade-from: old, deb");
    CHECK_THAT(project.succeeds("release"), !Contains("warning"));
    CHECK_THAT(
        project.shell("cat dist/logs/*/verify-deb.log dist/junit.xml"),
        Contains("a program links with it (after the upgrade)") && Contains("a program links with it (after a move)"));
    project.edit("CMakeLists.txt", "install(FILES", "# install(FILES");
    CHECK_THAT(project.fails("release"), Contains("greet.h: No such file"));
}

TEST_CASE("the shell of an install test says how to install the artifact, and that works") {
    const Project project = demo_that_installs("cp /bin/true bin/demo", "packages: {deb: {}, stgz: {}, wheel: {}}");
    project.succeeds("build");
    for (const auto& [format, program] :
         Variables{{"deb", "/opt/demo/bin/demo"}, {"stgz", "/opt/demo/bin/demo"}, {"wheel", "venv/bin/demo"}}) {
        expect_install_hint_to_work(project, {"shell", "debian-12", "--step", "verify-" + format}, program);
    }
}

TEST_CASE("the shell of an rpm's install test says how to install it, and that works", "[slow]") {
    const Project project = demo_that_installs("cp /bin/true bin/demo", "packages: {rpm: {}}");
    const std::string distro = GENERATE("debian-12-dnf", "debian-12-zypper");
    project.succeeds("build --set distro=" + distro);
    expect_install_hint_to_work(project, {"shell", distro, "--set", "distro=" + distro, "--step", "verify-rpm"},
                                "/opt/demo/bin/demo");
}

}  // namespace slipway::test
