#include "harness/diamond.hpp"
#include "harness/project.hpp"

namespace slipway::test {
namespace {

const std::string hostile = "</script><img src=x onerror=document.title=1>";

// One cell fails, with markup and a command to the runner in its name and log.
std::string recipe_with_cells(int rows, int columns) {
    const auto axis = [](int count) {
        Strings values;
        for (int i = 0; i < count; ++i) values.push_back(std::to_string(i));
        return join(values, ", ");
    };
    return fmt::format(R"(
name: many
matrix: {{a: [{0}], b: [{1}]}}
checks:
  - {{run: 'true'}}
  - {{if: matrix.a == 1 && matrix.b == 1, name: '{2}', run: "printf '%s\\n\\377\\n' '{2}' ::error::forged; false"}}
)",
                       axis(rows), axis(columns), hostile);
}

// It may look up no name, so it can reach nothing.
std::string in_browser(const Project& project, const std::string& page) {
    return project.shell(
        "chromium --headless --no-sandbox --disable-gpu --disable-background-networking --disable-component-update "
        "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --dump-dom \"file://$PWD/" +
        page + "\" 2>/dev/null");
}

}  // namespace

TEST_CASE("JUnit and GitHub Actions are told of each failure, with the user's text as text") {
    const Project project{recipe_with_cells(2, 2)};
    const std::string output =
        project.fails("build", {{"GITHUB_ACTIONS", "true"}, {"GITHUB_STEP_SUMMARY", project / "summary.md"}});
    CHECK(project.shell(R"sh(/usr/bin/python3 -c 'import xml.etree.ElementTree as X
for case in X.parse("dist/junit.xml").findall(".//testcase[failure]"): print(case.get("classname"), case.get("name"))')sh") ==
          "many-1-1 checks: " + hostile + "\n");
    CHECK_THAT(output, Contains("::error title=checks many-1-1::</script>") &&
                           Contains("::group::checks many-1-1\n::stop-commands::"));
    CHECK_THAT(read_file(project / "summary.md"),
               Contains("| `many-1-1` | **failed** |") && Contains("| `many-0-0` | passed |"));
    CHECK_THAT(read_file(project / "dist/report.html"), !Contains("<img"));
}

TEST_CASE("in a browser, the report shows 500 cells, and a click shows one's log as text", "[slow]") {
    const Project project{recipe_with_cells(25, 20)};
    project.fails("build");
    project.write("clicked.html", read_file(project / "dist/report.html") + R"(<script>
const seen = [document.querySelectorAll("#grid button").length, document.querySelectorAll("#grid .failed").length];
for (const id of ["many-24-19", "many-1-1"]) {
  document.querySelector(`button[title="${id}"]`).click();
  seen.push(document.querySelector("#cell h3").textContent);
}
seen.push(document.images.length, document.querySelector("#cell pre").textContent.includes("<img src=x"), document.title);
document.body.textContent = "seen: " + seen.join(" ");
</script>)");
    CHECK_THAT(in_browser(project, "clicked.html"), Contains("seen: 500 1 many-24-19 many-1-1 0 true many 0"));
}

TEST_CASE("in a browser, the report of a stack draws its graph", "[slow]") {
    const Diamond project;
    project.edit("right/right.c", "+ 2", "+");
    project.fails("release");
    project.write("drawn.html", read_file(project / "dist/report.html") + R"(<script>
const nodes = [...document.querySelectorAll("#graph g")].map(node => node.querySelector("text").textContent + " " + node.getAttribute("class"));
document.body.textContent = `seen: ${nodes.join(", ")}; ${document.querySelectorAll("#graph path").length} edges`;
</script>)");
    CHECK_THAT(in_browser(project, "drawn.html"), Contains("seen: base 1.0.0 passed, left 1.0.0 passed, right 1.0.0 "
                                                           "failed, top 1.0.0 blocked, all 1.0.0 failed; 5 edges"));
}

}  // namespace slipway::test
