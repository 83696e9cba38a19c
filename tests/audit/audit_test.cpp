#include "audit/audit.hpp"

#include "harness/project.hpp"

namespace slipway::test {
namespace {

PackedFile gpu_file(const std::string& path, const std::string& arch, const Strings& targets) {
    return {.path = path, .elf = ElfFile{.arch = arch}, .gpu_targets = targets};
}

Strings open_findings(const std::vector<PackedFile>& files, const Strings& waivers = {}) {
    Inspection content{.format = Format::deb, .files = files};
    for (const PackedFile& file : files) append(content.gpu_targets, file.gpu_targets);
    Strings texts;
    const AuditSpec spec{
        .arch = "x86_64", .prefix = "/opt/p", .gpu_targets = {"gfx90a", "gfx1030"}, .waivers = waivers};
    for (const Finding& finding : audit(spec, {{"p.deb", content}})) {
        if (!finding.waived) texts.push_back(finding.name() + " " + split(finding.message, ',').front());
    }
    return texts;
}

std::string recipe_that_builds(const std::string& script) {
    return "name: pkg\nversion: 1.0\nenvironment: {rocm: none}\npackages: {stgz: {}}\nbuild:\n  run: |\n"
           "    mkdir -p $DESTDIR$PREFIX; cd $DESTDIR$PREFIX; echo 'int main(void) { return 0; }' >$BUILD_DIR/m.c\n   "
           " " +
           script + "\n";
}

}  // namespace

TEST_CASE("a wheel may not be for more Pythons than its extension modules are") {
    const auto finding = [](const std::string& tags, const std::string& requires_python, const Strings& endings) {
        Inspection content{.format = Format::wheel, .metadata = {{"requires-python", requires_python}}};
        for (const std::string& ending : endings) content.files.push_back(gpu_file("p/_core." + ending, "x86_64", {}));
        const std::vector<Finding> findings =
            audit({.arch = "x86_64"}, {{"p-1-" + tags + "-linux_x86_64.whl", content}});
        return findings.empty()
                   ? ""
                   : (findings.front().is_warning ? "warning: " : "") + split(findings.front().message, ',').front();
    };
    const std::string for_311 = "cpython-311-x86_64-linux-gnu.so";
    CHECK(finding("py3-none", "", {for_311}) == "loads only in Python 3.11");
    CHECK(finding("cp311-abi3", "", {for_311}) == "loads only in Python 3.11");
    CHECK(finding("cp314-cp314t", "", {"cpython-314-x86_64-linux-gnu.so"}) == "loads only in Python 3.14");
    CHECK(finding("py3-none", "", {for_311, "cpython-312-x86_64-linux-gnu.so"}) ==
          "warning: loads only in Python 3.11");
    CHECK(finding("py3-none", "==3.11.*", {for_311}).empty());
    CHECK(finding("cp311-cp311", "", {for_311}).empty());
    CHECK(finding("cp37-cp37m", "", {"cpython-37m-x86_64-linux-gnu.so"}).empty());
    CHECK(finding("cp314-cp314t", "", {"cpython-314t-x86_64-linux-gnu.so"}).empty());
    CHECK(finding("cp39-abi3", "", {"abi3.so"}).empty());
}

TEST_CASE("GPU code must be for exactly the declared targets") {
    CHECK(open_findings({gpu_file("a.so", "x86_64", {"gfx1030", "gfx90a"})}).empty());
    CHECK(open_findings(
              {gpu_file("a.so", "x86_64", {"gfx1030", "gfx90a"}), gpu_file("b.so", "x86_64", {"gfx906", "gfx90a"})}) ==
          Strings{"gpu-targets:b.so has no GPU code for gfx1030 and has GPU code for gfx906"});
    CHECK(open_findings({gpu_file("a.so", "x86_64", {})}) ==
          Strings{"gpu-targets:p.deb has no GPU code for gfx90a gfx1030"});
}

TEST_CASE("loose code objects cover the targets between them") {
    CHECK(open_findings({gpu_file("a.co", "amdgpu", {"gfx90a"}), gpu_file("b.co", "amdgpu", {"gfx1030"})}).empty());
    CHECK(open_findings({gpu_file("a.co", "amdgpu", {"gfx90a"})}) ==
          Strings{"gpu-targets:p.deb has no GPU code for gfx1030"});
}

TEST_CASE("a waiver covers only its check and its files") {
    const std::vector<PackedFile> files{gpu_file("lib/a.so", "aarch64", {"gfx90a"}),
                                        gpu_file("lib/ba.so", "aarch64", {})};
    CHECK(open_findings(files, {"arch:a.so", "gpu-targets"}) == Strings{"arch:lib/ba.so is built for aarch64"});
}

TEST_CASE("a wheel of installed files cannot claim more than it needs") {
    const Project project{
        replace_all(recipe_that_builds("cc $BUILD_DIR/m.c -o tool"), "stgz: {}", "wheel: {platform: any}")};
    CHECK_THAT(project.fails("build"), Contains("is machine code"));
    project.edit("slipway.yaml", "platform: any", "platform: manylinux2014");
    CHECK_THAT(project.fails("build"), Contains("needs GLIBC_2.34"));
    project.edit("slipway.yaml", "platform: manylinux2014", "platform: manylinux_2_34");
    project.succeeds("build");
}

TEST_CASE("the audit fails a cell, naming the file, and its artifact stays out of the output folder") {
    const auto [script, finding] = GENERATE(table<std::string, std::string>({
        {"cc $BUILD_DIR/m.c -o tool '-Wl,-rpath,$ORIGIN/../lib:/build/lib'", "has '/build/lib' in its RPATH"},
        {"cc $BUILD_DIR/m.c -o tool -Wl,-rpath,$BUILD_DIR", "/build' in its RPATH"},
        {"cc $BUILD_DIR/m.c -o tool; truncate -s 5000 tool", "is damaged"},
        {"cc -shared $BUILD_DIR/m.c -Wl,-soname,libamdhip64.so.7 -o $BUILD_DIR/l.so; cc $BUILD_DIR/m.c "
         "-Wl,--no-as-needed $BUILD_DIR/l.so -o tool",
         "links libamdhip64.so.7, but the cell has no ROCm"},
    }));
    const Project project{recipe_that_builds(script)};
    CHECK_THAT(project.fails("build"),
               Contains("tool in pkg-1.0-") && Contains(finding) && Contains(":tool' under 'packages.waive'"));
    CHECK(project.manifest().artifacts.empty());
    project.edit("slipway.yaml", "{stgz: {}}", "{stgz: {}, waive: ['rpath:tool', 'damage:tool', 'rocm:tool']}");
    CHECK_THAT(project.succeeds("build"), Contains("waived: ") && Contains("cached    build"));
}

}  // namespace slipway::test
