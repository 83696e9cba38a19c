#include "harness/project.hpp"
#include "verify/difference.hpp"

namespace slipway::test {
namespace {

const std::string stamped = R"yaml(
name: stamped
version: 1.0
environment: {distro: debian-12, packages: [cmake, g++, make]}
build:
  run: |
    mkdir -p "$DESTDIR$PREFIX" && cd "$DESTDIR$PREFIX"
    echo "const char built[] = \"built on $(date -u +%F)\"; int main(void) {}" | cc -xc - -o dated
    printf 'steady\nnonce=%s\n' "$(head -c 12 /dev/urandom | base32)" >random.txt
    echo steady >steady.txt
packages: {deb: {}}
)yaml";

}  // namespace

TEST_CASE("a difference is given its likely cause") {
    CHECK_THAT(first_difference("at Dec 24 2026", "at Dec 25 2026").cause, Contains("date"));
    CHECK_THAT(first_difference("in /home/a/x.c", "in /home/b/x.c").cause, Contains("path"));
    CHECK_THAT(first_difference("a.o b.o", "b.o a.o").cause, Contains("order"));
    CHECK(first_difference("one\ntwo", "one\ntwo more").place == "line 2");
}

TEST_CASE("repro pins down a planted date and a planted random value, as diffoscope does", "[slow]") {
    const Project project{stamped};
    CHECK_THAT(project.fails("repro"), Contains("DIFFERS    stamped_1.0") && Contains("clock (+25 hours)") &&
                                           Contains("opt/stamped/dated: section .rodata") &&
                                           Contains("likely: an embedded date") &&
                                           Contains("opt/stamped/random.txt: line 2") &&
                                           Contains("likely: a random value") && !Contains("steady.txt"));
    CHECK_THAT(project.shell("PATH=/usr/bin diffoscope dist/repro-first/*.deb dist/repro/*.deb | grep '├── ' || true"),
               Contains("stamped/dated") && Contains("stamped/random.txt") && !Contains("steady.txt"));
}

TEST_CASE("repro passes saxpy, and checks another's release after reporting drift", "[slow]") {
    const Project project;
    project.copy_saxpy();
    const std::string cells = " recipes/saxpy --only *-rocm5.2*";
    project.succeeds("build --out theirs" + cells);
    project.edit("theirs/manifest.json", R"("cmake": "3.)", R"("cmake": "2.)");
    const std::string output = project.succeeds("repro --against theirs" + cells);
    CHECK_THAT(output, Catch::StartsWith("drift: the image's package cmake was 2.") &&
                           Contains("identical  saxpy_1.4.0") && !Contains("cached    build"));
}

TEST_CASE("repro passes the real cjson with its quilt series", "[slow]") {
    const Project project;
    const std::string version = fetch_debian_source("debian-12", "cjson", project.path());
    project.write(
        "slipway.yaml",
        fmt::format("name: cjson\nversion: {}\nsource: {{path: upstream, patches: debian/patches/series}}\n"
                    "environment: {{distro: debian-12}}\nbuild: {{cmake: {{options: {{ENABLE_CJSON_TEST: OFF}}}}}}\n"
                    "packages: {{deb: {{}}, stgz: {{}}, wheel: {{}}}}\n",
                    version));
    CHECK_THAT(project.succeeds("repro"), Contains("identical  cjson_"));
    CHECK_FALSE(read_manifest(project / "dist/repro").value().cells.at(0).source.patches.empty());
}

}  // namespace slipway::test
