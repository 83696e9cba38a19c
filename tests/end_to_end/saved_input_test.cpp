#include "harness/project.hpp"

namespace slipway::test {

TEST_CASE("a recipe, a distro file, a series and a patch mean the same however they were saved") {
    const std::string save = GENERATE("cat", "sed 's/$/\\r/'", "{ printf '\\xef\\xbb\\xbf'; cat; }",
                                      "sed 's/$/\\r/' | iconv -t UTF-16", "iconv -t UTF-16BE", "head -c -1");
    const Project project;
    const fs::path folder = project / "мой проект 1";
    const Variables files{
        {"slipway.yaml",
         "name: t\nversion: 1.10\nsummary: 概要\nsource: {path: исходник 2, patches: fixes/series}\nmatrix: {distro: "
         "mine}\n"
         "build: {env: &env {A: é}, run: 'install -D \"a b.txt\" \"$DESTDIR$PREFIX/$A\"'}\nchecks: {run: 'test $A$B = "
         "éb', env: {<<: *env, B: b}}\npackages: {archive: {file: t.tar}}\n"},
        {"distros/mine.yaml", "extends: debian-12\nglibc: 2.30\n"},
        {"fixes/series", "# комментарий\nпервый.patch -p1\n"},
        {"fixes/первый.patch", "--- a/a b.txt\t\n+++ b/a b.txt\t\n@@ -1,2 +1,2 @@\n один\n-two\n+два\n"}};
    for (const auto& [name, text] : files)
        write_file(folder / name, output_of({.argv = {"bash", "-c", save}, .input = text}));
    write_file(folder / "исходник 2/a b.txt", "один\ntwo\n");
    const ProcessResult result = slipway_in(folder, {"release", "--engine", "host", "--out", "вы вод"});
    INFO(save << "\n" << result.err);
    REQUIRE(result.ok());
    CHECK(shell(folder, "tar -xOf 'вы вод/t.tar'") == "один\nдва\n");
    CHECK(read_manifest(folder / "вы вод")->version == "1.10");
}

TEST_CASE("a patch keeps the line ends of its source, and one that would lose something is refused") {
    const Project project{
        "name: t\nsource: {path: src, patches: p}\nchecks: {run: 'test \"$(cat f)\" = \"$(printf "
        "\"\\\\f\\\\r\\\\nb\\\\r\")\"'}\n"};
    project.write("src/f", "\f\r\na\r\n");
    const std::string patch = "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n \f\r\n-a\r\n+b\r\n";
    for (const char* save : {"iconv -t UTF-16", "{ printf '\\xef\\xbb\\xbf'; sed '1,3s/$/\\r/' | head -c -2; }"}) {
        project.write("p", output_of({.argv = {"bash", "-c", save}, .input = patch}));
        project.succeeds("build");
    }
    project.write("p", patch + "+c\r\n");
    CHECK_THAT(project.fails("build"), Contains("more lines in a hunk than its header"));
    project.write("p", patch + "Only in b: new.c\n");
    CHECK_THAT(project.fails("build"), Contains("diff -ruN"));
}

TEST_CASE("matrix values in other scripts give cells of their own") {
    CHECK(Project{"name: t\nmatrix: {flavour: [日本, 中国]}\n"}.plan().cells.size() == 2);
}

}  // namespace slipway::test
