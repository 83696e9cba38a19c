#pragma once

#include <nlohmann/json.hpp>

#include "harness/project.hpp"

namespace slipway::test {

// What a command that must succeed says with --json.
struct RunSummary {
    RunSummary(const Project& project, const std::string& arguments, const Variables& env = {}) {
        const ProcessResult result = project.run(arguments + " --json", env);
        REQUIRE_THAT(result, ExitedWithZero{});
        messages = result.err;
        const auto json = nlohmann::json::parse(result.out);
        for (const auto& step : json.at("steps")) {
            const auto kind = step.at("kind").get<std::string>();
            if (step.at("state") == "done" && kind != "source") ran.push_back(kind);
            if (!step.contains("compiler_cache")) continue;
            hits += step["compiler_cache"].at("hits").get<int>();
            misses += step["compiler_cache"].at("misses").get<int>();
        }
    }

    // The kinds of the steps that were not cached, other than sources.
    Strings ran;
    int hits = 0;
    int misses = 0;
    std::string messages;
};

}  // namespace slipway::test
