#include "harness/project.hpp"

namespace slipway::test {
namespace {

Strings combinations_of(const std::string& matrix) {
    Strings rows;
    for (const Cell& cell : Project{"name: p\nmatrix:\n" + matrix}.plan().cells) {
        Strings parts;
        for (const auto& [axis, text] : Variables{cell.matrix.begin(), cell.matrix.end()})
            parts.push_back(axis + "=" + text);
        rows.push_back(join(parts, " "));
    }
    return rows;
}

}  // namespace

TEST_CASE("include extends the cells that it matches, or adds one that nothing extends") {
    CHECK(combinations_of(R"(
  cc: [gcc, clang]
  lto: [on, off]
  include:
    - {flags: O2}
    - {flags: O3, lto: on}
    - {cc: gcc, note: gnu}
    - {cc: icx}
    - {cc: icx, lto: on}
)") == Strings{"cc=gcc flags=O3 lto=on note=gnu", "cc=gcc flags=O2 lto=off note=gnu", "cc=clang flags=O3 lto=on",
               "cc=clang flags=O2 lto=off", "cc=icx", "cc=icx lto=on"});
}

TEST_CASE("exclude matches in part and runs first, so include can bring a cell back") {
    CHECK(combinations_of("  a: [1, 2]\n  b: [x, y]\n  include: [{a: 2, b: y}]\n  exclude: [{a: 2}]\n") ==
          Strings{"a=1 b=x", "a=1 b=y", "a=2 b=y"});
}

TEST_CASE("with no axes each include is a cell") {
    CHECK(combinations_of("  include: [{a: 1}, {a: 2, b: x}]\n") == Strings{"a=1", "a=2 b=x"});
}

TEST_CASE("objects match leaf by leaf, and give their name or position to the id") {
    const Project project{R"(
name: p
matrix:
  target: [{name: rv, cpu: riscv}, {cpu: arm}, {cpu: x86}]
  exclude: [{target: {cpu: x86}}]
checks: [{run: 'echo ${{ matrix.target.cpu }}'}]
)"};
    CHECK(cell_ids(project.plan()) == Strings{"p-rv", "p-2"});
    CHECK(std::get<CheckList>(project.plan().steps.back().work).checks.at(0).command.script == "echo arm");
}

TEST_CASE("a workflow's own axis names map to the environment, and stay out of the id") {
    const Project project{R"(
name: p
matrix:
  include:
    - {os: ubuntu, release: 20.04, rocm-version: 0.0, py: 310, flags: -O2 -g}
    - {os: ubuntu, release: 20.04, rocm-version: 5.1, py: cp39, flags: -O3}
environment:
  distro: ${{ matrix.os }}-${{ matrix.release }}
  rocm: ${{ matrix.rocm-version }}
  python: ${{ matrix.py }}
)"};
    CHECK(cell_ids(project.plan()) == Strings{"ubuntu-20.04-py3.10", "ubuntu-20.04-rocm5.1-py3.9"});
}

TEST_CASE("a matrix that cannot be meant is refused") {
    const auto [matrix, message] = GENERATE(table<std::string, std::string>({
        {"{a: []}", "has no values"},
        {"{a: [1, 1]}", "'1' twice"},
        {"{a: [1], exclude: [{b: 1}]}", "not an axis"},
        {"{a: [1], exclude: [{}]}", "at least one key"},
        {"{a: [1], exclude: [{a: 1}]}", "no cells"},
        {"{python: [3.10, 310]}", "two cells have the id 'p-py3.10'"},
        {"{python: [2.7]}", "not a Python version"},
    }));
    CHECK_THAT(Project{"name: p\nmatrix: " + matrix}.refusal(), Contains(message));
}

}  // namespace slipway::test
