#include "harness/run_summary.hpp"
#include "harness/sources.hpp"

namespace slipway::test {
namespace {

// Builds it again with an empty cache and no compiler cache, which must give what is in dist.
void expect_bytes_of_cold_build(const Project& project, const std::string& arguments = {}) {
    const TempDir cache;
    const RunSummary cold{project, fmt::format("build {} --set cached=false --out cold --cache-dir {}", arguments,
                                               cache.path().string())};
    CHECK(cold.hits + cold.misses == 0);
    CHECK(read_file(project / "cold/SHA256SUMS") == read_file(project / "dist/SHA256SUMS"));
}

struct CompiledProject : Project {
    explicit CompiledProject(const std::string& build)
        : Project{fmt::format(R"(
name: compiled
version: 1.0.0
inputs: {{cached: true}}
source: {{path: source}}
environment: {{distro: debian-12, packages: [g++, make]}}
build:
  compiler-cache: ${{{{ inputs.cached }}}}
  {}
packages: {{archive: {{file: all.tar}}}}
)",
                              build)} {
        write("source/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.18)
project(compiled C CXX)
add_library(compiled main.cpp plain.c dated.c)
target_include_directories(compiled PRIVATE first second)
target_compile_options(compiled PRIVATE -g)
install(TARGETS compiled))");
        write("source/main.cpp", "#include <value.h>\nint value() { return get(); }\n");
        write("source/plain.c", "int plain(void) { return 1; }\n");
        write("source/dated.c", "const char *built = __DATE__;\n");
        write("source/first/none", "");
        write("source/second/value.h", "inline int get() { return 1; }\n");
        git_shell(*this / "source", "git init -q; commit");
    }
};

const std::string by_script =
    R"(run: 'mkdir -p $DESTDIR$PREFIX; c++ -g -Ifirst -Isecond -c main.cpp; cc -g -c plain.c; gcc -c dated.c; cp *.o $DESTDIR$PREFIX')";

}  // namespace

TEST_CASE("the compiler cache hits across commits and epochs, and gives the bytes of a cold build") {
    const CompiledProject project{GENERATE(std::string{"cmake: {}"}, by_script)};
    const RunSummary first{project, "build"};
    CHECK((first.hits == 0 && first.misses == 3));

    git_shell(project / "source",
              "echo text >README; git add .; GIT_COMMITTER_DATE='1800000000 +0000' git commit -qm later");
    const RunSummary later{project, "build"};
    CHECK((later.hits == 2 && later.misses == 1));
    CHECK_THAT(later.messages, Contains("compiler cache: 2 of 3"));

    // A header that hides another, and then only a space in it, which moves a column in the debug information.
    for (const char* text : {"inline int get() { return 2; }\n", "inline int  get() { return 2; }\n"}) {
        project.write("source/first/value.h", text);
        const RunSummary edited{project, "build"};
        CHECK((edited.hits == 2 && edited.misses == 1));
    }
    expect_bytes_of_cold_build(project);
}

TEST_CASE("a file is preprocessed again only if something has changed that could change its text", "[slow]") {
    // This compiler counts its runs.
    const CompiledProject project{R"sh(run: |
    printf '#!/bin/sh\necho "$@" >>/tmp/calls; exec gcc "$@"\n' | install /dev/stdin /tmp/counting
    : >/tmp/calls; $CMAKE_C_COMPILER_LAUNCHER /tmp/counting -Ifirst -Iabsent -Isecond -c sub/main.c
    echo "preprocessed: $(grep -c -e ' -E ' /tmp/calls)"; install -D main.o $DESTDIR$PREFIX/main.o)sh"};
    project.write("source/sub/main.c", R"(#include <stdio.h>
#define NAME "deep/value.h"
#include NAME
#if __has_include(<extra/flag.h>)
int extra = 1;
#endif
int value = VALUE;
)");
    project.write("source/second/deep/value.h", "#define VALUE 1\n");
    for (const char* folder : {"first/deep", "first/extra", "notes"})
        project.write(fmt::format("source/{}/none", folder), "");
    const auto build_with = [&](const std::string& file, const std::string& text) {
        project.write("source/" + file, text);
        const RunSummary summary{project, "build"};
        return fmt::format("compiled: {}, {}", summary.misses,
                           project.shell("grep -h ^preprocessed dist/logs/*/build.log"));
    };
    const std::string anew = "compiled: 1, preprocessed: 1\n";
    CHECK(build_with("notes/one", "") == anew);
    CHECK(build_with("notes/two", "") == "compiled: 0, preprocessed: 0\n");
    CHECK(build_with("first/unused.h", "") == "compiled: 0, preprocessed: 1\n");
    CHECK(build_with("second/deep/value.h", "#define VALUE 2\n") == anew);
    CHECK(build_with("absent/deep/value.h", "#define VALUE 3\n") == anew);
    CHECK(build_with("first/deep/value.h", "#define VALUE 4\n") == anew);
    CHECK(build_with("sub/deep/value.h", "#define VALUE 5\n") == anew);
    CHECK(build_with("first/extra/flag.h", "") == anew);
}

TEST_CASE("another machine compiles only what the shared cache lacks, and repro compiles everything", "[slow]") {
    const CompiledProject project{by_script};
    const TempDir shared;
    const Variables env{{"SLIPWAY_SHARED_CACHE", shared.path()}};
    project.succeeds("build --cache-dir .cache/first", env);
    project.edit("source/plain.c", "1", "2");
    const RunSummary second{project, "build", env};
    CHECK((second.hits == 2 && second.misses == 1));
    expect_bytes_of_cold_build(project);

    project.succeeds("repro", env);
    CHECK_THAT(project.shell("cat dist/repro/logs/*/build.log"), Contains("Why this step runs"));
    CHECK_THAT(read_file(project / "dist/repro/report.html"), !Contains("\"hits\":"));
    CHECK_THAT(read_file(project / "dist/report.html"), Contains("\"hits\":"));
}

TEST_CASE("a build finds its compiler where it is without the cache, and may call it by any name", "[slow]") {
    const CompiledProject project{R"sh(run: |
    /usr/bin/gcc -c plain.c; gcc-12 -c dated.c; mkdir -p $DESTDIR$PREFIX
    { command -v cc; readlink -f $(command -v cc); cc --version; gcc -print-search-dirs; } | gzip -n >$DESTDIR$PREFIX/facts.gz
    $(dirname $(command -v gcc))/gcc-ar rcD $DESTDIR$PREFIX/all.a *.o)sh"};
    const RunSummary summary{project, "build"};
    CHECK(summary.misses == 2);
    CHECK_THAT(summary.messages, !Contains("twice"));
    expect_bytes_of_cold_build(project);
}

TEST_CASE("a build that installs its compiler gets the real one", "[slow]") {
    const CompiledProject project{"run: 'cc -c plain.c; install -D /usr/bin/cc $DESTDIR$PREFIX/compiler'"};
    CHECK_THAT(project.succeeds("build"), Contains("it was built twice"));
    expect_bytes_of_cold_build(project);
}

TEST_CASE("a compiler in a mounted folder is left as it is", "[slow]") {
    const CompiledProject project{
        "run: 'install -D /dev/null $DESTDIR$PREFIX/file; gcc -c plain.c; $CC'\n  env: {CC: '/my tools/my-gcc'}"};
    project.shell("mkdir tools; cp /bin/true tools/my-gcc");
    project.edit("slipway.yaml", "make]}", "make], container: {mounts: ['tools:/my tools']}}");
    project.edit("slipway.yaml", "; $CC'", "; \"$CC\"'");
    CHECK(RunSummary{project, "build"}.misses == 1);
    CHECK(project.shell("cmp /bin/true tools/my-gcc; ls tools") == "my-gcc\n");
}

TEST_CASE("nothing is reused from before a change to the toolchain that no package made", "[slow]") {
    const CompiledProject project{by_script};
    project.succeeds("build");
    const std::string assembler =
        R"(printf '#!/bin/sh\nexec /usr/bin/as --defsym added=1 "$@"\n' | install -D /dev/stdin )";
    SECTION("in the image") {
        project.edit(
            "slipway.yaml", "{distro: debian-12, packages: [g++, make]}",
            "\n  distro: debian-12\n  packages: [g++, make]\n  setup: |\n    " + assembler + "/usr/local/bin/as");
    }
    SECTION("in the build") {
        project.write("source/as.sh", assembler + "tools/as; PATH=$PWD/tools:$PATH");
        project.edit("slipway.yaml", "run: '", "run: '. ./as.sh; ");
    }
    const std::string before = read_file(project / "dist/SHA256SUMS");
    CHECK(RunSummary{project, "build"}.hits == 0);
    CHECK(read_file(project / "dist/SHA256SUMS") != before);
    expect_bytes_of_cold_build(project);
}

TEST_CASE("turning the compiler cache off builds again, and turning it on does not", "[slow]") {
    const CompiledProject project{by_script};
    project.succeeds("build");
    CHECK(RunSummary{project, "build --set cached=false"}.ran == Strings{"build"});
    CHECK(RunSummary{project, "build --set cached=false"}.ran.empty());
    CHECK(RunSummary{project, "build"}.ran.empty());
}

TEST_CASE("what is compiled with a secret is kept apart from what other cells share", "[slow]") {
    const CompiledProject project{R"sh(env: {KEY: '${{ matrix.n == 1 && env.KEY || ''none'' }}'}
  run: |
    echo "char *key = \"$KEY\";" >key.c; cc -c key.c; install -D /dev/null $DESTDIR$PREFIX/file
    touch /meeting/${{ matrix.n }}; until [[ -e /meeting/1 && -e /meeting/2 ]]; do sleep 0.1; done
matrix: {n: [1, 2]}
ci: {secrets: [KEY]})sh"};
    const TempDir shared;
    const TempDir meeting;
    project.edit("slipway.yaml", "make]}",
                 fmt::format("make], container: {{mounts: '{}:/meeting'}}}}", meeting.path().string()));
    project.edit("slipway.yaml", "all.tar", "'${{ matrix.n }}.tar'");
    project.succeeds("build -j 2", {{"SLIPWAY_SHARED_CACHE", shared.path()}, {"KEY", "made-up-secret"}});
    CHECK(shell(shared.path(),
                "for blob in $(tail -qn1 v1/ccache/* | fold -w64 | sort -u); do bsdtar -tf v1/blobs/$blob; done | grep "
                "-c R$") == "1\n");
    CHECK(project.shell("ls .cache/ccache | wc -l") == "2\n");
}

TEST_CASE("a compiler's error is shown once, and a damaged compiler cache only costs time") {
    const CompiledProject project{by_script};
    project.succeeds("build");
    project.shell("find .cache/ccache -type f -size +0 -name '*R' -exec truncate -s -9 {} +; echo >source/README");
    CHECK(RunSummary{project, "build"}.misses == 3);
    expect_bytes_of_cold_build(project);
    project.write("source/plain.c", "int plain(void) { return missing; }\n");
    project.fails("build");
    CHECK(project.shell("grep -c 'error: .*missing.* undeclared' dist/logs/*/build.log") == "1\n");
}

TEST_CASE("HIP code and wheels come from the compiler cache with the bytes of a cold build", "[slow]") {
    const Project project;
    project.copy_saxpy();
    project.edit("recipes/saxpy/slipway.yaml", "\nbuild:\n",
                 "\ninputs: {cached: true}\nbuild:\n  compiler-cache: ${{ inputs.cached }}\n");
    const std::string cells = "recipes/saxpy --only debian-12-rocm5.2*";
    const RunSummary first{project, "build " + cells};
    // Two C++ files, the kernel and the extension.
    CHECK(first.misses == 4);
    project.edit("recipes/saxpy/slipway.yaml", "epoch: 1767225600", "epoch: 1767312000");
    const RunSummary second{project, "build " + cells};
    CHECK((second.hits == 4 && second.misses == 0));
    expect_bytes_of_cold_build(project, cells);

    project.edit("recipes/saxpy/slipway.yaml", "gfx1030", "gfx908");
    CHECK(RunSummary{project, "build " + cells}.misses == 1);
    expect_bytes_of_cold_build(project, cells);
}

}  // namespace slipway::test
