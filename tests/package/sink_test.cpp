#include "package/compress/sink.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "harness/packages.hpp"

namespace slipway::test {

TEST_CASE("a sink fills in room that it skipped, in its buffer or on disk") {
    const std::string header = noise(GENERATE(30, 200'000), 1);
    const std::string body = noise(GENERATE(0, 100, 600'000), 2);
    const TempDir dir;
    PendingFile file{dir / "file"};
    Sink sink{file};
    sink.write("start");
    sink.skip(header.size());
    sink.write(body);
    sink.patch(5, header);
    sink.write("end");
    const std::string expected = "start" + header + body + "end";
    CHECK(sink.position() == expected.size());
    CHECK(sink.sha256_of_all() == sha256_of(expected));
    file.commit();
    CHECK((read_file(dir / "file") == expected));
}

TEST_CASE("a sink copies from another, also while it hashes") {
    const std::string bytes = noise(GENERATE(100, 1'200'000));
    const TempDir dir;
    PendingFile first_file{dir / "first"};
    Sink first{first_file};
    first.write("not this" + bytes);
    const FileRange range = first.range_from(8);

    PendingFile second_file{dir / "second"};
    Sink second{second_file};
    second.write("a");
    second.copy(range);
    CHECK(second.sha256_while([&] { second.copy(range); }) == sha256_of(bytes));
    CHECK(second.sha256_of_all() == sha256_of("a" + bytes + bytes));
    CHECK_THAT(error_of([&] { second.copy({range.descriptor, range.offset, range.size + 1}); }), Contains("cut short"));
}

TEST_CASE("a sink copies between file systems, where the kernel does not") {
    const std::string bytes = noise(1'200'000);
    const Descriptor in_memory{::memfd_create("source", MFD_CLOEXEC)};
    REQUIRE(std::cmp_equal(::write(in_memory.get(), bytes.data(), bytes.size()), bytes.size()));
    const TempDir dir;
    PendingFile file{dir / "file"};
    Sink sink{file};
    sink.copy({in_memory.get(), 0, bytes.size()});
    CHECK(sink.sha256_of_all() == sha256_of(bytes));
}

}  // namespace slipway::test
