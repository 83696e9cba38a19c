#include "harness/harness.hpp"
#include "model/package_checks.hpp"
#include "model/relation.hpp"

namespace slipway::test {
namespace {

PackageSpec labelled_spec() {
    return {.name = "My_Tool",
            .version = Version::parse("1.4.0-rc1"),
            .label = "debian-12-rocm5.2",
            .arch = "aarch64",
            .prefix = "/opt/tool",
            .components = {{.name = "dev"}},
            .debug_symbols = true};
}

Strings output_names(const PackageSpec& spec, Format format) {
    Strings names;
    for (const PackageOutput& output : package_outputs(spec, format)) names.push_back(output.file);
    return names;
}

std::string mistake_in(const std::function<void(PackageSpec&)>& change, Format format = Format::deb) {
    PackageSpec spec = labelled_spec();
    change(spec);
    return error_of([&] { check_packages(spec, package_outputs(spec, format)); });
}

}  // namespace

TEST_CASE("every file is named without seeing a tree, in characters that servers keep") {
    const PackageSpec spec = labelled_spec();
    CHECK(output_names(spec, Format::deb) == Strings{"my-tool_1.4.0rc1-1+debian.12.rocm5.2_arm64.deb",
                                                     "my-tool-dev_1.4.0rc1-1+debian.12.rocm5.2_arm64.deb",
                                                     "my-tool-dbgsym_1.4.0rc1-1+debian.12.rocm5.2_arm64.deb"});
    CHECK(output_names(spec, Format::rpm) == Strings{"My_Tool-1.4.0rc1-1.debian.12.rocm5.2.aarch64.rpm",
                                                     "My_Tool-devel-1.4.0rc1-1.debian.12.rocm5.2.aarch64.rpm",
                                                     "My_Tool-debuginfo-1.4.0rc1-1.debian.12.rocm5.2.aarch64.rpm"});
    CHECK(output_names(spec, Format::stgz) == Strings{"My_Tool-1.4.0rc1-debian-12-rocm5.2-aarch64.sh"});
    CHECK(output_names(spec, Format::wheel) == Strings{"my_tool-1.4.0rc1-py3-none-linux_aarch64.whl"});
}

TEST_CASE("a compression is a codec and a level that it has") {
    CHECK(Compression::parse("zstd:19").level == 19);
    CHECK_FALSE(Compression::parse("xz").level);
    CHECK_THAT(error_of([] { Compression::parse("zst"); }), Contains("did you mean 'zstd'"));
    for (const char* text : {"xz:10", "xz:0", "xz:", "xz:-1"}) {
        CHECK_THAT(error_of([&] { Compression::parse(text); }), Contains("levels 1 to 9"));
    }
}

TEST_CASE("relations are read in the spelling of dpkg and of rpm") {
    for (const char* text : {"a (>= 1:2.0~b)", "a >= 1:2.0~b", "a>=1:2.0~b", " a(>=1:2.0~b) "}) {
        CHECK(parse_relation(text) == Alternatives{{"a", ">=", "1:2.0~b"}});
    }
    CHECK(parse_relation("a (<< 2) | b") == Alternatives{{"a", "<", "2"}, {"b"}});
    CHECK(parse_relation("pkgconfig(x) = 1") == Alternatives{{"pkgconfig(x)", "=", "1"}});
    for (const char* text : {"", "a, b", "a b", "a >=", "a => 1", "a (>= 1", "a\nEssential: yes", "a |"}) {
        CHECK_THAT(error_of([&] { parse_relation(text); }), Contains("does not name a package"));
    }
}

TEST_CASE("what cannot be packaged is refused from the spec alone") {
    CHECK_THAT(mistake_in([](auto& spec) { spec.name = "../x"; }), Contains("cannot be a package's name"));
    CHECK_THAT(mistake_in([](auto& spec) { spec.label = "a b"; }), Contains("cannot be a label"));
    CHECK_THAT(mistake_in([](auto& spec) { spec.prefix = "opt"; }), Contains("cannot be a prefix"));
    CHECK_THAT(mistake_in([](auto& spec) { spec.prefix = "/opt/../etc"; }), Contains("cannot be a prefix"));
    CHECK_THAT(mistake_in([](auto& spec) { spec.arch = "amd64"; }), Contains("write 'x86_64'"));
    CHECK_THAT(mistake_in([](auto& spec) { spec.summary = "a\nDepends: b"; }), Contains("summary is not one line"));
    CHECK_THAT(mistake_in([](auto& spec) { spec.deb.depends = {"libc.so.6()(64bit)"}; }), Contains("name of a deb"));
    CHECK_THAT(mistake_in([](auto& spec) { spec.rpm.conflicts = {"a | b"}; }, Format::rpm), Contains("offer a choice"));
    CHECK_THAT(mistake_in([](auto& spec) { spec.deb.provides = {"a >= 1"}; }), Contains("cannot be provided"));
    CHECK_THAT(mistake_in([](auto& spec) { spec.components[0].needs = {"runtim"}; }), Contains("mean 'runtime'"));
    CHECK_THAT(mistake_in([](auto& spec) { spec.components.push_back({.name = "devel"}); }), Contains("two packages"));
    CHECK_THAT(mistake_in([](auto& spec) { spec.name = "c++"; }, Format::wheel), Contains("a wheel's name"));
    CHECK_THAT(error_of([] { check_archive_name("a.rar"); }), Contains(".tar.zst"));
}

}  // namespace slipway::test
