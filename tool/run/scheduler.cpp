#include "run/scheduler.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace slipway {

void schedule(const std::vector<Task>& tasks, int jobs, const std::function<bool(std::size_t)>& run,
              const std::function<void(std::size_t)>& skip) {
    struct State {
        std::vector<std::size_t> followers;
        std::size_t waiting_for = 0;
        // The weight of the longest chain that starts here.
        std::int64_t chain = 0;
        bool blocked = false;
    };
    std::vector<State> states(tasks.size());
    std::set<std::pair<std::int64_t, std::size_t>> ready;
    for (std::size_t i = tasks.size(); i-- > 0;) {
        states[i].chain += tasks[i].weight;
        states[i].waiting_for = tasks[i].needs.size();
        for (const std::size_t need : tasks[i].needs) {
            states[need].followers.push_back(i);
            states[need].chain = std::max(states[need].chain, states[i].chain);
        }
        if (tasks[i].needs.empty()) ready.emplace(-states[i].chain, i);
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::size_t unfinished = tasks.size();
    const auto worker = [&] {
        std::unique_lock lock{mutex};
        while (true) {
            changed.wait(lock, [&] { return !ready.empty() || unfinished == 0; });
            if (ready.empty()) return;
            const std::size_t index = ready.extract(ready.begin()).value().second;
            const bool blocked = states[index].blocked;
            lock.unlock();
            if (blocked) skip(index);
            const bool succeeded = !blocked && run(index);
            lock.lock();
            for (const std::size_t next : states[index].followers) {
                states[next].blocked = states[next].blocked || !succeeded;
                if (--states[next].waiting_for == 0) ready.emplace(-states[next].chain, next);
            }
            --unfinished;
            changed.notify_all();
        }
    };
    std::vector<std::jthread> threads;
    for (std::size_t i = 0; i < std::min<std::size_t>(std::max(jobs, 1), tasks.size()); ++i)
        threads.emplace_back(worker);
}

}  // namespace slipway
