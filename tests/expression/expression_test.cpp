#include "expression/expression.hpp"

#include "harness/project.hpp"

namespace slipway::test {

TEST_CASE("expressions give these values") {
    const Scope scope{.values = {{"matrix", {}},
                                 {"matrix.os-version", {"3.10"}},
                                 {"rocm", {"none"}},
                                 {"gpu", Value::list({"gfx90a", "gfx1030"})}}};
    const auto [text, expected] = GENERATE(table<std::string, std::string>({
        {"matrix.os-version == 3.10", "true"},
        {"matrix['os-version'] == '3.1'", "false"},
        {"'6.10' > '6.9' && '6.2' <= '6.2.0' && '10.0' > '7.1'", "true"},
        {"rocm < '0.1'", "true"},
        {"'A' == 'a'", "false"},
        {"matrix.absent || env.UNSET || 'fallback'", "fallback"},
        {"rocm != 'none' && 'ON' || 'OFF'", "OFF"},
        {"!'' && !false && !(true && 'false')", "true"},
        {"true || false && false", "true"},
        {"contains(gpu, 'gfx90')", "false"},
        {"contains(gpu, 'gfx90a') && contains('abc', 'b') && endsWith('abc', 'c')", "true"},
        {"join(gpu, ' + ')", "gfx90a + gfx1030"},
        {"format('{{{1}}}{0}', 'it''s', 2)", "{2}it's"},
    }));
    CHECK(evaluate(parse_expression(text), scope).text == expected);
}

TEST_CASE("a broken expression is refused with its cause") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"${{ a = 'b' }}", "the operators are"},
        {"${{ a == \"b\" }}", "single quotes"},
        {"${{ (a }}", "incomplete"},
        {"${{ 'a }}", "quote is not closed"},
        {"${{ a }", "is not closed"},
        {"${{ startWith(a, b) }}", "did you mean 'startsWith'?"},
        {"${{ contains(a) }}", "it takes 2"},
        {"${{ format('{1}', 'a') }}", "no argument"},
        {"${{ " + std::string(5000, '(') + " }}", "limit of 500 terms"},
    }));
    CHECK_THAT(error_of([source = text] { std::ignore = Template::parse(source).render({}); }), Contains(message));
}

TEST_CASE("a condition with text around its expression is refused, as it would always hold") {
    CHECK_THAT(Project{"name: p\nchecks: [{run: x, if: \"${{ name }} == 'q'\"}]\n"}.refusal(), Contains("always true"));
}

TEST_CASE("a value that a shell would act on must travel through env") {
    const Project project{"name: p\ninputs: {who: a-b}\nchecks:\n  - run: echo ${{ inputs.who }}\n"};
    CHECK(std::get<CheckList>(project.plan().steps.back().work).checks.at(0).command.script == "echo a-b");
    CHECK_THAT(project.refusal({.inputs = {{"who", "a; reboot"}}}),
               Contains(":4:19: error:") && Contains("pass it through env"));
}

TEST_CASE("a recipe cannot name a token") {
    CHECK_THAT(Project{"name: p\nbuild: {run: x, env: {T: '${{ env.GITHUB_TOKEN }}'}}\n"}.refusal(),
               Contains("cannot use the token"));
}

TEST_CASE("inputs must be declared, and given if required") {
    const Project project{"name: p\ninputs:\n  ref: {required: true, description: what to build}\n"};
    CHECK_THAT(project.refusal({.inputs = {{"reff", "x"}}}),
               Contains("pass --set ref=VALUE (what to build)") && Contains("did you mean 'ref'?"));
}

}  // namespace slipway::test
