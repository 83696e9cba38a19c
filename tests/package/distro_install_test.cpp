#include "harness/containers.hpp"
#include "harness/packages.hpp"

namespace slipway::test {
namespace {

// Installs demo and demo-dev or demo-devel with the distro's package manager, which resolves their dependencies.
void check_installs_in(const std::string& distro, const std::string& format, const Strings& codecs) {
    const PackWorkspace work{"(" + awkward_tree + "); mkdir lib; " + R"sh(
        echo 'int answer(void) { return 42; }' | gcc -xc - -shared -Wl,-soname,libdemo.so.1 -o lib/libdemo.so.1
        ln -s libdemo.so.1 lib/libdemo.so
        echo 'int puts(const char*); void f(void) { puts(""); }' | gcc -xc - -shared -fPIC -o lib/plugin.so)sh"};
    write_file(work / "post", "echo ran > /post-install");
    const CleanContainer container{distro};
    for (const std::string& codec : codecs) {
        INFO(codec);
        const fs::path folder = container.folder() / codec.substr(0, 2);
        work.pack(format + ",stgz", {"--compression", codec, "--component", "dev=lib/libdemo.so", "--post-install",
                                     "post", "--version", "1.0.0-rc1", "--out", folder});
        const std::string checks = format == "deb" ? "dpkg --verify demo demo-dev" : "rpm -V demo demo-devel";
        CHECK(container.shell(fmt::format(R"sh(cd {0}
            install_files "$PWD"/*.{1} >&2
            {2}
            cat /post-install; rm /post-install
            cp -a /opt/demo installed; dash ./*.sh --prefix=extracted --skip-license >&2
            remove_packages demo {3} >&2
            [ ! -e /opt/demo ])sh",
                                          folder.filename().string(), format, checks,
                                          format == "deb" ? "demo-dev" : "demo-devel")) == "ran\n");
        CHECK(listing_of(folder / "installed") == work.listing("tree"));
        CHECK(listing_of(folder / "extracted") == work.listing("tree"));
    }
}

}  // namespace

TEST_CASE("apt and dash on Debian 11 install the tree as it was", "[slow]") {
    check_installs_in("debian-11", "deb", {"gzip", "xz:1"});
}

TEST_CASE("apt and dash on Debian 12 and 13 install the tree as it was", "[slow]") {
    check_installs_in(GENERATE("debian-12", "debian-13"), "deb", {"gzip", "zstd", "xz:1"});
}

TEST_CASE("dnf and zypper install the tree as it was", "[slow]") {
    check_installs_in(GENERATE("debian-12-dnf", "debian-12-zypper"), "rpm", {"gzip", "zstd", "xz:1"});
}

}  // namespace slipway::test
