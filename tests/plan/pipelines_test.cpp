#include "distribute/shards.hpp"
#include "harness/project.hpp"

namespace slipway::test {
namespace {

Plan plan_of(const fs::path& recipe, const Invocation& invocation = {}) {
    const Project project;
    project.use_recipe(recipe);
    for (const char* file : {"Dockerfile", "pyproject.toml"}) project.write(file, "");
    return project.plan(invocation);
}

template <class Kind>
const Kind& work_of(const Plan& plan) {
    return std::get<Kind>(std::ranges::find_if(plan.steps, [](const Step& step) {
                              return std::holds_alternative<Kind>(step.work);
                          })->work);
}

}  // namespace

TEST_CASE("omnitrace has 24 cells and 48 files, and publishes only on a tag") {
    const Plan plan = plan_of("omnitrace/slipway.yaml", {.tag = "v1.7.3"});
    // The matrix as its workflow has it.
    std::string pasted =
        "name: t\nenvironment: {distro: '${{ matrix.os-distro }}-${{ matrix.os-version }}', rocm: '${{ "
        "matrix.rocm-version }}'}\nmatrix:\n  include:\n";
    for (const char* row :
         {"ubuntu 18.04 0.0 4.5 5.0 5.1 5.2", "ubuntu 20.04 0.0 4.5 5.0 5.1 5.2 5.3", "ubuntu 22.04 0.0 5.3",
          "opensuse 15.3 0.0 4.5 5.0 5.1 5.2 5.3", "opensuse 15.4 0.0 5.0 5.1 5.2 5.3"}) {
        const Strings parts = words(row);
        for (std::size_t i = 2; i < parts.size(); ++i)
            pasted += fmt::format("    - {{os-distro: {}, os-version: {}, rocm-version: {}}}\n", parts[0], parts[1],
                                  parts[i]);
    }
    CHECK(cell_ids(plan) == cell_ids(Project{pasted}.plan()));
    CHECK(cell_groups(plan).size() == 24);
    CHECK(plan.artifacts.size() == 48);
    CHECK(std::ranges::count(plan.artifacts, Format::deb, &Artifact::format) == 13);
    CHECK(std::ranges::count(plan.artifacts, Format::rpm, &Artifact::format) == 11);
    CHECK(has(file_names(plan.artifacts), "omnitrace-1.7.3-ubuntu-20.04-ROCm-50100-PAPI-OMPT-Python3.sh"));
    CHECK(has(file_names(plan.artifacts), "omnitrace-1.7.3-opensuse-15.4-PAPI-OMPT-Python3.sh"));
    CHECK(work_of<BuildSpec>(plan).cmake->options.at("OMNITRACE_USE_ROCTRACER") == "false");
    CHECK(work_of<BuildSpec>(only_cells(plan, {"*rocm5.3"})).cmake->options.at("OMNITRACE_USE_ROCTRACER") == "true");
    CHECK(count_steps(plan, "checks") == 1);
    CHECK(plan.publish.releases.at(0).notes == "generate");
    CHECK(plan.publish.branches.at(0).name == "gh-pages");
    const PublishSpec untagged = plan_of("omnitrace/slipway.yaml").publish;
    CHECK(untagged.releases.size() + untagged.branches.size() == 0);
}

TEST_CASE("triton has six wheels of one patched source, for another repository") {
    const Plan plan = plan_of("triton/slipway.yaml", {.inputs = {{"tag", "v2.2.0"}}});
    REQUIRE(plan.artifacts.size() == 6);
    CHECK(plan.artifacts.front().file == "triton-2.2.0-cp37-cp37m-manylinux_2_17_x86_64.manylinux2014_x86_64.whl");
    CHECK(count_steps(plan, "source") == 1);
    CHECK(work_of<SourceSpec>(plan).patches.size() == 2);
    CHECK(plan.publish.releases.at(0).tag == "v2.2.0");
}

TEST_CASE("rocm-wheels only verifies, in two stages, in its image or on the runner") {
    const Plan plan =
        plan_of("rocm-wheels/slipway.yaml", {.inputs = {{"family", "gfx120X-all"}, {"rocm-version", "7.1"}}});
    CHECK(plan.artifacts.empty());
    const std::vector<VerifyEntry>& entries = work_of<VerifySpec>(plan).entries;
    REQUIRE(entries.size() == 2);
    CHECK(entries[1].install->requirements == Strings{"rocm[libraries,devel,device-gfx1200,device-gfx1201]==7.1"});
    CHECK(plan.steps.back().container.devices == Strings{"/dev/kfd", "/dev/dri"});
    const Plan native = plan_of("rocm-wheels/slipway.yaml", {.inputs = {{"image", "none"}}});
    CHECK(work_of<ImageSpec>(native).base.empty());
    CHECK(native.steps.back().container.env_file.empty());
}

TEST_CASE("iree's archives go to the bucket and folder of the run") {
    const Plan tools = plan_of(
        "iree/tools.yaml",
        {.environment = {{"GITHUB_EVENT_NAME", "pull_request"}, {"GITHUB_RUN_ID", "77"}, {"GITHUB_RUN_ATTEMPT", "2"}}});
    CHECK(tools.artifacts.size() == 4);
    CHECK(work_of<BuildSpec>(only_cells(tools, {"*riscv*tracing"})).toolchain.cross_arch == "riscv64");
    CHECK(tools.publish.stores.at(0).location == "gs://iree-github-actions-presubmit-artifacts/77/2/benchmark-tools");
    const Plan suites = plan_of("iree/suites.yaml");
    CHECK(file_names(suites.artifacts) == Strings{"build-log.tar.gz", "e2e-test-artifacts.tar"});
    CHECK_THAT(suites.publish.stores.at(0).location, Contains("postsubmit"));
}

TEST_CASE("tripy only checks, with a gate at 105%") {
    const Plan plan = plan_of("tripy/slipway.yaml");
    CHECK(plan.artifacts.empty());
    CHECK(plan.steps.back().container.gpus == "all");
    CHECK(plan.publish.benchmarks.at("benchmarks").threshold == 10'500);
}

}  // namespace slipway::test
