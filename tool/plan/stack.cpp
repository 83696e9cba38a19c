#include "plan/stack.hpp"

#include <fmt/format.h>

#include "plan/needed_cells.hpp"

namespace slipway {

namespace {

// They have no file of their own to hold back, so they hold back the stack.
void require_tests_without_files(Plan& plan) {
    for (const Step& step : plan.steps) {
        const auto* verify = std::get_if<VerifySpec>(&step.work);
        if (verify != nullptr && verify->files.empty())
            plan.publish.checks[step.verdict_key] = {.cell = step.cells.front(), .is_install_test = true};
    }
}

// A repository has one key, so the second to publish would be refused after the first has written.
void check_shared_repositories(const Plan& plan) {
    std::map<std::pair<Format, std::string>, const Plan*> first;
    for (const Plan* project : plan.projects()) {
        for (const RepositoryTarget& target : project->publish.repositories) {
            const Plan& other = *first.emplace(std::pair{target.format, place_of(target.store)}, project).first->second;
            if (is_installed_by(target.format, InstalledBy::pip) ||
                other.publish.signing_key == project->publish.signing_key)
                continue;
            throw UsageError{fmt::format("{} and {} publish to the repository {}, but do not sign with the same key",
                                         other.name, project->name, target.store.location),
                             "give both the same 'sign', in a file that they extend"};
        }
    }
}

}  // namespace

Plan make_stack_plan(std::vector<RecipeSettings> recipes) {
    NeededCells offers;
    std::vector<Plan> plans;
    plans.reserve(recipes.size());
    for (RecipeSettings& recipe : recipes) {
        const Strings direct = direct_needs(recipe);
        if (recipe.is_stack) {
            const std::vector<CellRef> members = offers.members_of(recipe);
            plans.emplace_back(make_plan(recipe)).members = members;
            plans.back().cells.clear();
        } else {
            offers.give_needs(recipe);
            plans.push_back(make_plan(recipe));
            if (recipes.size() > 1) require_tests_without_files(plans.back());
        }
        plans.back().direct_needs = direct;
        plans.back().is_needed = &recipe != &recipes.back();
        if (plans.back().is_needed) offers.add(recipe, plans.back());
    }
    Plan top = std::move(plans.back());
    plans.pop_back();
    top.needs = std::move(plans);
    check_shared_repositories(top);
    return top;
}

std::size_t last_project_with_cells(const Plan& part) {
    const std::vector<const Plan*> projects = part.projects();
    std::size_t place = projects.size() - 1;
    while (place > 0 && projects[place]->cells.empty()) --place;
    return place;
}

Plan flattened(const Plan& plan, bool with_edges) {
    if (plan.needs.empty()) return plan;
    Plan flat{.name = plan.name,
              .version = plan.version,
              .tag = plan.tag,
              .channel = plan.channel,
              .durations = plan.durations};
    std::map<std::pair<std::string, std::string>, std::size_t> deliverers;
    for (const Plan* project : plan.projects()) {
        const auto qualify = [&](Strings& ids) {
            for (std::string& id : ids) id = project->qualified(id);
        };
        for (const Cell& cell : project->cells) flat.cells.emplace_back(cell).id = project->qualified(cell.id);
        for (Artifact artifact : project->artifacts) {
            qualify(artifact.cells);
            if (!is_file_pattern(artifact.file)) artifact.file = project->out_folder({}) / artifact.file;
            flat.artifacts.push_back(std::move(artifact));
        }
        const std::size_t offset = flat.steps.size();
        for (Step step : project->steps) {
            qualify(step.cells);
            step.planned_id = project->qualified(step.planned_id);
            for (std::size_t& need : step.needs) need += offset;
            for (const Need* need : with_edges ? with_indirect(step.needed) : std::vector<const Need*>{}) {
                for (const std::string& file : need->files) {
                    const auto from = deliverers.find({need->recipe, file});
                    if (from != deliverers.end() && !has(step.needs, from->second)) step.needs.push_back(from->second);
                }
            }
            for (const std::string& file : step.delivers) deliverers[{project->name, file}] = flat.steps.size();
            flat.steps.push_back(std::move(step));
        }
    }
    return flat;
}

}  // namespace slipway
