#pragma once

#include "model/specs/check_spec.hpp"

namespace slipway {

// The commit that was measured.
struct MeasuredCommit {
    std::string id;
    std::string subject;
    std::string author;
    std::string timestamp;
    std::string url;
};

// The result of comparing one run's benchmarks with their history.
struct BenchmarkVerdict {
    std::string commit;
    // The JSON that is added to the history if the run is recorded.
    std::string entry;
    // One line for each benchmark, with its value and how that compares with the baseline.
    Strings comparisons;
    // The lines of the benchmarks that are slower than the threshold allows.
    Strings regressions;
    // The benchmarks that the history does not have yet.
    Strings without_baseline;
    // How many runs the suite had when this one was judged.
    std::size_t earlier_runs = 0;
};

// Compares `results` with the latest value that `history`, the text of a data.js, has for each benchmark.
// Throws if either is damaged.
BenchmarkVerdict judge_benchmarks(const BenchmarkGate& gate, const std::string& results,
                                  const std::optional<std::string>& history, const MeasuredCommit& commit);

// Returns the history with the run added and nothing else changed, or nothing if it already has that run.
std::optional<std::string> history_with(const BenchmarkGate& gate, const std::optional<std::string>& history,
                                        const BenchmarkVerdict& verdict, const std::string& repository_url);

std::string to_json_text(const BenchmarkVerdict& verdict);
BenchmarkVerdict read_benchmark_verdict(const fs::path& file);

}  // namespace slipway
