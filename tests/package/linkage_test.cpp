#include "harness/packages.hpp"
#include "harness/project.hpp"
#include "package/write.hpp"

namespace slipway::test {
namespace {

const std::string library_and_tool = R"(name: tool
version: 1.0.0
build:
  run: |
    p=$DESTDIR$PREFIX; mkdir -p $p/{bin,lib,share}; touch $p/share/manual
    echo 'int f(void) { return 0; }' | cc -xc - -shared -fPIC -Wl,-soname,libf.so.1 -o $p/lib/libf.so.1
    ln -s libf.so.1 $p/lib/libf.so
    echo 'int f(void); int main(void) { return f(); }' | cc -xc - -L$p/lib -lf -o $p/bin/tool
packages:
  prefix: /usr
  components:
    lib: {package: libf1, paths: [lib/libf.so.*]}
    dev: {package: libf-dev, paths: [lib/libf.so]}
    doc: {paths: [share]}
  deb: {}
  rpm: {}
)";

std::string own_dependencies(const Project& project) {
    return project.shell(R"(for name in tool libf1 libf-dev tool-doc; do
        echo $name: $(dpkg-deb -f dist/${name}_*.deb Depends | grep -oP '\S+(?= \(=)') / $(rpm -qpR dist/$name-1*.rpm | grep -oP '\S+(?= = )')
    done)");
}

}  // namespace

TEST_CASE("components depend on what they use, with no cycle") {
    const Project project{library_and_tool};
    CHECK_THAT(project.succeeds("build"), !Contains("warning"));
    CHECK(own_dependencies(project) ==
          "tool: libf1 / libf1\nlibf1: /\nlibf-dev: libf1 / libf1\ntool-doc: tool / tool\n");

    project.edit("slipway.yaml", "libf1,", "libf1, needs: runtime,");
    CHECK_THAT(project.succeeds("build"), Contains("the components depend on each other: lib needs runtime by its "
                                                   "'needs'; runtime needs lib for /usr/bin/tool"));
}

TEST_CASE("a private library is not offered to the system, and a host's library is not required") {
    const PackWorkspace work{program_tree + R"(
        echo 'int cuInit;' | cc -shared -xc - -Wl,-soname,libcuda.so.1 -o ../libcuda.so
        echo 'extern int cuInit; int main(void) { return cuInit; }' | cc -xc - -L.. -lcuda -o bin/probe)"};
    const auto relations = [&](Strings flags) {
        append(flags, {"--prefix", "/usr"});
        const std::string warnings = work.pack("deb,rpm", flags);
        return warnings + work.run("rpm -qp --provides --requires dist/*.rpm; dpkg-deb -I dist/*.deb shlibs || :");
    };
    CHECK_THAT(relations({}), Contains("libdemo.so.1()") && Contains("libdemo 1 demo") && Contains("libcuda.so.1()"));
    CHECK_THAT(relations({"--private-library", GENERATE("lib", "libdemo.so"), "--host-library", "libcuda.so"}),
               !Contains("libdemo") && !Contains("libcuda") && Contains("libc.so.6"));
    CHECK_THAT(relations({"--private-library", "libtypo.so"}), Contains("no library matches"));
}

TEST_CASE("an rpm does not conflict with the owner of a folder that it adds a file to") {
    const PackWorkspace work{R"(for folder in etc/polkit-1/rules.d etc/ssh/sshd_config.d usr/share/other/plugins; do
        mkdir -p $folder ../os/$folder; touch $folder/demo ../os/$folder/os; chmod 700 ../os/$folder
    done; mkdir -p etc/demo/conf.d; touch etc/demo/conf.d/a)"};
    REQUIRE(slipway_in(work.path(), words("pack os --prefix / --name os --version 1 --format rpm --keep-modes")).ok());
    const PackageSpec package{.name = "demo", .version = Version::parse("1"), .arch = "noarch", .prefix = "/"};
    write_packages({work / "tree"}, package, package_outputs(package, Format::rpm),
                   {.out = work / "dist", .rpm_listing = "os\t40700\troot\troot\t/usr/share/other/plugins\n"});
    work.run("rpm_in root -i dist/os-*.rpm; rpm_in root -i dist/demo-*.rpm");
    CHECK_THAT(work.run("rpm -qpl dist/demo-*.rpm"), Contains("/etc/demo/conf.d\n") && !Contains("rules.d\n") &&
                                                         !Contains("/etc/ssh\n") && !Contains("plugins\n"));
}

TEST_CASE("every format of a recipe takes include and exclude") {
    const Project project{R"(name: demo
version: 1.0.0
build: {run: 'for file in $PREFIX/{a,b} /usr/lib/systemd/demo.service; do install -D /dev/null $DESTDIR$file; done; mkdir -p $DESTDIR/var/lib/demo'}
packages:
  deb: {exclude: a}
  rpm: {include: [a, /usr]}
  stgz: {exclude: [/usr/lib/systemd]}
  wheel: {include: b}
)"};
    CHECK_THAT(project.succeeds("build"), Contains(".sh holds only the prefix, so it leaves out /var/lib/demo"));
    for (const auto& [format, expected] : std::map<Format, std::string>{{Format::deb, "b demo.service"},
                                                                        {Format::rpm, "a demo.service"},
                                                                        {Format::stgz, "a b"},
                                                                        {Format::wheel, "b"}}) {
        Strings names;
        for (const PackedFile& file : inspect_file(project / "dist" / project.artifact(format).file).files) {
            if (file.type == EntryType::file && !contains(file.path, ".dist-info"))
                names.push_back(fs::path{file.path}.filename());
        }
        CHECK(join(names, " ") == expected);
    }
}

}  // namespace slipway::test
