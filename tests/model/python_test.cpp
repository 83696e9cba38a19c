#include "model/python.hpp"

#include "harness/harness.hpp"
#include "model/version.hpp"

namespace slipway::test {

TEST_CASE("a Python's tags are the ones that pip takes") {
    const Strings known = words("3.7 3.9 3.11 3.13 3.13t 3.15t");
    const auto takers = [&](const std::string& tags) {
        Strings pythons = known;
        const Strings parts = split(tags, '-');
        std::erase_if(pythons,
                      [&](const std::string& each) { return !pythons_of_tags(parts[0], parts[1]).contains(each); });
        return join(pythons, " ");
    };
    CHECK(takers("cp37-cp37m") == "3.7");
    CHECK(takers("cp313-cp313") == "3.13");
    CHECK(takers("cp313-cp313t") == "3.13t");
    CHECK(takers("cp39-abi3") == "3.9 3.11 3.13");
    CHECK(takers("cp313-abi3.abi3t") == "3.13 3.13t 3.15t");
    CHECK(takers("py310-none") == "3.11 3.13 3.13t 3.15t");
    CHECK(takers("py2.py3-none") == join(known, " "));
    CHECK(takers("pp310-pypy310_pp73").empty());
}

TEST_CASE("Requires-Python lets a Python in if one of its releases fits") {
    for (const char* range :
         {"", ">=3.9", ">=3.11.4", "~=3.10", "==3.11.*", ">3.11", "<3.12, >=2.7, !=3.0.*", "<=3.11"})
        CHECK(is_python_allowed("3.11", range));
    for (const char* range : {">=3.12", "<3.11", "!=3.11.*", "~=3.10.2", "==3.1.*"})
        CHECK_FALSE(is_python_allowed("3.11", range));
    CHECK(is_python_allowed("3.14t", ">=3.14"));
}

TEST_CASE("a free-threaded Python sorts after its version, and an epoch before everything") {
    CHECK(std::is_lt(compare_dotted("3.14", "3.14t")));
    CHECK(std::is_lt(compare_dotted("3.14t", "3.15")));
    CHECK(Version::parse("9.0") < Version::parse("1!2.0"));
    CHECK(Version::parse("v1!2.0-rc1").text() == "1!2.0rc1");
    CHECK(Version::parse("2.0").equals(Version::parse("2.0.0")));
    CHECK_THAT(error_of([] { Version::parse("a!2.0"); }), Contains("is not a version"));
}

}  // namespace slipway::test
