#include "harness/project.hpp"

namespace slipway::test {

TEST_CASE("the build that took longest starts first, and the time left is shown") {
    const TempDir marks;
    const Project project{fmt::format(R"(
name: t
inputs: {{round: 1}}
matrix: {{n: [1, 2, 3, 4]}}
build: {{run: 'printf ${{{{ matrix.n }}}} >>{}/${{{{ inputs.round }}}}'}}
)",
                                      marks.path().string())};
    CHECK_THAT(project.succeeds("build -j 1"), !Contains(" left"));
    Durations durations = parse_durations(read_file(project / "dist" / durations_file));
    for (const Step& step : project.plan().steps) {
        if (step.kind() != StepKind::build) continue;
        REQUIRE(durations.contains(step.planned_id));
        durations[step.planned_id] =
            std::chrono::minutes{contains(step.cells.front(), "3") ? 60 : step.cells.front().back() - '0'};
    }
    // As if the last run had taken that long.
    project.write(".cache/history/" + fingerprint("durations", std::string{"t"}), to_json_text(durations));
    CHECK_THAT(project.succeeds("build -j 1 --set round=2"), Contains("about 7m") && Contains(" left"));
    CHECK(read_file(marks / "2") == "3421");

    // Differences of less than a second leave the order of the plan.
    for (auto& [step, duration] : durations) duration = std::chrono::milliseconds{duration / std::chrono::minutes{1}};
    project.write(".cache/history/" + fingerprint("durations", std::string{"t"}), to_json_text(durations));
    project.succeeds("build -j 1 --set round=3");
    CHECK(read_file(marks / "3") == "1234");
}

}  // namespace slipway::test
