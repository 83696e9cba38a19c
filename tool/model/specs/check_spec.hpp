#pragma once

#include "model/specs/build_spec.hpp"

namespace slipway {

// Judges a check's benchmark results against their history on a git branch.
struct BenchmarkGate {
    // What the check writes: the JSON of pytest-benchmark or of Google Benchmark.
    std::string file;
    // In hundredths of a percent: 10500 lets a benchmark be 5% worse.
    std::uint64_t threshold = 0;
    // As for a BranchTarget.
    std::string repository;
    fs::path recipe_folder;
    std::string branch;
    // The history's path on the branch.
    std::string history;
    std::string suite;
    bool record = true;
    // OWNER/NAME on GitHub, for comments. Empty means none.
    std::string comment_on;
    SLIPWAY_FIELDS(file, threshold, repository, recipe_folder, branch, history, suite, record, comment_on)
};

struct Check {
    NamedScript command;
    // Patterns, relative to the source unless they start with `in_build_folder`.
    Strings keep;
    bool once = false;
    std::optional<BenchmarkGate> benchmark;
    // Where its files go, below `kept_folder`. Empty if it has none.
    std::string folder;
    SLIPWAY_FIELDS(command, keep, once, benchmark, folder)
};

inline constexpr std::string_view in_build_folder = "$BUILD_DIR/";
// In the output folder.
inline constexpr std::string_view kept_folder = "kept";
// Among the kept files of a check with a benchmark.
inline constexpr std::string_view benchmark_verdict_name = "benchmark-verdict.json";

struct CheckList {
    Toolchain toolchain;
    std::vector<Check> checks;
    // What `python` runs, if the recipe has no native build to keep free of it.
    std::string python;
    SLIPWAY_FIELDS(toolchain, checks, python)

    [[nodiscard]] bool has_benchmark() const {
        return std::ranges::any_of(checks, [](const Check& check) { return check.benchmark.has_value(); });
    }
};

// The files that one check left. A plan knows all but the digest.
struct KeptFiles {
    std::string folder;
    Strings cells;
    // The key of its step among a manifest's `passed_checks`.
    std::string checks;
    std::string digest;
};

}  // namespace slipway
