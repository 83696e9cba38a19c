#include "distribute/shards.hpp"

#include <fmt/format.h>

#include <numeric>

#include "output/first_format.hpp"
#include "plan/stack.hpp"
#include "plan/step_settings.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

constexpr std::uint64_t most_shards = 10'000;

// Small, however large the plan: each setting is summed up over all steps of its kind. It has no paths, which differ
// between machines.
Variables plan_summary(const Plan& plan) {
    Variables summary{{"Slipway's version", SLIPWAY_VERSION},
                      {"the name", plan.name},
                      {"the version", plan.version.text()},
                      {"the tag", plan.tag},
                      {"the channel", plan.channel}};
    for (const auto& [name, value] : plan.inputs) summary["--set " + name] = value;
    for (const Cell& cell : plan.cells) encode_value(summary["the list of cells"], std::tie(cell.id, cell.runner));
    for (const Cell& cell : plan.cells) {
        if (!cell.machine.empty()) encode_value(summary["the list of machines"], std::tie(cell.id, cell.machine));
    }
    for (const Artifact& artifact : plan.artifacts) encode_value(summary["the list of files"], artifact.file);
    std::map<std::string, Variables> settings;
    for (const Step& step : plan.steps) {
        encode_value(summary["the list of steps"], step.id());
        // By kind and not by name, since stored shard records have these keys.
        for (const auto& [name, value] : portable_settings(step.work, step.container))
            settings[fmt::format("{}: {}", to_text(step.kind()), name)][step.planned_id] = value;
        const auto* verify = std::get_if<VerifySpec>(&step.work);
        for (const VerifyEntry& entry : verify != nullptr ? verify->entries : std::vector<VerifyEntry>{}) {
            if (entry.install) settings["verify: index-url"][step.planned_id] += public_url(entry.install->index_url);
        }
    }
    for (auto& [name, value] : summary) {
        if (name.starts_with("the list of ")) value = sha256_of(value);
    }
    for (const auto& [name, values] : settings)
        summary[name] = values.size() == 1 ? values.begin()->second : fingerprint(values);
    Variables recorded;
    for (const auto& [name, value] : summary)
        recorded[recorded_name(name)] = recorded_value(value, plan.private_values);
    return recorded;
}

// These two return the shard of each group.
std::vector<std::size_t> in_order(std::size_t groups, std::size_t shards) {
    std::vector<std::size_t> places(groups);
    for (std::size_t i = 0; i < groups; ++i) places[i] = i * shards / groups;
    return places;
}

// In whole milliseconds, so that every machine gets the same sums. A new step counts as the mean of its kind.
std::vector<std::int64_t> step_costs(const Plan& plan) {
    std::map<StepKind, std::pair<std::int64_t, std::int64_t>> sums;
    for (const Step& step : plan.steps) {
        if (!plan.durations.contains(step.planned_id)) continue;
        sums[step.kind()].first += plan.durations.at(step.planned_id).count();
        ++sums[step.kind()].second;
    }
    std::vector<std::int64_t> costs;
    for (const Step& step : plan.steps) {
        const auto [sum, timed] = sums[step.kind()];
        const auto known = plan.durations.find(step.planned_id);
        costs.push_back(
            1 + (known != plan.durations.end() ? known->second.count() : sum / std::max<std::int64_t>(timed, 1)));
    }
    return costs;
}

// The longest group first, each to the shard that then ends soonest. A shard pays once for an image or a source.
std::vector<std::size_t> by_duration(const Plan& plan, const std::vector<const CellGroup*>& groups, std::size_t count) {
    struct Load {
        std::set<std::size_t> steps;
        std::int64_t cost = 0;
    };
    const std::vector<std::int64_t> costs = step_costs(plan);
    std::map<std::string, std::size_t> group_of;
    for (std::size_t i = 0; i < groups.size(); ++i) {
        for (const std::string& id : groups[i]->cells) group_of[id] = i;
    }
    std::vector<Load> own(groups.size());
    for (std::size_t step = 0; step < plan.steps.size(); ++step) {
        for (const std::string& id : plan.steps[step].cells) {
            if (group_of.contains(id) && own[group_of[id]].steps.insert(step).second)
                own[group_of[id]].cost += costs[step];
        }
    }
    std::vector<std::size_t> order(groups.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t group) { return own[group].cost; });

    std::vector<Load> shards(count);
    std::vector<std::size_t> places(groups.size());
    for (std::size_t given = 0; given < order.size(); ++given) {
        const Load& group = own[order[given]];
        const auto cost_with_group = [&](const Load& shard) {
            std::int64_t cost = shard.cost;
            for (const std::size_t step : group.steps) cost += shard.steps.contains(step) ? 0 : costs[step];
            return cost;
        };
        const std::size_t place =
            given < count ? given : std::ranges::min_element(shards, {}, cost_with_group) - shards.begin();
        shards[place].cost = cost_with_group(shards[place]);
        shards[place].steps.insert(group.steps.begin(), group.steps.end());
        places[order[given]] = place;
    }
    return places;
}

}  // namespace

std::vector<CellGroup> cell_groups(const Plan& plan) {
    if (!plan.needs.empty()) return cell_groups(flattened(plan));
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
    const auto join_groups = [&](const std::string& one, const std::string& other) {
        const auto [low, high] = std::minmax({first_of(one), first_of(other)});
        earlier[high] = low;
    };
    for (const Step& step : plan.steps) {
        if (step.traits().runs_on_every_shard) continue;
        for (const std::string& id : step.cells) {
            // The checks of a cell that is not selected go with the steps that wait for them.
            if (position.contains(id)) join_groups(id, step.cells.front());
        }
        // An install test may take the wheel of another cell.
        for (const std::size_t need : step.kind() == StepKind::verify ? step.needs : std::vector<std::size_t>{}) {
            const Step& maker = plan.steps[need];
            if (!maker.delivers.empty() && position.contains(maker.cells.front()))
                join_groups(step.cells.front(), maker.cells.front());
        }
    }
    for (const Cell& cell : plan.cells) {
        for (const CellRef& need : cell.needs) join_groups(cell.id, need.id());
    }
    // In a stack, a recipe that names no runner goes where the others do.
    const auto recipe_of = [](const std::string& id) { return id.substr(0, id.find('/') + 1); };
    std::vector<CellGroup> groups;
    std::map<std::size_t, std::size_t> group_of;
    for (const Cell& cell : plan.cells) {
        const auto [known, is_new] = group_of.emplace(first_of(cell.id), groups.size());
        if (is_new) groups.push_back({.runner = cell.runner});
        CellGroup& group = groups[known->second];
        const bool is_other_recipe = !is_new && recipe_of(cell.id) != recipe_of(group.cells.front());
        if (is_other_recipe && group.runner.empty()) group.runner = cell.runner;
        if (group.runner != cell.runner && !(is_other_recipe && cell.runner.empty())) {
            throw UsageError{fmt::format("the cells {} and {} share their work, but name different runners",
                                         group.cells.front(), cell.id),
                             "give them one runner, or let their work differ, as with `env: {CELL: ${{ cell }}}`"};
        }
        if (group.machine.empty()) group.machine = cell.machine;
        if (!cell.machine.empty() && group.machine != cell.machine) {
            throw UsageError{fmt::format("the cells {} and {} share their work, but are for different machines",
                                         group.cells.front(), cell.id),
                             "give each its own, with a 'machine' in every recipe that they need"};
        }
        group.cells.push_back(cell.id);
    }
    return groups;
}

std::vector<CellGroup> split_groups(const Plan& plan, const std::vector<CellGroup>& groups, std::size_t count) {
    if (!plan.needs.empty()) return split_groups(flattened(plan), groups, count);
    struct Pool {
        std::vector<const CellGroup*> groups;
        std::size_t shards = 1;
    };
    // A runner, and a machine.
    using Place = std::pair<Strings, std::string>;
    std::set<Place> places_named;
    for (const CellGroup& group : groups) places_named.emplace(group.runner, group.machine);
    std::map<Place, Pool> pools;
    for (const CellGroup& group : groups)
        pools[{places_named.size() <= count ? group.runner : Strings{}, group.machine}].groups.push_back(&group);
    if (pools.size() > count) {
        throw UsageError{fmt::format("the cells are for {} kinds of machine, and a shard runs on one", pools.size()),
                         fmt::format("use at least {} shards", pools.size())};
    }
    for (std::size_t given = pools.size(); given < std::min(count, groups.size()); ++given) {
        const auto load = [](const auto& entry) {
            return static_cast<double>(entry.second.groups.size()) / static_cast<double>(entry.second.shards);
        };
        ++std::ranges::max_element(pools, {}, load)->second.shards;
    }
    std::vector<CellGroup> shards(count);
    std::size_t first = 0;
    for (const auto& [place, pool] : pools) {
        const std::vector<std::size_t> places = plan.durations.empty() ? in_order(pool.groups.size(), pool.shards)
                                                                       : by_duration(plan, pool.groups, pool.shards);
        for (std::size_t i = 0; i < pool.groups.size(); ++i) {
            CellGroup& shard = shards[first + places[i]];
            append(shard.cells, pool.groups[i]->cells);
            std::tie(shard.runner, shard.machine) = place;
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
    const std::vector<CellGroup> shards = split_groups(plan, cell_groups(plan), shard.count);
    const Strings& cells = shards.at(shard.index - 1).cells;
    Plan part = with_cells(plan, {cells.begin(), cells.end()});
    for (std::size_t i = 0; i < plan.needs.size(); ++i) {
        Shard& of_need = part.needs[i].shard.emplace(shard);
        of_need.summary = plan_summary(plan.needs[i]);
        of_need.plan = digest_of_values(of_need.summary).substr(0, 16);
    }
    shard.summary = plan_summary(plan);
    for (const Plan& need : part.needs) shard.summary["the plan of " + need.name] = need.shard.value().plan;
    if (!plan.durations.empty()) {
        std::string split;
        for (const CellGroup& each : shards) encode_value(split, each.cells);
        shard.summary["the split by --durations"] = sha256_of(split);
    }
    shard.plan = digest_of_values(shard.summary).substr(0, 16);
    shard.first_format_plan = first_format_plan_digest(plan);
    part.shard = shard;
    return part;
}

}  // namespace slipway
