#include "audit/audit.hpp"
#include "harness/packages.hpp"
#include "harness/project.hpp"

namespace slipway::test {
namespace {

// The script runs in the installed prefix, where m.c is a program.
Project project_that_installs(const std::string& script, const std::string& packages = "stgz: {}") {
    return Project{fmt::format(R"(name: pkg
version: 1.0
environment: {{distro: debian-12, packages: [cmake, g++, make]}}
packages: {{{}}}
build:
  run: |
    mkdir -p $DESTDIR$PREFIX; cd $DESTDIR$PREFIX; m=$BUILD_DIR/m.c; echo 'int main(void) {{ return 0; }}' >$m
    {}
)",
                               packages, replace_all(script, "\n", "\n    "))};
}

}  // namespace

TEST_CASE("a path of the build that users would follow fails the audit, on every engine") {
    const Project project = project_that_installs(R"sh(printf 'Name: p\nCflags: -I%s/include\n' "$PWD" >p.pc
echo "set(p_INCLUDE_DIRS $SOURCE_DIR/include)" >p-config.cmake
echo "#!$BUILD_DIR/python" >script
ln -s "$BUILD_DIR/data" link
cc -shared $m -o $BUILD_DIR/libx.so; cc $m -Wl,--no-as-needed $BUILD_DIR/libx.so -o linked
cc $m -Wl,-dynamic-linker,$BUILD_DIR/ld.so -o loaded)sh");
    const std::string said = project.fails(GENERATE("build --engine host", "build"));
    for (const std::string finding : {"build-path: p.pc", "build-path: p-config.cmake", "build-path: script",
                                      "link: link", "build-path: linked", "build-path: loaded"})
        CHECK_THAT(said, Contains("error: " + finding + " in "));
}

TEST_CASE("any other path of the build is a warning, but for the name of a source file") {
    const Project project = project_that_installs(R"sh(echo "# Made in $BUILD_DIR" >p.pc
echo "set(p_SOURCE_DIR $SOURCE_DIR)" >p-config.cmake
{ head -c 3000000 /dev/zero | tr '\0' ' '; echo "$DESTDIR/far"; } >long
echo "const char* data = \"$SOURCE_DIR/data\";" | cc -c -xc - -o $BUILD_DIR/d.o; cc $m $BUILD_DIR/d.o -o reads; ar rc libd.a $BUILD_DIR/d.o
echo 'const char* file = __FILE__;' >>$m; cc -g $m -o asserts
echo /usr/share/slipway/source example.org/slipway/build >innocent)sh");
    const std::string said = project.succeeds(GENERATE("build --engine host", "build"));
    for (const std::string file : {"p.pc", "p-config.cmake", "long", "reads", "libd.a"})
        CHECK_THAT(said, Contains("build-path: " + file + " in "));
    CHECK_THAT(said, !Contains("asserts") && !Contains("innocent"));
}

TEST_CASE("an executable stack fails a manylinux wheel, and is a warning elsewhere") {
    const std::string script = "cc -shared $m -Wl,-z,execstack -o libblob.so";
    CHECK_THAT(project_that_installs(script).succeeds("build --engine host"), Contains("stack: libblob.so"));
    CHECK_THAT(project_that_installs(script, "wheel: {platform: manylinux_2_28}").fails("build --engine host"),
               Contains("error: stack: pkg/libblob.so"));
}

TEST_CASE("a pointer of Git LFS fails the audit, wherever it came from") {
    CHECK_THAT(project_that_installs(
                   R"(printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 9\n' 7 >kernels.db)")
                   .fails("build --engine host"),
               Contains("lfs: kernels.db"));
}

TEST_CASE("-march=native is a warning, also where the build system does not show it") {
    const Project project{"name: p\nversion: 1.0\nsource: {path: .}\nbuild: {cmake: {}}\npackages: {stgz: {}}\n"};
    project.write("m.c", "int main(void) {}\n");
    project.write("CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_executable(m m.c)\ninstall(TARGETS m)\n");
    CHECK_THAT(project.succeeds("build"), !Contains("native"));
    project.edit("CMakeLists.txt", "install(", "target_compile_options(m PRIVATE -march=native)\ninstall(");
    CHECK_THAT(project.succeeds("build"), Contains("may not run on another processor"));
}

TEST_CASE("GPU code is read in static libraries, in the newer sections and as SPIR-V; a kpack is said to be unread") {
    const auto [script, expected] = GENERATE(table<std::string, Strings>({
        {"hip a.o gfx90a -fgpu-rdc; ar rc liba.a a.o", {"error has no GPU code for gfx1030"}},
        {"hip a.o gfx90a,gfx1030 -fgpu-rdc; ar rc liba.a a.o", {}},
        {"hip a.o gfx90a,gfx1030,gfx906 -fgpu-rdc --offload-new-driver; ar rc liba.a a.o",
         {"warning has GPU code for gfx906"}},
        {"bundle gfx90a; section .hip_fatbin b -c -o a.o; ar rc liba.a a.o", {"error has no GPU code for gfx1030"}},
        {"clang-offload-packager-19 -o b --image=file=/bin/true,triple=amdgcn-amd-amdhsa,arch=gfx{90a:xnack+,1030};"
         "section .llvm.offloading b -shared -o liba.so",
         {}},
        {"bundle amdgcnspirv; section .hip_fatbin b -shared -o liba.so", {"warning has GPU code for amdgcnspirv"}},
        {"echo x >b; section .rocm_kpack_ref b -shared -o liba.so", {"warning has its GPU code in a kpack archive"}},
        {"mkdir include; touch include/kernels.hpp", {}},
    }));
    const PackWorkspace work{R"sh(
hip() { echo '__attribute__((device)) int f() { return 1; }' | clang++-19 -xhip - -c -nogpulib -nogpuinc --offload-arch="$2" "${@:3}" -o "$1"; }
bundle() { clang-offload-bundler-19 --type=o --targets=host-x86_64-unknown-linux,hipv4-amdgcn-amd-amdhsa--$1 --input=/dev/{null,null} --output=b; }
section() { printf '.section %s,"a"\n.incbin "%s"\n' "$1" "$2" | gcc -xassembler - -Wa,--noexecstack "${@:3}"; }
)sh" + script + "; rm -f b a.o"};
    work.pack("deb");
    Strings found;
    for (const Finding& finding : audit({.arch = host_architecture(), .gpu_targets = {"gfx90a", "gfx1030"}},
                                        {{"demo.deb", inspect_file(work / demo_deb)}}))
        found.push_back((finding.is_warning ? "warning " : "error ") + split(finding.message, ',').front());
    INFO(script);
    CHECK(found == expected);
}

}  // namespace slipway::test
