#include "harness/packages.hpp"

namespace slipway::test {

TEST_CASE("a library that is excluded becomes a dependency") {
    const PackWorkspace work{program_tree};
    work.pack("rpm", {"--exclude=lib"});
    CHECK_THAT(work.run("rpm -qpR " + demo_rpm), Contains("libdemo.so.1"));
}

TEST_CASE("no link brings an excluded file into a wheel") {
    const PackWorkspace work{"mkdir private; touch private/key private/other; ln -s private public"};
    CHECK_THAT(work.refusal("wheel", {"--exclude=private"}), Contains("exclude the link too"));
    work.pack("wheel", {"--exclude=*key"});
    CHECK_THAT(work.run("unzip -Z1 " + demo_wheel), Contains("public/other") && !Contains("key"));
}

TEST_CASE("an output folder in the tree cannot swallow the tree's files") {
    const PackWorkspace work{"mkdir web; touch web/app.js"};
    CHECK_THAT(work.refusal("tar", {"--out=tree/web"}), Contains("app.js would be left out"));
}

}  // namespace slipway::test
