#include "run/scheduler.hpp"

#include <atomic>
#include <latch>
#include <random>

#include "harness/harness.hpp"

namespace slipway::test {

TEST_CASE("in random graphs a task runs once, after its needs, unless one of them did not succeed") {
    std::mt19937 random{GENERATE(1U, 2U, 3U, 4U, 5U)};
    std::vector<Task> tasks(200);
    std::vector<bool> fails;
    std::vector<int> expected;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        for (std::size_t n = i == 0 ? 0 : random() % 3; n > 0; --n) tasks[i].needs.push_back(random() % i);
        fails.push_back(random() % 15 == 0);
        const bool runs =
            std::ranges::all_of(tasks[i].needs, [&](std::size_t need) { return expected[need] == 1 && !fails[need]; });
        expected.push_back(runs ? 1 : 100);
    }
    std::vector<std::atomic<int>> seen(tasks.size());
    std::atomic<bool> too_early = false;
    const auto run = [&](std::size_t i) {
        if (std::ranges::any_of(tasks[i].needs, [&](std::size_t need) { return seen[need] != 1; })) too_early = true;
        seen[i] += 1;
        return !fails[i];
    };
    schedule(tasks, 4, run, [&](std::size_t i) { seen[i] += 100; });
    CHECK_FALSE(too_early);
    CHECK(std::vector<int>(seen.begin(), seen.end()) == expected);
}

TEST_CASE("independent tasks run at the same time") {
    std::latch together{3};
    std::atomic<int> met = 0;
    const auto meet = [&](std::size_t) {
        together.arrive_and_wait();
        return ++met > 0;
    };
    schedule(std::vector<Task>(3), 3, meet, [](std::size_t) {});
    CHECK(met == 3);
}

}  // namespace slipway::test
