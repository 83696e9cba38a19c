#include "verify/benchmark.hpp"

#include <future>
#include <nlohmann/json.hpp>

#include "harness/github.hpp"
#include "harness/project.hpp"
#include "harness/sources.hpp"

namespace slipway::test {
namespace {

const BenchmarkGate five_percent{
    .file = "results.json", .threshold = 10'500, .branch = "benchmarks", .history = "data.js", .suite = "Benchmark"};

std::string pytest_results(double ops, const std::string& name = "t.py::sum") {
    return nlohmann::json{{"benchmarks", {{{"fullname", name}, {"stats", {{"ops", ops}}}}}}}.dump();
}

std::string recorded(const std::string& results, const std::optional<std::string>& history = {}) {
    return history_with(five_percent, history, judge_benchmarks(five_percent, results, history, {}), "").value();
}

std::size_t regressions(const std::string& results, const std::string& history) {
    return judge_benchmarks(five_percent, results, history, {}).regressions.size();
}

struct Measured : Project {
    GithubStandIn github;
    Variables env = github.env();

    Measured()
        : Project{R"(
name: tool
inputs: {ops: 100, name: sum}
source: {path: .}
checks:
  - name: speed
    env: {RESULTS: '{"benchmarks": [{"fullname": "${{ inputs.name }}", "stats": {"ops": ${{ inputs.ops }} }}]}'}
    run: echo "$RESULTS" >results.json
    benchmark: {file: results.json, threshold: 105%}
)"} {
        git_shell(path(),
                  "git init -q --bare .origin; git init -q; git remote add origin \"$PWD/.origin\"; printf "
                  "'.*\\ndist*\\n' >.gitignore; commit");
        env["GITHUB_REPOSITORY"] = "example/saxpy";
    }

    [[nodiscard]] nlohmann::json entries() const {
        const std::string text = shell("git -C .origin show benchmarks:dev/bench/data.js");
        REQUIRE(text.starts_with("window.BENCHMARK_DATA = "));
        return nlohmann::json::parse(text.substr(text.find('{'))).at("entries").at("Benchmark");
    }
};

}  // namespace

TEST_CASE("only a ratio strictly above the threshold is a regression, whichever way the unit points") {
    CHECK(regressions(pytest_results(100), recorded(pytest_results(105))) == 0);
    CHECK(regressions(pytest_results(99.99), recorded(pytest_results(105))) == 1);
    CHECK(regressions(pytest_results(1000), recorded(pytest_results(105))) == 0);
    const auto google = [](double time, const char* unit) {
        return nlohmann::json{{"benchmarks", {{{"name", "BM"}, {"real_time", time}, {"time_unit", unit}}}}}.dump();
    };
    CHECK(regressions(google(2.1, "us"), recorded(google(2000, "ns"))) == 0);
    CHECK(regressions(google(2.2, "us"), recorded(google(2000, "ns"))) == 1);
    // A run that left the benchmark out does not take its baseline away.
    CHECK(regressions(pytest_results(1), recorded(pytest_results(5, "other"), recorded(pytest_results(105)))) == 1);
}

TEST_CASE("a result that lands after a much faster one does not become the baseline") {
    const std::string start = recorded(pytest_results(100));
    const BenchmarkVerdict late = judge_benchmarks(five_percent, pytest_results(97), start, {});
    const std::string both = history_with(five_percent, recorded(pytest_results(200), start), late, "").value();
    CHECK_THAT(both, Contains("97.0"));
    CHECK(regressions(pytest_results(97), both) == 1);
}

TEST_CASE("a history of github-action-benchmark is read, and keeps all that it has") {
    const std::string theirs =
        R"(window.BENCHMARK_DATA = {"lastUpdate": 1, "repoUrl": "u", "xAxis": "id", "entries": {"Other": [], "Benchmark": [
{"commit": {"id": "c", "tree_id": "t"}, "date": 1, "tool": "pytest", "benches": [{"name": "t.py::sum", "value": 200, "unit": "iter/sec"}]}]}})";
    CHECK(regressions(pytest_results(100), theirs) == 1);
    CHECK_THAT(recorded(pytest_results(200), theirs),
               Contains("xAxis") && Contains("tree_id") && Contains("Other") && Contains(R"("repoUrl": "u")"));
}

TEST_CASE("a damaged history or result is an error, never an empty one") {
    const std::string start = "window.BENCHMARK_DATA = ";
    for (const std::string& history :
         Strings{"", "{}", start + "{", start + "{}", start + R"({"entries": []})",
                 start + R"({"entries": {"Benchmark": [{}]}})", start + std::string(100'000, '['),
                 replace_all(recorded(pytest_results(7)), "7.0", "0")}) {
        CHECK_THAT(error_of([&] { regressions(pytest_results(1), history); }),
                   Contains("data.js on the branch benchmarks is damaged"));
    }
    for (const std::string& results : Strings{"", R"({"benchmarks": []})", pytest_results(0),
                                              R"({"benchmarks": [{"name": "a", "error_occurred": true}]})"}) {
        CHECK_THAT(error_of([&] { recorded(results); }), Contains("cannot use results.json"));
    }
}

TEST_CASE("the real pytest-benchmark and Google Benchmark are understood") {
    const TempDir dir;
    write_file(dir / "test_a.py", "def test_sum(benchmark):\n    benchmark.pedantic(sum, ([1, 2],), rounds=5)\n");
    write_file(dir / "b.cpp",
               "#include <benchmark/benchmark.h>\nvoid BM_a(benchmark::State& s) { for (auto _ : s) "
               "benchmark::ClobberMemory(); }\nBENCHMARK(BM_a)->Iterations(1000);\nBENCHMARK_MAIN();\n");
    shell(dir.path(),
          "/usr/bin/python3 -m pytest --benchmark-json py.json; c++ b.cpp -lbenchmark -pthread; ./a.out "
          "--benchmark_repetitions=3 --benchmark_out=cpp.json");
    CHECK(judge_benchmarks(five_percent, read_file(dir / "py.json"), {}, {}).without_baseline ==
          Strings{"test_a.py::test_sum"});
    CHECK(judge_benchmarks(five_percent, read_file(dir / "cpp.json"), {}, {}).without_baseline ==
          Strings{"BM_a/iterations:1000"});
    CHECK_THAT(recorded(read_file(dir / "cpp.json")), Contains("googlecpp") && Contains("ns/iter"));
}

TEST_CASE_METHOD(Measured, "a regression fails, gets one comment, and never becomes the baseline") {
    succeeds("build", env);
    CHECK(shell("git -C .origin branch").empty());
    CHECK_THAT(succeeds("release", env), Contains("no history to judge 1 benchmark by"));
    succeeds("publish", env);
    const std::string commit = trim(shell("git rev-parse HEAD"));
    REQUIRE(entries().size() == 1);
    CHECK(entries()[0]["commit"]["id"] == commit);

    github.fail(Fault::lost_reply, 1, &SeenRequest::is_write);
    for (int run = 0; run < 2; ++run)
        CHECK_THAT(fails("release --set ops=90", env), Contains("sum takes 111.11% of its earlier time (limit 105%)"));
    CHECK(entries().size() == 1);
    REQUIRE(github.comments_on(commit).size() == 1);
    CHECK_THAT(github.comments_on(commit)[0], Contains("\n    sum takes 111.11%"));

    write(".event", R"({"pull_request": {"head": {"sha": "abc"}}})");
    env.insert({{"GITHUB_SHA", commit}, {"GITHUB_EVENT_PATH", *this / ".event"}});
    succeeds("publish --benchmarks-only", env);
    CHECK(github.comments_on("abc").size() == 1);

    git_shell(path(),
              "git clone -q -b benchmarks .origin .edit; cd .edit; echo oops >dev/bench/data.js; commit; git push -q");
    CHECK_THAT(fails("release", env), Contains("is damaged"));
    CHECK(shell("git -C .origin show benchmarks:dev/bench/data.js") == "oops\n");
}

TEST_CASE_METHOD(Measured, "runs that push their results at once all land") {
    constexpr std::size_t runs = 4;
    for (std::size_t i = 0; i < runs; ++i) succeeds(fmt::format("build --set name=b{0} --out dist{0}", i), env);
    // Every push waits, so that all have read the same tip.
    write_file(*this / ".origin/hooks/pre-receive", "#!/bin/sh\nsleep 0.5\n", 0755);
    std::vector<std::future<ProcessResult>> results;
    for (std::size_t i = 0; i < runs; ++i)
        results.push_back(std::async(std::launch::async, [this, i] {
            return run(fmt::format("publish --set name=b{0} --out dist{0}", i), env);
        }));
    for (auto& each : results) {
        const ProcessResult result = each.get();
        INFO(result.err);
        CHECK(result.ok());
    }
    CHECK(entries().size() == runs);
}

}  // namespace slipway::test
