#include "distribute/shards.hpp"

#include <fmt/format.h>

#include <numeric>

#include "support/url.hpp"

namespace slipway {
namespace {

constexpr std::uint64_t most_shards = 10'000;

// Without paths, which differ between machines.
std::string plan_digest(const Plan& plan) {
    Hash hash;
    hash.update(fingerprint(SLIPWAY_VERSION, plan.name, plan.version, plan.tag, plan.channel, plan.inputs));
    for (const Cell& cell : plan.cells) hash.update(fingerprint(cell.id, cell.runner));
    for (const Artifact& artifact : plan.artifacts) hash.update(fingerprint(artifact.file, artifact.settings));
    for (const Step& step : plan.steps) {
        hash.update(fingerprint(step.id(), step.checks_key));
        if (const auto* verify = std::get_if<VerifySpec>(&step.work)) {
            hash.update(step.test_key());
            for (const VerifyEntry& entry : verify->entries)
                hash.update(entry.install ? public_url(entry.install->index_url) : "");
        } else if (const auto* build = std::get_if<BuildSpec>(&step.work)) {
            hash.update(fingerprint(*build));
        }
    }
    return hash.hex().substr(0, 16);
}

}  // namespace

std::vector<CellGroup> cell_groups(const Plan& plan) {
    std::map<std::string, std::size_t> position;
    for (const Cell& cell : plan.cells) position.emplace(cell.id, position.size());
    // Each cell points to an earlier one of its group, and the first to itself.
    std::vector<std::size_t> earlier(plan.cells.size());
    std::iota(earlier.begin(), earlier.end(), 0);
    const auto first_of = [&](const std::string& id) {
        std::size_t at = position.at(id);
        while (earlier[at] != at) at = earlier[at] = earlier[earlier[at]];
        return at;
    };
    for (const Step& step : plan.steps) {
        if (step.kind() == "source" || step.kind() == "image") continue;
        for (const std::string& id : step.cells) {
            const auto [low, high] = std::minmax({first_of(id), first_of(step.cells.front())});
            earlier[high] = low;
        }
    }
    std::vector<CellGroup> groups;
    std::map<std::size_t, std::size_t> group_of;
    for (const Cell& cell : plan.cells) {
        const auto [known, is_new] = group_of.emplace(first_of(cell.id), groups.size());
        if (is_new) groups.push_back({.runner = cell.runner});
        CellGroup& group = groups[known->second];
        if (group.runner != cell.runner) {
            throw UsageError{fmt::format("the cells {} and {} share their work, but name different runners",
                                         group.cells.front(), cell.id),
                             "give them one runner, or let their work differ, as with `env: {CELL: ${{ cell }}}`"};
        }
        group.cells.push_back(cell.id);
    }
    return groups;
}

std::vector<CellGroup> split_groups(const std::vector<CellGroup>& groups, std::size_t count) {
    struct Pool {
        std::vector<const CellGroup*> groups;
        std::size_t shards = 1;
    };
    std::set<Strings> runners;
    for (const CellGroup& group : groups) runners.insert(group.runner);
    std::map<Strings, Pool> pools;
    for (const CellGroup& group : groups)
        pools[runners.size() <= count ? group.runner : Strings{}].groups.push_back(&group);
    for (std::size_t given = pools.size(); given < std::min(count, groups.size()); ++given) {
        const auto load = [](const auto& entry) {
            return static_cast<double>(entry.second.groups.size()) / static_cast<double>(entry.second.shards);
        };
        ++std::ranges::max_element(pools, {}, load)->second.shards;
    }
    std::vector<CellGroup> shards(count);
    std::size_t first = 0;
    for (const auto& [runner, pool] : pools) {
        for (std::size_t i = 0; i < pool.groups.size(); ++i) {
            CellGroup& shard = shards[first + i * pool.shards / pool.groups.size()];
            append(shard.cells, pool.groups[i]->cells);
            shard.runner = runner;
        }
        first += pool.shards;
    }
    return shards;
}

Shard parse_shard(const std::string& text) {
    const Strings parts = split(text, '/');
    const Shard shard{parse_number(parts.front()).value_or(0), parse_number(parts.back()).value_or(0)};
    if (parts.size() == 2 && shard.index >= 1 && shard.index <= shard.count && shard.count <= most_shards) return shard;
    throw UsageError{fmt::format("--shard '{}' is not a shard", text),
                     fmt::format("write I/N, from 1/N to N/N, with N up to {}", most_shards)};
}

Plan only_shard(const Plan& plan, Shard shard) {
    const Strings cells = split_groups(cell_groups(plan), shard.count).at(shard.index - 1).cells;
    Plan part = with_cells(plan, {cells.begin(), cells.end()});
    shard.plan = plan_digest(plan);
    part.shard = shard;
    return part;
}

}  // namespace slipway
