#include "harness/containers.hpp"
#include "harness/github.hpp"
#include "harness/project.hpp"
#include "package/inspect.hpp"

namespace slipway::test {
namespace {

const std::string cpu_cells = " recipes/saxpy --only debian-12-py3.11 --only debian-12-dnf";

struct Saxpy : Project {
    Saxpy() { copy_saxpy(); }
};

}  // namespace

TEST_CASE("saxpy is released in all four formats, reproducibly, and no work is done twice") {
    const Saxpy project;
    project.succeeds("release" + cpu_cells);
    for (const Format format : {Format::deb, Format::rpm, Format::stgz, Format::wheel}) {
        CHECK(project.artifact(format).verified == Verified::passed);
    }
    CHECK(project.manifest().images.at(0).packages.contains("cmake"));
    CHECK_THAT(project.shell("dpkg-deb --field dist/*.deb Depends"), Contains("libstdc++6 (>= "));
    CHECK_THAT(project.succeeds("release" + cpu_cells), Contains(" 0 steps run"));

    const Saxpy other;
    other.succeeds("build -j1" + cpu_cells);
    CHECK(read_file(other / "dist/SHA256SUMS") == read_file(project / "dist/SHA256SUMS"));

    other.edit("patches/saxpy/0001-refuse-different-lengths.patch", "X has", "X holds");
    CHECK_THAT(other.succeeds("build recipes/saxpy --only debian-12-dnf"),
               Contains("done      build") && !Contains("done      image"));
    CHECK(other.artifact(Format::rpm).sha256 != project.artifact(Format::rpm).sha256);
}

TEST_CASE("lintian and rpmlint find in saxpy only the errors that the manual explains", "[slow]") {
    const Saxpy project;
    project.succeeds("build recipes/saxpy --only *-rocm5.2*");
    const Strings errors =
        words(project.shell(R"(lintian --fail-on none dist/*.deb 2>/dev/null | awk '/^E:/ { print $3 }'
{ rpmlint dist/*.rpm || true; } | awk '$2 == "E:" { print $3 }')"));
    REQUIRE(has(errors, "dir-or-file-in-opt"));
    const std::string manual = read_file(checkout() / "docs/packages.md");
    for (const std::string& error : errors) CHECK_THAT(manual, Contains("`" + error + "`"));
}

TEST_CASE("saxpy has its GPU code in every format, for both versions of ROCm", "[slow]") {
    const Saxpy project;
    project.succeeds("release recipes/saxpy --only *-rocm*");
    REQUIRE(project.manifest().artifacts.size() == 7);
    for (const Artifact& artifact : project.manifest().artifacts) {
        CHECK(artifact.verified == Verified::passed);
        CHECK(inspect_file(project / "dist" / artifact.file).gpu_targets == Strings{"gfx1030", "gfx90a"});
    }

    const Saxpy other;
    other.succeeds("build recipes/saxpy --only *-rocm*");
    CHECK(read_file(other / "dist/SHA256SUMS") == read_file(project / "dist/SHA256SUMS"));

    other.edit("recipes/saxpy/slipway.yaml", "      SAXPY_HIP:", "      GPU_TARGETS: gfx90a\n      SAXPY_HIP:");
    CHECK_THAT(other.fails("build recipes/saxpy --only debian-12-dnf-rocm5.2"),
               Contains("libsaxpy.so.1.4.0") && Contains("has no GPU code for gfx1030"));
}

TEST_CASE("saxpy builds with HIP 6.4 on Debian's testing suite, also for a generic target", "[slow]") {
    const Saxpy project;
    // A cache of the archive may hold an index of this suite that has expired.
    project.write("recipes/saxpy/distros/debian-testing.yaml", fmt::format(R"(
extends: _debian
bootstrap: forky
mirrors: ['deb [check-valid-until=no] {} forky main']
glibc: 2.43
vars: {{python: 3.14}}
rocm: [{{version: 6.4, prefix: /usr, packages: [hipcc, libamdhip64-dev], runtime: [libamdhip64-6]}}]
)",
                                                                           debian_archive()));
    const std::string recipe = "recipes/saxpy/slipway.yaml";
    project.edit(recipe, "  include:\n", "  include:\n    - {distro: debian-testing, rocm: 6.4, python: 3.14}\n");
    project.edit(recipe, "[gfx90a, gfx1030]", "[gfx942, gfx950, gfx1201, gfx11-generic]");
    project.succeeds("release recipes/saxpy --only debian-testing-*");
    REQUIRE(project.manifest().artifacts.size() == 3);
    for (const Artifact& artifact : project.manifest().artifacts) {
        CHECK(artifact.verified == Verified::passed);
        CHECK(inspect_file(project / "dist" / artifact.file).gpu_targets ==
              Strings{"gfx11-generic", "gfx1201", "gfx942", "gfx950"});
    }
    CHECK_THAT(project.shell("dpkg-deb --field dist/*.deb Depends"), Contains("libamdhip64-6"));
}

}  // namespace slipway::test
