#include <fmt/format.h>

#include "harness/diamond.hpp"
#include "harness/github.hpp"
#include "harness/sources.hpp"
#include "package/inspect.hpp"

namespace slipway::test {

namespace {

const std::string all_formats_text =
    "environment: {python: 3.11}\npackages: {deb: {}, rpm: {}, wheel: {}, archive: {}, source: {}, epoch: 2, "
    "components: {dev: {paths: [include]}}}\n"
    "publish: {allow-unverified: ['*.deb', '*.rpm']}\nattest: true\n";

}  // namespace

TEST_CASE("a promoted stack has the new version in every name and relation, and the old payload") {
    const Diamond project{all_formats_text, "publish: {folder: 'site/${{ version }}'}\n"};
    project.edit("slipway.yaml", "[top]", "[left]");
    project.succeeds("release --tag v1.0.0-rc1 --out candidate");
    // Neither the source nor a cache is of any use.
    project.shell("rm */*.c");
    const std::string command = "promote site/1.0.0rc1 --tag v1.0.0 --cache-dir empty";
    CHECK(project.which_ran("promote", command) == Strings{"base", "left"});
    CHECK(project.shell("diff <(ls site/1.0.0rc1 | sed s/rc1// | sort) <(ls site/1.0.0 | sort) || :").empty());

    CHECK_THAT(project.shell(
                   "dpkg-deb -f site/1.0.0/left_*.deb Version Depends; dpkg-deb -f site/1.0.0/left-dev_*.deb Depends"),
               Contains("Version: 2:1.0.0-1\n") && Contains("base (>= 2:1.0.0)") && Contains("left (= 2:1.0.0-1)"));
    CHECK_THAT(project.shell("cd site/1.0.0; rpm -K left-*.rpm; rpm -qp --provides --requires --changelog left-*.rpm"),
               Contains("digests OK") && Contains("base >= 2:1.0.0\n") && Contains("left = 2:1.0.0-1\n") &&
                   Contains("promoted from 1.0.0rc1") && !Contains("= 2:1.0.0~"));
    CHECK_THAT(project.shell("unzip -p site/1.0.0/left-*.whl '*/METADATA'"),
               Contains("Version: 1.0.0\n") && Contains("Requires-Dist: base>=1.0.0\n") && !Contains("rc1"));
    CHECK_THAT(project.shell("sh site/1.0.0/left-*.sh --version; tar -tf site/1.0.0/left-1.0.0.tar.gz"),
               Contains("left-1.0.0/left.c") && !Contains("rc1"));
    CHECK(project.shell(R"(cd site; for version in 1.0.0rc1 1.0.0; do
        { dpkg-deb --fsys-tarfile $version/left_*.deb; rpm2cpio $version/left-1*.rpm; unzip -p $version/left-*.whl 'left/*'; } | sha256sum; done | uniq | wc -l)") ==
          "1\n");

    const Manifest manifest = read_manifest(project / "dist/needs/left").value();
    for (const Artifact& artifact : manifest.artifacts) {
        const Origin origin = artifact.origin.value();
        CHECK(origin.sha256 == sha256_of_file(project / "candidate/needs/left" / origin.file));
        CHECK_THAT(read_file(project / "site/1.0.0/provenance.intoto.jsonl"),
                   Contains(fmt::format(
                       R"({{"name":"{}","digest":{{"sha256":"{}"}},"annotations":{{"role":"promoted-from"}}}})",
                       origin.file, origin.sha256)));
        if (!traits_of(artifact.format).is_system_package()) CHECK(artifact.verified == Verified::passed);
    }
    CHECK(project.which_ran("promote", command).empty());
    CHECK_THAT(project.succeeds("publish --tag v1.0.0"), Contains(": 0 uploaded"));
}

TEST_CASE("promotion refuses what was not tested, has changed, or would not sort higher") {
    const Diamond project;
    project.succeeds("build base --tag v1.0.0-rc2 --out candidate");
    const std::string command = "promote candidate base --tag v1.0.0";
    CHECK_THAT(project.fails(command), Contains("refusing to promote") && Contains("is not verified"));
    project.succeeds("verify base --tag v1.0.0-rc2 --out candidate");
    for (const char* tag : {"v1.0.0-rc2", "v1.0.0-rc1", "v0.9.0"})
        CHECK_THAT(project.fails(fmt::format("promote candidate base --tag {}", tag)),
                   Contains("does not sort higher than the candidate's 1.0.0rc2"));
    CHECK_THAT(project.fails("promote candidate left --tag v1.0.0"), Contains("has no manifest of left"));
    CHECK_THAT(project.run(command + " --out candidate").err, Contains("would replace its candidate"));
    CHECK(project.run("promote candidate base").exit_code == 2);
    CHECK_THAT(project.succeeds(command + " --dry-run"), Contains("to run  promote-package") && !Contains("build"));
    CHECK_FALSE(fs::exists(project / "dist"));

    SECTION("a changed file") {
        project.shell("echo >>candidate/*.sh");
        CHECK_THAT(project.fails(command), Contains("has changed since it was built"));
    }
    SECTION("a manifest that was changed to fit") {
        project.shell(
            R"(cd candidate; echo >>*.sh; jq ".artifacts[0] += {size: $(stat -c %s *.sh), sha256: \"$(sha256sum *.sh | cut -c-64)\"}" manifest.json >new; mv new manifest.json)");
        CHECK_THAT(project.fails(command), Contains("has changed since it was built"));
    }
    SECTION("another prefix") {
        project.write("common.yaml", "extends: usual.yaml\npackages: {prefix: '/opt/base-${{ version }}'}\n");
        CHECK_THAT(project.fails(command),
                   Contains("built for the prefix /opt/base, and the release has /opt/base-1.0.0"));
    }
    SECTION("a file that the candidate lacks") {
        project.write("common.yaml", "extends: usual.yaml\npackages: {archive: {}}\n");
        CHECK_THAT(project.fails(command), Contains("the candidate has no file for base-1.0.0-"));
    }
    SECTION("an install test that fails now") {
        project.write("common.yaml", "extends: usual.yaml\nverify: [{run: 'false'}]\npublish: {folder: ../site}\n");
        CHECK_THAT(project.fails(command), Contains("FAILED base at step 'verify-stgz'") &&
                                               Contains("retry: slipway promote candidate base --tag v1.0.0"));
        CHECK_FALSE(fs::exists(project / "site"));
    }
}

TEST_CASE("a need with a version of its own keeps it, with its files and evidence, however the checkout has moved on",
          "[slow]") {
    const Diamond project{
        "attest: true\nenvironment: {python: 3.11}\npackages: {wheel: {}, stgz: {if: name == 'base'}}\npublish: "
        "{folder: '../site/${{ name }}-${{ version }}'}\n"};
    project.write("base/slipway.yaml",
                  read_file(project / "base/slipway.yaml") + "version: 0.5.0\nchecks: [{run: 'true'}]\n");
    project.write("left/slipway.yaml", read_file(project / "left/slipway.yaml") + "inputs: {mode: a}\n");
    project.succeeds("release left --tag v1.0.0-rc1 --set mode=b --with-needs --out candidate");
    project.edit("base/slipway.yaml", "0.5.0", "0.9.0");
    project.edit("usual.yaml", "MIT", "Proprietary");
    CHECK_THAT(project.fails("promote site/left-1.0.0rc1 left --tag v1.0.0"),
               Contains("into site/left-1.0.0rc1/needs/base"));
    CHECK_THAT(project.succeeds("promote candidate left --tag v1.0.0 --set mode=c --with-needs"),
               Contains("base-0.5.0, for base: 0 uploaded"));
    CHECK(project.shell("ls site | xargs") == "base-0.5.0 left-1.0.0 left-1.0.0rc1\n");
    CHECK_THAT(project.shell("cat site/left-1.0.0/*.cdx.json site/left-1.0.0/*.jsonl"),
               Contains(R"("inputs":{"mode":"b"})") && !Contains("Proprietary"));
}

TEST_CASE("a promoted folder is published later as it is, unless a need in it was built again") {
    const Diamond project;
    project.write("base/slipway.yaml",
                  read_file(project / "base/slipway.yaml") + "version: 0.5.0\nchecks: [{run: 'true'}]\n");
    project.succeeds("release left --tag v1.0.0-rc1 --out candidate");
    project.edit("base/base.c", "20", "21");
    project.succeeds("promote candidate left --tag v1.0.0");
    project.write("left/slipway.yaml",
                  read_file(project / "left/slipway.yaml") +
                      "checks: [{name: docs, run: 'true', keep: [api.h]}]\n"
                      "publish: {folder: ../site, branch: {name: pages, from: docs, repository: ../pages.git}}\n");
    CHECK_THAT(project.succeeds("publish left --tag v1.0.0"), Contains("the branch pages is left as it is"));
    CHECK(project.shell("cd site; sha256sum -c SHA256SUMS | cut -c-10") == "left-1.0.0\n");

    project.succeeds("build left --tag v1.0.0 --only base/base");
    project.succeeds("verify left --tag v1.0.0");
    CHECK_THAT(project.fails("publish left --tag v1.0.0"),
               Contains("left was promoted, and the needed base/base-0.5.0"));
}

TEST_CASE("promotion refuses a candidate whose parts do not belong together") {
    const Diamond project;
    SECTION("a need that was built again") {
        project.succeeds("release left --out candidate");
        project.edit("base/base.c", "20", "21");
        for (const std::string command : {"build", "verify"})
            project.succeeds(command + " left --out candidate --only base/base");
        CHECK_THAT(project.fails("promote candidate left --tag v1.0.1"),
                   Contains("was built or tested with another base/base-1.0.0"));
    }
    SECTION("a check that runs once, and failed in a cell that is left out") {
        project.write("common.yaml",
                      "extends: usual.yaml\nmatrix: {tone: [a, b]}\nbuild: {env: {TONE: '${{ matrix.tone }}'}}\n"
                      "packages: {label: '${{ matrix.tone }}'}\nchecks: [{once: true, run: 'false'}]\n");
        project.fails("release base --out candidate");
        CHECK_THAT(project.fails("promote candidate base --tag v1.0.1 --only base-b"),
                   Contains("the checks of base-a have not passed"));
    }
}

TEST_CASE("promotion never gives a file the name of another build, and warns of what it cannot redo") {
    const Project project{R"yaml(
name: tool
version: ${{ tag }}
inputs: {gpu: gfx90a, mode: plain}
source: {path: ., epoch: 1700000000}
build: {run: 'install -D clean "$DESTDIR$PREFIX/${{ inputs.gpu }}"'}
checks: [{name: quick, run: 'true'}, {name: full, run: 'false', if: "tag == 'v1.0.0'"}]
packages:
  deb: {}
  rpm: {}
  stgz: {}
  label: ${{ inputs.gpu }}
  scripts: {post-install: 'echo ${{ version }}', pre-remove: "echo no\necho version"}
publish: {allow-unverified: ['*.deb', '*.rpm']}
)yaml"};
    project.write("clean", "a");
    project.succeeds("release --tag v1.0.0-rc1 --set gpu=gfx1030 --set mode=odd --out candidate");
    CHECK_THAT(project.fails("promote candidate --tag v1.0.0"), Contains("no file for tool_1.0.0-1+gfx90a_") &&
                                                                    Contains("no file for tool-1.0.0-1.gfx90a.") &&
                                                                    Contains("no file for tool-1.0.0-gfx90a-"));
    CHECK_THAT(project.succeeds("promote candidate --tag v1.0.0 --set gpu=gfx1030"),
               Contains("tool was built with --set mode=odd") && !Contains("--set gpu") && !Contains("pre-remove") &&
                   Contains("the check 'full' of tool did not run") && !Contains("'quick'") &&
                   Contains(".deb still has the version 1.0.0rc1 inside, in its post-install script") &&
                   Contains(".rpm still has the version 1.0.0rc1 inside, in its post-install script"));
}

TEST_CASE("a recipe with no packages holds back a stack and its promotion until it has passed") {
    const auto [section, complaint] = GENERATE(table<std::string, std::string>(
        {{"source: {path: .}\nchecks", "the checks of it"}, {"verify", "the install tests of it"}}));
    const Diamond project{"", "attest: true\npublish: {folder: 'site/${{ version }}'}\n"};
    project.edit("slipway.yaml", "[top]", "[base, it]");
    project.write("it/slipway.yaml",
                  fmt::format("name: it\nversion: ${{{{ tag }}}}\nneeds: ../base\n{}: [{{run: 'test -e {}'}}]\n",
                              section, (project / "works").string()));
    const std::string candidate = " --tag v1.0.0-rc1 --out candidate";
    project.fails("release" + candidate);
    CHECK_THAT(project.fails("publish" + candidate), Contains(complaint + " have not passed"));
    project.fails("promote candidate --tag v1.0.0");
    project.fails("publish --tag v1.0.0");
    CHECK_FALSE(fs::exists(project / "site"));

    project.write("works", "");
    for (const std::string command : {"build", "verify", "publish"}) project.succeeds(command + candidate);
    project.succeeds("promote site/1.0.0rc1 --tag v1.0.0");
    CHECK_THAT(project.succeeds("publish --tag v1.0.0"), Contains(": 0 uploaded"));

    project.edit("base/base.c", "20", "21");
    for (const std::string command : {"build", "verify"}) project.succeeds(command + candidate + " --only base/base");
    CHECK_THAT(project.fails("publish" + candidate), Contains(complaint + " have not passed as they are now"));
}

TEST_CASE("one release is not promoted from two candidates") {
    const Diamond project;
    project.succeeds("release left --tag v1.0.0-rc1 --out first");
    project.edit("base/base.c", "20", "21");
    project.write("left/api.h", "int left(void); // now 21\n");
    project.succeeds("release left --tag v1.0.0-rc2 --out second");
    project.succeeds("promote first left --tag v1.0.0");
    CHECK_THAT(project.fails("promote second left --tag v1.0.0 --only base/base"),
               Contains("dist/left-1.0.0-") && Contains("is from another candidate"));
    project.succeeds("promote first left --tag v1.0.0 --only base/base");
    project.succeeds("promote second left --tag v1.0.0");
}

TEST_CASE("a promoted nightly is tagged on its own commit, and the old version inside it is a warning") {
    GithubStandIn github;
    const Project project{R"yaml(
name: tool
version: 1.4.0
source: {path: .}
build: {run: 'mkdir -p "$DESTDIR$PREFIX" && cp clean "$DESTDIR$PREFIX" && echo "tool ${{ version }}" >"$DESTDIR$PREFIX/about"'}
checks: [{run: 'test -f clean # ${{ version }}'}]
packages: {stgz: {file: 'tool-${{ channel }}.sh'}}
publish: {if: channel == 'release', github: {repository: example/saxpy}}
)yaml"};
    project.write("clean", "1.4.0.dev202612250 is another\n");
    git_shell(
        project.path(),
        "git init -q; git remote add origin git@example.org:example/saxpy.git; echo '*cache' >.gitignore; commit");
    const std::string built = trim(project.shell("git rev-parse HEAD"));
    project.succeeds("release --channel nightly --date 2026-12-25 --out nightly");
    git_shell(project.path(), "echo more >>clean; git commit -qam later");
    CHECK_THAT(project.succeeds("promote nightly --tag v1.4.0", github.env()),
               Contains("tool-release.sh still has the version 1.4.0.dev20261225 inside, in about\n") &&
                   !Contains("did not run"));
    CHECK(github.only_release().commit == built);
}

TEST_CASE("what CPack made is promoted, and dpkg and rpm install it", "[slow]") {
    const Project project{R"yaml(
name: tool
version: git
maintainer: A <a@example.org>
source: {path: .}
matrix: {distro: [debian-12, debian-12-dnf]}
build: {cmake: {}}
packages: {packager: cpack, deb: {}, rpm: {}, stgz: {}, components: {dev: {}}}
verify: [{run: tool}]
)yaml"};
    project.write("tool.c", "int main(void) { return 0; }\n");
    project.write("CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.18)\nproject(tool C)\nadd_executable(tool tool.c)\n"
                  "install(TARGETS tool COMPONENT runtime)\ninstall(FILES tool.c DESTINATION include COMPONENT "
                  "dev)\ninclude(CPack)\n");
    project.succeeds("release --tag v1.0.0-rc1 --out candidate");
    project.edit("slipway.yaml", "packager: cpack", "packager: cpack, upgrade-from: candidate");
    CHECK_THAT(project.succeeds("promote candidate --tag v1.0.0"), !Contains("not-run"));
    CHECK_THAT(project.shell("for f in dist/*.deb; do dpkg-deb -f $f; done; rpm -qp --provides --requires -i "
                             "dist/*.rpm; sh dist/*12-[a-z0-9_]*[0-9].sh --version || :"),
               Contains("Version: 1.0.0-") && !Contains("rc1"));
}

}  // namespace slipway::test
