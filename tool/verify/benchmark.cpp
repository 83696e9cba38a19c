#include "verify/benchmark.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace slipway {

// The history has the format of github-action-benchmark, so that its charts and earlier results carry over:
//   window.BENCHMARK_DATA = {lastUpdate, repoUrl, entries: {SUITE: [{commit, date, tool, benches: [...]}]}}
namespace {

constexpr std::string_view history_start = "window.BENCHMARK_DATA = ";
const std::string pytest_unit = "iter/sec";

struct Measurement {
    std::string name;
    double value = 0;
    std::string unit;
    std::string range;
    std::string extra;
};

std::vector<Measurement> pytest_measurements(const Json& rows) {
    std::vector<Measurement> all;
    for (const Json& row : rows) {
        const Json& stats = row.at("stats");
        all.push_back({row.at("fullname"), stats.at("ops"), pytest_unit,
                       fmt::format("stddev: {}", stats.value("stddev", 0.0)),
                       fmt::format("mean: {} sec\nrounds: {}", stats.value("mean", 0.0), stats.value("rounds", 0))});
    }
    return all;
}

// A repeated benchmark is represented by its median. Other aggregates, such as the deviation, are not times and are
// skipped.
std::vector<Measurement> google_measurements(const Json& rows) {
    std::map<std::string, std::vector<Measurement>> runs;
    for (const Json& row : rows) {
        const std::string name = row.value("run_name", row.at("name").get<std::string>());
        if (row.value("error_occurred", false))
            throw Error{fmt::format("{} failed: {}", name, row.value("error_message", ""))};
        const bool is_aggregate = row.value("run_type", "") == "aggregate";
        if (row.value("skipped", false) || (is_aggregate && row.value("aggregate_name", "") != "median")) continue;
        if (is_aggregate) runs[name].clear();
        runs[name].push_back({name, row.at("real_time"), row.at("time_unit").get<std::string>() + "/iter", "",
                              fmt::format("iterations: {}\ncpu: {}", row.value("iterations", std::int64_t{0}),
                                          row.value("cpu_time", 0.0))});
    }
    std::vector<Measurement> all;
    for (auto& [name, repetitions] : runs) {
        std::ranges::sort(repetitions, {}, &Measurement::value);
        all.push_back(repetitions[repetitions.size() / 2]);
    }
    return all;
}

// Returns the time of one iteration, whether the unit is a time or a rate.
double seconds_of(const Measurement& measurement) {
    static const std::map<std::string, double> units{
        {"ns/iter", 1e-9}, {"us/iter", 1e-6}, {"ms/iter", 1e-3}, {"s/iter", 1}};
    if (!std::isfinite(measurement.value) || measurement.value <= 0 ||
        (measurement.unit != pytest_unit && !units.contains(measurement.unit))) {
        throw Error{
            fmt::format("{} is {} {}, which is not a speed", measurement.name, measurement.value, measurement.unit)};
    }
    return measurement.unit == pytest_unit ? 1 / measurement.value : measurement.value * units.at(measurement.unit);
}

std::vector<Measurement> read_results(const BenchmarkGate& gate, const std::string& text) {
    try {
        const Json rows = parse_json(text).at("benchmarks");
        std::vector<Measurement> all =
            !rows.empty() && rows.at(0).contains("stats") ? pytest_measurements(rows) : google_measurements(rows);
        if (all.empty()) throw Error{"it holds no results"};
        std::ranges::for_each(all, seconds_of);
        return all;
    } catch (const std::exception& error) {
        throw Error{fmt::format("cannot use {}: {}", gate.file, error.what()),
                    "write it with pytest --benchmark-json=FILE, or Google Benchmark's --benchmark_out=FILE"};
    }
}

[[noreturn]] void refuse_history(const BenchmarkGate& gate, const std::string& reason) {
    throw Error{
        fmt::format("the benchmark history {} on the branch {} is damaged: {}", gate.history, gate.branch, reason),
        "restore it from that branch's earlier commits, or delete it to start again"};
}

Json read_history(const BenchmarkGate& gate, const std::optional<std::string>& text) {
    if (!text) return {{"lastUpdate", 0}, {"repoUrl", ""}, {"entries", Json::object()}};
    try {
        if (!text->starts_with(history_start)) throw Error{fmt::format("it does not start with '{}'", history_start)};
        std::string data = trim(text->substr(history_start.size()));
        if (data.ends_with(';')) data.pop_back();
        Json history = parse_json(data);
        const auto is_list = [](const Json& suite) { return suite.is_array(); };
        const Json& entries = history.at("entries");
        if (!entries.is_object() || !std::all_of(entries.begin(), entries.end(), is_list))
            throw Error{"its entries are not lists by suite"};
        return history;
    } catch (const std::exception& error) {
        refuse_history(gate, error.what());
    }
}

// Returns each benchmark's latest value, so that a run which skipped a benchmark does not remove its baseline.
std::map<std::string, Measurement> baselines(const BenchmarkGate& gate, const Json& history,
                                             const std::vector<Measurement>& current) {
    std::map<std::string, Measurement> latest;
    try {
        for (const Json& entry : history.at("entries").value(gate.suite, Json::array())) {
            for (const Json& row : entry.at("benches"))
                latest[row.at("name")] = {row.at("name"), row.at("value"), row.at("unit")};
        }
        for (const Measurement& each : current) {
            if (latest.contains(each.name)) seconds_of(latest.at(each.name));
        }
    } catch (const std::exception& error) {
        refuse_history(gate, error.what());
    }
    return latest;
}

Json history_entry(const std::vector<Measurement>& measurements, const MeasuredCommit& commit) {
    const Json person{{"name", commit.author}, {"username", commit.author}};
    const auto now =
        std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch());
    Json entry{{"commit",
                {{"author", person},
                 {"committer", person},
                 {"id", commit.id},
                 {"message", commit.subject},
                 {"timestamp", commit.timestamp},
                 {"url", commit.url}}},
               {"date", now.count()},
               {"tool", measurements.front().unit == pytest_unit ? "pytest" : "googlecpp"}};
    for (const Measurement& each : measurements) {
        Json& row = entry["benches"].emplace_back(
            Json{{"name", each.name}, {"value", each.value}, {"unit", each.unit}, {"extra", each.extra}});
        if (!each.range.empty()) row["range"] = each.range;
    }
    return entry;
}

BenchmarkVerdict compare_with(const BenchmarkGate& gate, const std::vector<Measurement>& current, const Json& history) {
    const std::map<std::string, Measurement> before = baselines(gate, history, current);
    BenchmarkVerdict verdict{.earlier_runs = history.at("entries").value(gate.suite, Json::array()).size()};
    for (const Measurement& each : current) {
        const auto baseline = before.find(each.name);
        if (baseline == before.end()) {
            verdict.without_baseline.push_back(each.name);
            continue;
        }
        const double percent = 100 * seconds_of(each) / seconds_of(baseline->second);
        const double limit = static_cast<double>(gate.threshold) / 100;
        verdict.comparisons.push_back(
            fmt::format("{} takes {:.2f}% of its earlier time (limit {:g}%): {:g} {}, was {:g} {}", each.name, percent,
                        limit, each.value, each.unit, baseline->second.value, baseline->second.unit));
        // Rounding must not fail a result that is exactly at the limit.
        if (percent > limit * (1 + 1e-12)) verdict.regressions.push_back(verdict.comparisons.back());
    }
    return verdict;
}

}  // namespace

BenchmarkVerdict judge_benchmarks(const BenchmarkGate& gate, const std::string& results,
                                  const std::optional<std::string>& history, const MeasuredCommit& commit) {
    const std::vector<Measurement> current = read_results(gate, results);
    BenchmarkVerdict verdict = compare_with(gate, current, read_history(gate, history));
    verdict.commit = commit.id;
    verdict.entry = json_text(history_entry(current, commit));
    return verdict;
}

std::optional<std::string> history_with(const BenchmarkGate& gate, const std::optional<std::string>& history,
                                        const BenchmarkVerdict& verdict, const std::string& repository_url) {
    Json all = read_history(gate, history);
    const Json entry = parse_json(verdict.entry);
    std::vector<Measurement> measured;
    for (const Json& row : entry.at("benches")) measured.push_back({row.at("name"), row.at("value"), row.at("unit")});
    const bool is_overtaken = !compare_with(gate, measured, all).regressions.empty();
    Json& suite = all["entries"].emplace(gate.suite, Json::array()).first.value();
    if (std::find(suite.begin(), suite.end(), entry) != suite.end()) return std::nullopt;
    // If a much faster run has been recorded since this one was judged, the faster run stays the baseline.
    suite.insert(is_overtaken
                     ? suite.begin() + static_cast<std::ptrdiff_t>(std::min(verdict.earlier_runs, suite.size()))
                     : suite.end(),
                 entry);
    all["lastUpdate"] = entry.at("date");
    if (!history) all["repoUrl"] = repository_url;
    return std::string{history_start} + json_text(all);
}

std::string to_json_text(const BenchmarkVerdict& verdict) {
    return json_text({{"regressions", verdict.regressions},
                      {"comparisons", verdict.comparisons},
                      {"earlier_runs", verdict.earlier_runs},
                      {"entry", parse_json(verdict.entry)}});
}

BenchmarkVerdict read_benchmark_verdict(const fs::path& file) {
    const Json json = parse_json(decode_script(file, read_file(file)));
    return {.commit = json.at("entry").at("commit").at("id"),
            .entry = json_text(json.at("entry")),
            .comparisons = json.at("comparisons"),
            .regressions = json.at("regressions"),
            .earlier_runs = json.at("earlier_runs")};
}

}  // namespace slipway
