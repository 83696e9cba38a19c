#include <set>

#include "plan/plan.hpp"

namespace slipway {

void keep_steps(Plan& plan, const std::vector<bool>& wanted) {
    std::vector<Step> kept;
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

Plan only_cells(const Plan& plan, const Strings& patterns, std::string_view called) {
    if (patterns.empty()) return plan;
    Strings ids;
    for (const Cell& cell : plan.cells) ids.push_back(cell.id);
    std::set<std::string> chosen;
    Mistakes mistakes;
    for (const std::string& pattern : patterns) {
        Strings matches = ids;
        std::erase_if(matches, [&](const std::string& id) { return !glob_match(pattern, id); });
        if (matches.empty())
            mistakes.add(UsageError{fmt::format("{} '{}' matches no cell", called, pattern), suggest(pattern, ids)});
        chosen.insert(matches.begin(), matches.end());
    }
    mistakes.throw_if_any();
    return with_cells(plan, chosen);
}

Plan with_cells(const Plan& plan, const std::set<std::string>& ids) {
    const auto is_left_out = [&](const std::string& id) { return !ids.contains(id); };
    Plan part = plan;
    std::erase_if(part.cells, [&](const Cell& cell) { return is_left_out(cell.id); });
    std::erase_if(part.artifacts,
                  [&](const Artifact& artifact) { return std::ranges::all_of(artifact.cells, is_left_out); });
    std::erase_if(part.kept, [&](const KeptFiles& kept) { return std::ranges::all_of(kept.cells, is_left_out); });
    std::vector<bool> wanted;
    for (Step& step : part.steps) {
        std::erase_if(step.cells, is_left_out);
        wanted.push_back(!step.cells.empty());
        // A check that runs once speaks for all cells.
        const auto* list = std::get_if<CheckList>(&step.work);
        if (list != nullptr && step.cells.empty() && std::ranges::none_of(list->checks, &Check::once))
            part.publish.checks.erase(step.checks_key);
    }
    keep_steps(part, wanted);
    return part;
}

Plan only_stages(const Plan& plan, bool build, bool verify) {
    const auto is_image = [&](std::size_t index) { return std::holds_alternative<ImageSpec>(plan.steps[index].work); };
    std::vector<bool> wanted(plan.steps.size());
    for (std::size_t i = plan.steps.size(); i-- > 0;) {
        const Step& step = plan.steps[i];
        if (!is_image(i)) wanted[i] = std::holds_alternative<VerifySpec>(step.work) ? verify : build;
        for (const std::size_t need : step.needs) {
            if (wanted[i] && is_image(need)) wanted[need] = true;
        }
    }
    Plan part = plan;
    keep_steps(part, wanted);
    return part;
}

}  // namespace slipway
