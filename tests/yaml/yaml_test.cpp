#include "harness/project.hpp"

namespace slipway::test {
namespace {

std::string utf16(const std::string& ascii) {
    std::string bytes = "\xFF\xFE";
    for (const char c : ascii) bytes += {c, '\0'};
    return bytes;
}

}  // namespace

TEST_CASE("numbers keep their text in ids, file names and JSON") {
    const Project project{R"(
name: p
version: 1.10
build: {run: 'true'}
packages: {label: '${{ cell }}', stgz: {}}
matrix:
  python: [3.1, 3.10]
  os: [20.04, 15.10, 8.10]
  rocm: [6.0, 0.0]
  exclude: [{python: "3.10", os: 8.10}, {python: 3.10, os: 20.04}]
)"};
    const Plan plan = project.plan();
    CHECK(cell_ids(plan) == Strings{"p-rocm6.0-py3.1-20.04", "p-py3.1-20.04", "p-rocm6.0-py3.1-15.10", "p-py3.1-15.10",
                                    "p-rocm6.0-py3.1-8.10", "p-py3.1-8.10", "p-rocm6.0-py3.10-15.10",
                                    "p-py3.10-15.10"});
    CHECK(plan.artifacts.back().file == "p-1.10-p-py3.10-15.10-x86_64.sh");
    CHECK_THAT(project.succeeds("plan --json --only p-py3.10-15.10"),
               Contains(R"("python": "3.10")") && Contains(R"("os": "15.10")") && Contains(R"("rocm": "0.0")"));
}

TEST_CASE("an error shows its file, line, column and hint") {
    const Project project{
        "name: p\nmatrix: {python: [3.12]}\nchecks:\n  - run: make\n    if: matrix.pyhton >= '3.12'\n"};
    CHECK(project.refusal() == R"(slipway.yaml:5:9: error: unknown matrix axis 'pyhton'
    5 |     if: matrix.pyhton >= '3.12'
      |         ^~~~~~~~~~~~~
hint: did you mean 'python'?
)");
}

TEST_CASE("all mistakes are reported together, in the order of the file") {
    const std::string errors =
        Project{"name: p\nsumary: x\nname: q\nbuild: {run: x, timeout: 90}\nlicense: [a]\n"}.refusal();
    CHECK_THAT(errors, Contains(":2:1: error: unknown key 'sumary'") && Contains("did you mean 'summary'?") &&
                           Contains(":3:1: error: repeated key 'name'") &&
                           Contains(":4:26: error: '90' is not a duration") &&
                           Contains(":5:10: error: 'license' takes a single value"));
    CHECK(errors.find(":2:1:") < errors.find(":3:1:"));
}

TEST_CASE("what YAML would trip over means what it says") {
    const Project project{R"(
name: p
inputs: {a: one, off: false}
matrix:
  x: [${{ inputs.a }}, "${{ format('{0}: #2', inputs.a) }}"]
  include:
    - &base {y: 1, z: 1}
    - {<<: *base, x: three, z: 2}
    - if: !inputs.off
      x: four
    - {if: !inputs.a, x: never}
cell-id: c${{ matrix.y }}${{ matrix.z }}-${{ startsWith(matrix.x, 'one: #2') && 'two' || matrix.x }}
)"};
    CHECK(cell_ids(project.plan()) == Strings{"c11-one", "c11-two", "c12-three", "c-four"});
}

TEST_CASE("a recipe reads the same however it was saved") {
    const std::string text = "name: p\nmatrix:\n  x: [a, b]\nchecks:\n  - run: |\n      one\n      two\n";
    const std::string saved =
        GENERATE_COPY("\xEF\xBB\xBF" + text, replace_all(text, "\n", "\r\n"), replace_all(text, "\n", "\r"),
                      utf16(text), "---\n" + text + "...\n", text + "---\n");
    const Plan plan = Project{saved}.plan();
    CHECK(cell_ids(plan) == Strings{"p-a", "p-b"});
    CHECK(std::get<CheckList>(plan.steps.back().work).checks.at(0).command.script == "one\ntwo\n");
}

TEST_CASE("text that is not a recipe is refused with its cause") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"", "needs 'name'"},
        {"name: p\nsummary: caf\xE9\n", ":2:13: error: this is not valid UTF-8"},
        {"name: p\nbuild:\n\trun: x\n", "indent with spaces"},
        {"name: p\nsummary: \"open\nlicense: MIT\n", "not valid YAML"},
        {"name: p\n---\nname: q\n", "a second YAML document"},
        {"name: !p q\n", "as a tag"},
        {"name: p\nsummary: # later\n", "'summary' has no value"},
        {"name: p\nmatrix: &a {x: [*a]}\n", "inside its own anchor"},
        {"schema: 2\nname: p\n", "install a newer Slipway"},
        {"name: " + std::string(100, '[') + std::string(100, ']'), "limit of 64 levels"},
    }));
    CHECK_THAT(Project{text}.refusal(), Contains(message));
}

TEST_CASE("aliases of aliases stop at a limit") {
    std::string text = "name: p\nmatrix:\n  a0: &a0 [x, x, x, x, x, x, x, x]\n";
    for (int i = 1; i < 12; ++i)
        text += fmt::format("  a{0}: &a{0} [{1}]\n", i, join(Strings(8, fmt::format("*a{}", i - 1)), ", "));
    CHECK_THAT(Project{text}.refusal(), Contains("limit of 500000 values"));
}

}  // namespace slipway::test
