#include "harness/packages.hpp"
#include "package/compress/chunk_store.hpp"

namespace slipway::test {
namespace {

// Temporary files have no names, so only the descriptors lead to them.
std::uint64_t size_of_open_files_in(const fs::path& folder) {
    std::uint64_t size = 0;
    for (const fs::directory_entry& descriptor : fs::directory_iterator{"/proc/self/fd"}) {
        if (fs::read_symlink(descriptor).parent_path() == fs::canonical(folder)) size += fs::file_size(descriptor);
    }
    return size;
}

}  // namespace

TEST_CASE("only a file too small to occupy every thread waits in a temporary file") {
    const PackWorkspace work{""};
    write_file(work / "tree/large", noise(5 * chunk_size));
    const Tree tree{work / "tree", "opt"};
    const auto temporary_size = [&](int jobs) {
        ChunkStore chunk_store{tree, std::nullopt};
        chunk_store.want(tree.contents().front(), ChunkStore::deflated);
        chunk_store.fill(work / "dist", jobs);
        return size_of_open_files_in(work / "dist");
    };
    CHECK(temporary_size(2) == 0);
    CHECK(temporary_size(8) >= 5 * chunk_size);
}

TEST_CASE("packages are the same, and install, whether their large files are streamed or not") {
    // With two threads `text` takes more than one round.
    const PackWorkspace work{"seq 4500000 > text; ln text twin; echo small > small"};
    write_file(work / "tree/binary", noise(5 * chunk_size) + std::string(chunk_size + 1, '\0'));
    work.pack("deb,rpm,stgz,wheel", {"-j", "2"});
    work.pack("deb,rpm,stgz,wheel", {"-j", "20", "--out", "spooled"});
    work.pack("wheel,rpm,stgz,deb", {"-j", "1", "--out", "wheel-first"});
    work.pack("rpm,wheel,stgz,deb", {"-j", "1", "--out", "rpm-first"});
    CHECK(work.run(R"sh(for other in spooled wheel-first rpm-first; do diff -r dist $other; done
        { dpkg_in deb -i dist/*.deb; rpm_in rpm -i dist/*.rpm; dash dist/*.sh --prefix=sh --skip-license; } >&2
        pip_in site dist/*.whl; dpkg_in deb --verify; rpm_in rpm -Va
        for copy in deb/opt/demo rpm/opt/demo site/demo sh; do diff -r tree $copy; done)sh")
              .empty());
}

TEST_CASE("a streamed file that changes after it was hashed is refused") {
    const PackWorkspace work{"truncate -s 5M large"};
    const Tree tree{work / "tree", "opt"};
    const Content& content = tree.contents().front();
    ChunkStore chunk_store{tree, std::nullopt};
    chunk_store.want(content, ChunkStore::sha256);
    chunk_store.want(content, ChunkStore::deflated);
    chunk_store.fill(work / "dist", 2);
    work.run("printf x | dd of=tree/large conv=notrunc status=none; touch -d 2001-01-01 tree/large");
    PendingFile file{work / "dist/file"};
    Sink sink{file};
    CHECK_THAT(error_of([&] { chunk_store.write_deflated(content, sink); }), Contains("tree/large changed while"));
}

}  // namespace slipway::test
