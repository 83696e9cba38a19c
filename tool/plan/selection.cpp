#include <set>

#include "plan/plan.hpp"

namespace slipway {

namespace {

// Adds the cells that those need to `ids`.
void keep_cells(Plan& part, std::set<std::string>& ids) {
    const auto is_left_out = [&](const std::string& id) { return !ids.contains(part.qualified(id)); };
    std::map<std::string, std::vector<CellRef>> needs_of;
    for (const Cell& cell : part.cells) needs_of[cell.id] = cell.needs;
    std::erase_if(part.cells, [&](const Cell& cell) { return is_left_out(cell.id); });
    std::erase_if(part.artifacts,
                  [&](const Artifact& artifact) { return std::ranges::all_of(artifact.cells, is_left_out); });
    std::vector<bool> wanted(part.steps.size());
    std::set<std::string> skipped_checks;
    for (std::size_t i = part.steps.size(); i-- > 0;) {
        Step& step = part.steps[i];
        if (!std::ranges::all_of(step.cells, is_left_out)) {
            std::erase_if(step.cells, is_left_out);
            wanted[i] = true;
        }
        for (const std::size_t need : step.needs) wanted[need] = wanted[need] || wanted[i];
        const auto* list = std::get_if<CheckList>(&step.work);
        if (wanted[i] || !part.publish.checks.contains(step.verdict_key)) continue;
        skipped_checks.insert(step.verdict_key);
        // A check that runs once speaks for all cells, so the gate still asks for it.
        if (list == nullptr || std::ranges::none_of(list->checks, &Check::once))
            part.publish.checks.erase(step.verdict_key);
    }
    std::erase_if(part.kept, [&](const KeptFiles& kept) { return skipped_checks.contains(kept.checks); });
    keep_steps(part, wanted);
    // Also of another cell whose checks a shared file waits for.
    for (const Step& step : part.steps) {
        for (const std::string& id : step.cells) {
            for (const CellRef& need : needs_of[id]) ids.insert(need.id());
        }
    }
    for (const Cell& cell : part.cells) {
        for (const CellRef& need : cell.needs) ids.insert(need.id());
    }
}

void keep_stages(Plan& plan, bool build, bool verify) {
    std::vector<bool> wanted(plan.steps.size());
    for (std::size_t i = plan.steps.size(); i-- > 0;) {
        const Step& step = plan.steps[i];
        // A promotion has sources mainly to know whose commits its candidate has.
        const bool is_idle = plan.candidate && step.kind() == StepKind::source;
        if (step.traits().stage != Stage::either && !is_idle)
            wanted[i] = wanted[i] || (step.traits().stage == Stage::verify ? verify : build);
        for (const std::size_t need : step.needs) {
            const Step& earlier = plan.steps[need];
            const bool has_tests = step.kind() == StepKind::verify && earlier.kind() == StepKind::source;
            if (wanted[i] && (earlier.traits().stage == Stage::either || has_tests)) wanted[need] = true;
        }
    }
    keep_steps(plan, wanted);
}

}  // namespace

void keep_steps(Plan& plan, const std::vector<bool>& wanted) {
    if (std::find(wanted.begin(), wanted.end(), false) == wanted.end()) return;
    std::vector<Step> kept;
    kept.reserve(std::count(wanted.begin(), wanted.end(), true));
    std::vector<std::size_t> new_index(plan.steps.size());
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
        if (!wanted[i]) continue;
        new_index[i] = kept.size();
        Step& step = kept.emplace_back(std::move(plan.steps[i]));
        std::erase_if(step.needs, [&](std::size_t need) { return !wanted[need]; });
        for (std::size_t& need : step.needs) need = new_index[need];
    }
    plan.steps = std::move(kept);
}

Plan only_cells(Plan plan, const Strings& patterns, std::string_view called) {
    if (patterns.empty() && plan.needs.empty()) return plan;
    // What a pattern is matched with, and the qualified id that this stands for.
    using Names = std::vector<std::pair<std::string, std::string>>;
    Names own;
    Names needed;
    for (const Cell& cell : plan.cells) own.emplace_back(cell.id, cell.id);
    for (const CellRef& member : plan.members) own.emplace_back(member.cell, member.id());
    for (const Plan& need : plan.needs) {
        for (const Cell& cell : need.cells) needed.emplace_back(need.qualified(cell.id), need.qualified(cell.id));
    }
    std::set<std::string> chosen;
    Mistakes mistakes;
    for (const std::string& pattern : patterns.empty() ? Strings{"*"} : patterns) {
        const Names& names = contains(pattern, "/") && !needed.empty() ? needed : own;
        bool matches = false;
        for (const auto& [name, id] : names) {
            if (!glob_match(pattern, name)) continue;
            chosen.insert(id);
            matches = true;
        }
        if (!matches)
            mistakes.add(UsageError{fmt::format("{} '{}' matches no cell", called, pattern),
                                    suggest(pattern, keys_of(Variables{names.begin(), names.end()}))});
    }
    mistakes.throw_if_any();
    return with_cells(std::move(plan), chosen);
}

Plan with_cells(Plan plan, const std::set<std::string>& ids) {
    std::set<std::string> wanted = ids;
    keep_cells(plan, wanted);
    for (std::size_t i = plan.needs.size(); i-- > 0;) keep_cells(plan.needs[i], wanted);
    return plan;
}

Plan only_stages(const Plan& plan, bool build, bool verify) {
    Plan part = plan;
    keep_stages(part, build, verify);
    for (Plan& need : part.needs) keep_stages(need, build, verify);
    return part;
}

}  // namespace slipway
