#include "harness/packages.hpp"
#include "harness/property.hpp"

namespace slipway::test {
namespace {

// Names that sort differently by path and by folder, and lengths around tar's limit of 100.
std::string random_entry_name() {
    const auto piece = rc::gen::element<std::string>("a", "b", "-", ".x", " ", "é", "'", "\"", ",", "%s", "*", "#",
                                                     std::string(29, 'n'), std::string(60, 'm'));
    return join(*rc::gen::container<Strings>(*rc::gen::element(1, 1, 2, 3), piece), "");
}

// Sizes around the borders of tar blocks, of the large files and of chunks.
std::string random_content() {
    const int border = *rc::gen::element(2, 2, 512, 4096, 16384, 32768, 65536, 1 << 20, 2 << 20);
    const auto size = static_cast<std::size_t>(border + *rc::gen::element(-2, -1, 0, 1, 777));
    const std::string pattern =
        noise(std::min(size, *rc::gen::element<std::size_t>(1, 300, 1 << 22)), *rc::gen::arbitrary<unsigned>());
    std::string content;
    while (content.size() < size) content += pattern;
    return content.substr(0, size);
}

void make_random_tree(const fs::path& root, bool has_symlinks) {
    std::vector<fs::path> folders{root};
    std::vector<fs::path> files;
    for (int count = *rc::gen::element(3, 15, 40); count > 0; --count) {
        const fs::path path = *rc::gen::elementOf(folders) / random_entry_name();
        const int kind = *rc::gen::element(0, 0, 1, 2, 3, 3, 3, 3);
        if (fs::exists(fs::symlink_status(path))) continue;
        if (kind == 0) {
            fs::create_directory(folders.emplace_back(path));
            fs::permissions(path, static_cast<fs::perms>(*rc::gen::element(0755, 0755, 0700, 01777)));
        } else if (kind == 1 && has_symlinks) {
            fs::create_symlink(random_entry_name() + "/../" + random_entry_name(), path);
        } else if (kind == 2 && !files.empty()) {
            fs::create_hard_link(*rc::gen::elementOf(files), path);
        } else {
            write_file(files.emplace_back(path), random_content(), *rc::gen::element(0644, 0755, 0600, 0444));
        }
    }
}

}  // namespace

TEST_CASE("random trees come back from dpkg, rpm, dash and tar, and from our own reader") {
    check_property(12, [] {
        const PackWorkspace work{""};
        make_random_tree(work / "tree", true);
        const auto codec = *rc::gen::element<std::string>("gzip", "gzip:1", "gzip:9", "zstd", "xz:1");
        RC_ASSERT(work.try_pack("deb,rpm,stgz,tar.gz", {"--compression", codec}).err == "");
        RC_ASSERT(work.run(R"sh(mkdir tar; tar -xpf dist/*.tar.gz -C tar
            { dpkg_in deb -i dist/*.deb; rpm_in rpm -i dist/*.rpm; dash dist/*.sh --prefix=sh --skip-license; } >&2
            dpkg_in deb --verify; rpm_in rpm -Va)sh") == "");
        unpack_package(work / demo_deb, work / "our-deb");
        unpack_package(work / demo_rpm, work / "our-rpm");
        unpack_package(work / demo_stgz, work / "our-sh");
        const TreeListing expected = work.listing("tree");
        for (const char* folder :
             {"deb/opt/demo", "rpm/opt/demo", "sh", "tar", "our-deb/opt/demo", "our-rpm/opt/demo", "our-sh"}) {
            RC_LOG() << folder << '\n';
            RC_ASSERT(work.listing(folder) == expected);
        }
    });
}

TEST_CASE("random trees come back from pip and unzip") {
    check_property(5, [] {
        const PackWorkspace work{"touch file"};
        make_random_tree(work / "tree", false);
        RC_ASSERT(work.try_pack("wheel,zip").ok());
        work.run("pip_in site dist/*.whl; unzip -q dist/*.zip -d zip");
        RC_ASSERT(files_of(work / "site/demo") == files_of(work / "tree"));
        RC_ASSERT(files_of(work / "zip") == files_of(work / "tree"));
    });
}

}  // namespace slipway::test
