#include "model/version.hpp"

#include "harness/packages.hpp"
#include "harness/property.hpp"
#include "package/deb/dpkg_database.hpp"

namespace slipway::test {
namespace {

// Small numbers, so that most pairs agree on their first parts.
Version random_version() {
    const auto number = rc::gen::element<std::uint64_t>(0, 0, 0, 1, 1, 2, 10);
    const auto sometimes = [&] {
        return *rc::gen::element(true, false, false) ? std::optional{*number} : std::nullopt;
    };
    Version version{.release = *rc::gen::container<std::vector<std::uint64_t>>(*rc::gen::element(1, 2, 3, 4), number),
                    .stage = *rc::gen::element<std::string>("", "", "a", "b", "rc")};
    if (!version.stage.empty()) version.stage_number = *number;
    version.post = sometimes();
    version.dev = sometimes();
    return version;
}

// Each judge reads the file ./versions, and prints -1, 0 or 1 for every pair.
constexpr const char* version_judges = R"sh(
python - > pip <<'END'
from pip._vendor.packaging.version import Version
all = [Version(line.split()[0]) for line in open("versions")]
for a in all:
    for b in all:
        print((a > b) - (a < b))
END
perl -MDpkg::Version -lane 'push @all, $F[1]; END { for $a (@all) { print version_compare($a, $_) for @all } }' \
    versions > dpkg
rpm --eval '%{lua: local all = {}
    for line in io.lines("versions") do all[#all + 1] = line:match(" (.*)") end
    for _, a in ipairs(all) do for _, b in ipairs(all) do print(rpm.vercmp(a, b) .. "\n") end end}' | grep . > rpm
)sh";

}  // namespace

TEST_CASE("tags and semantic versions are read as PEP 440 reads them") {
    const auto [spelled, text, native] = GENERATE(
        table<std::string, std::string, std::string>({{"v1.0.0-rc1", "1.0.0rc1", "1.0.0~rc1"},
                                                      {"1.4.0-RC.01", "1.4.0rc1", "1.4.0~rc1"},
                                                      {"2.0.0-alpha", "2.0.0a0", "2.0.0~a0"},
                                                      {"1.4.0.dev20261225", "1.4.0.dev20261225", "1.4.0~~dev20261225"},
                                                      {"1.4.post2", "1.4.post2", "1.4.0+post2"},
                                                      {"3.10", "3.10", "3.10.0"},
                                                      {"1.2.3.0", "1.2.3.0", "1.2.3"}}));
    CHECK(Version::parse(spelled).text() == text);
    CHECK(Version::parse(spelled).native() == native);
}

TEST_CASE("what is not a version is refused with an example") {
    const std::string text = GENERATE("", "latest", "1..2", "1.0 ", "1.0-foo", "1.0+local", "1.99999999999999999999");
    CHECK_THAT(error_of([&] { Version::parse(text); }), Contains("is not a version") && Contains("1.4.0-rc1"));
}

TEST_CASE("dotted versions compare by value") {
    CHECK(std::is_gt(compare_dotted("6.10", "6.9")));
    CHECK(std::is_eq(compare_dotted("6.2", "6.2.0")));
    CHECK(std::is_lt(compare_dotted("none", "0.1")));
}

TEST_CASE("a release candidate sorts below its release in the packages themselves") {
    const PackWorkspace work;
    work.pack("deb,rpm", {"--version", "v1.0.0-rc1", "--out", "rc"});
    work.pack("deb,rpm", {"--version", "v1.0.0"});
    CHECK(work.run("dpkg-deb -f rc/*.deb Version; rpm -qp --qf '%{VERSION}' rc/*.rpm") == "1.0.0~rc1-1\n1.0.0~rc1");
    CHECK_THAT(work.run("ls rc"), !Contains("~"));
    CHECK_NOTHROW(
        work.run("dpkg --compare-versions $(dpkg-deb -f rc/*.deb Version) lt $(dpkg-deb -f dist/*.deb Version)"));
    CHECK(work.run("rpm_in root -U rc/*.rpm; rpm_in root -U dist/*.rpm; rpm_in root -qa --qf '%{VERSION}'") == "1.0.0");
}

TEST_CASE("random versions sort alike in pip, dpkg and rpm") {
    const PackWorkspace work;
    check_property(6, [&] {
        constexpr std::size_t count = 60;
        std::string lines;
        Strings natives;
        for (std::size_t i = 0; i < count; ++i) {
            const Version version = random_version();
            RC_ASSERT(fingerprint(Version::parse(version.text())) == fingerprint(version));
            lines += version.text() + " " + natives.emplace_back(version.native()) + "\n";
        }
        write_file(work / "versions", lines);
        work.run(version_judges);
        const Strings pip = words(read_file(work / "pip"));
        RC_ASSERT(pip.size() == count * count);
        RC_ASSERT(words(read_file(work / "dpkg")) == pip);
        RC_ASSERT(words(read_file(work / "rpm")) == pip);
        for (std::size_t i = 0; i < pip.size(); ++i) {
            const auto order = compare_deb_versions(natives[i / count], natives[i % count]);
            RC_ASSERT(std::is_lt(order) == (pip[i] == "-1") && std::is_gt(order) == (pip[i] == "1"));
        }
    });
}

}  // namespace slipway::test
