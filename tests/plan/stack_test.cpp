#include "plan/stack.hpp"

#include <fmt/format.h>

#include "distribute/shards.hpp"
#include "harness/diamond.hpp"
#include "report/plan_text.hpp"

namespace slipway::test {

namespace {

const std::string two_rocms =
    "matrix: {include: [{distro: debian-12, rocm: 5.2}, {distro: debian-13, rocm: 5.7}]}\npackages: {deb: {}}\n";

// Of the step with that qualified id.
Strings needed_files(const Plan& plan, const std::string& id) {
    const Plan flat = flattened(plan);
    const auto step = std::ranges::find(flat.steps, id, &Step::planned_id);
    REQUIRE(step != flat.steps.end());
    Strings files;
    for (const Need* need : with_indirect(step->needed)) append(files, need->files);
    return files;
}

bool waits_for(const Plan& flat, std::size_t step, const std::string& id) {
    return flat.steps[step].planned_id == id ||
           std::ranges::any_of(flat.steps[step].needs, [&](std::size_t need) { return waits_for(flat, need, id); });
}

}  // namespace

TEST_CASE("each cell takes its needs from the cell with the same distro and ROCm") {
    const Diamond project{two_rocms};
    const Plan plan = project.plan();
    CHECK(needed_files(plan, "top/debian-13-rocm5.7/build") == Strings{"base_1.0.0-1+debian.13.rocm5.7_amd64.deb",
                                                                       "left_1.0.0-1+debian.13.rocm5.7_amd64.deb",
                                                                       "right_1.0.0-1+debian.13.rocm5.7_amd64.deb"});
    CHECK(needed_files(plan, "left/debian-12-rocm5.2/verify-stgz") ==
          Strings{"base-1.0.0-debian-12-rocm5.2-x86_64.sh"});

    const Plan flat = flattened(plan, true);
    const std::size_t right =
        std::ranges::find(flat.steps, "right/debian-12-rocm5.2/build", &Step::planned_id) - flat.steps.begin();
    CHECK(waits_for(flat, right, "base/debian-12-rocm5.2/audit-package"));
    for (const char* other :
         {"left/debian-12-rocm5.2/build", "base/debian-13-rocm5.7/build", "base/debian-12-rocm5.2/verify-deb"})
        CHECK_FALSE(waits_for(flat, right, other));
    CHECK_THAT(to_text(plan), Contains("Stack\n  all 1.0.0\n  └─ top 1.0.0\n     ├─ left 1.0.0\n     │  └─ base "
                                       "1.0.0\n     └─ right 1.0.0\n        └─ base 1.0.0\n"));
}

TEST_CASE("a selection and a shard have the cells that theirs need, and no others") {
    const Diamond project{two_rocms};
    const Plan plan = project.plan();
    const auto cells = [&](const Plan& part) { return join(cell_ids(flattened(part)), " "); };
    const std::string on_13 =
        "base/debian-13-rocm5.7 left/debian-13-rocm5.7 right/debian-13-rocm5.7 top/debian-13-rocm5.7";
    CHECK(cells(only_cells(plan, {"debian-13*"})) == on_13);
    CHECK(cells(only_cells(plan, {"left/*5.2"})) == "base/debian-12-rocm5.2 left/debian-12-rocm5.2");
    CHECK(cell_groups(plan).size() == 2);
    CHECK(cells(only_shard(plan, {2, 2})) == on_13);
    project.write("slipway.yaml", "name: all\nneeds: top\nenvironment: {distro: debian-13, rocm: 5.7}\n");
    CHECK(cells(only_cells(project.plan(), {})) == on_13);
}

TEST_CASE("a stack that cannot work is a plan error that names the recipes") {
    const Diamond project{two_rocms};
    const auto with = [&](const std::string& recipe, const std::string& line) {
        project.write(recipe + "/slipway.yaml", read_file(project / recipe / "slipway.yaml") + line + "\n");
        return project.refusal();
    };
    SECTION("a cycle") {
        CHECK_THAT(with("base", "needs: ../top"),
                   Contains("base/slipway.yaml:3:8") && Contains("cycle: top -> left -> base -> top"));
    }
    SECTION("a missing cell") {
        CHECK_THAT(with("base", "matrix: {include: [{distro: debian-12, rocm: 5.2}]}"),
                   Contains("left/slipway.yaml:3:9") &&
                       Contains("left needs base, which has no cell for debian-13, ROCm 5.7 and x86_64") &&
                       Contains("base has debian-12-rocm5.2"));
    }
    SECTION("two files of one name") {
        copy_tree(project / "base", project / "old");
        project.edit("right/slipway.yaml", "../base", "../old");
        CHECK_THAT(with("old", "version: 0.9.0"), Contains("two versions of base: 1.0.0 from ") &&
                                                      Contains("for left; and 0.9.0 from ") &&
                                                      Contains("old/slipway.yaml, for right"));
    }
    SECTION("one file with two sets of inputs") {
        project.edit("right/slipway.yaml", "../base", "{path: ../base, set: {v: 2.0.0}}");
        CHECK_THAT(project.refusal(), Contains("no input 'v'"));
        CHECK_THAT(with("base", "inputs: {v: 1.0.0}\nversion: ${{ inputs.v }}"),
                   Contains("two versions of base") && Contains("with v=2.0.0, for right"));
    }
    SECTION("several cells that fit, and two ways to different ones") {
        const std::string variants =
            "matrix: {include: [], distro: [debian-12], rocm: [5.2], kind: [a, b]}\npackages: {label: '${{ matrix.kind "
            "}}'}";
        project.write("common.yaml", "extends: usual.yaml\nenvironment: {distro: debian-12, rocm: 5.2}\n");
        CHECK_THAT(with("base", variants),
                   Contains("several of its cells fit: debian-12-rocm5.2-a, debian-12-rocm5.2-b"));
        std::ignore = with("left", "matrix: {kind: [a]}");
        CHECK_THAT(with("right", "matrix: {kind: [b]}"), Contains("of top needs two versions of base"));
    }
    SECTION("nothing to install") {
        CHECK_THAT(with("base", "packages: {deb: {if: false}, stgz: {if: false}, wheel: {}}"),
                   Contains("makes nothing that a build can install"));
    }
    SECTION("two keys for one repository") {
        project.write("common.yaml", read_file(project / "common.yaml") + "publish: {apt: ../site}\n");
        CHECK_THAT(with("left", "sign: {key: k}"), Contains("base and left publish to the repository"));
    }
}

TEST_CASE("a wheel is paired with the needed wheel of its Python, over one native build") {
    const Diamond project{
        "matrix: {distro: [debian-12], python: [3.11, 3.12]}\npackages: {wheel: {project: ., platform: linux}}\n"};
    const Plan plan = project.plan();
    CHECK(needed_files(plan, "left/debian-12-py3.12/verify-wheel") ==
          Strings{"base-1.0.0-cp312-cp312-linux_x86_64.whl"});
    CHECK(count_steps(flattened(plan), "build") == 4);
    project.write("base/slipway.yaml", read_file(project / "base/slipway.yaml") + "matrix: {python: [3.11]}\n");
    CHECK_THAT(project.refusal(), Contains("needs base, which has no wheel for Python 3.12"));
}

TEST_CASE("the tag and the channel reach the needs, unless the tag is another project's") {
    const Diamond project;
    project.write("base/slipway.yaml", read_file(project / "base/slipway.yaml") + "tag-prefix: base-\n");
    const Plan plan = project.plan({.tag = "v2.0.0", .channel = "nightly", .date = 20261225});
    Strings versions;
    for (const Plan* each : plan.projects()) versions.push_back(each->version.text());
    CHECK(join(versions, " ") ==
          "1.0.0.dev20261225 2.0.0.dev20261225 2.0.0.dev20261225 2.0.0.dev20261225 2.0.0.dev20261225");
}

}  // namespace slipway::test
