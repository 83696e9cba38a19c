#include "report/plan_text.hpp"

#include "support/json.hpp"
#include "support/parallel.hpp"

namespace slipway {
namespace {

Json cell_json(const Cell& cell) {
    Json matrix = Json::object();
    for (const auto& [axis, value] : cell.matrix) matrix[axis] = value;
    return json_object("id", cell.id, "matrix", std::move(matrix), "distro", cell.distro, "rocm", cell.rocm, "python",
                       cell.python, "arch", cell.arch, "gpu", cell.gpu, "runner", cell.runner);
}

Json artifact_json(const Artifact& artifact) {
    Json json = json_object("file", artifact.file, "format", to_text(artifact.format), "cells", artifact.cells);
    if (is_file_pattern(artifact.file)) json["named_by"] = "project";
    return json;
}

Json step_json(const Plan& plan, const Step& step) {
    Json needs = Json::array();
    for (const std::size_t need : step.needs) needs.push_back(plan.steps[need].id());
    return json_object("id", step.id(), "kind", step.traits().json_name, "cells", step.cells, "needs",
                       std::move(needs));
}

template <class Item, class Convert>
Json json_list(const std::vector<Item>& items, const Convert& convert) {
    Json::array_t list(items.size());
    parallel_for(items.size(), core_count(), [&](std::size_t i) { list[i] = convert(items[i]); });
    return list;
}

}  // namespace

std::string to_json_text(const Plan& plan, const std::vector<StepForecast>& forecasts) {
    Json steps = json_list(plan.steps, [&](const Step& step) { return step_json(plan, step); });
    for (std::size_t i = 0; i < forecasts.size(); ++i)
        steps[i].update({{"cached", forecasts[i].cached}, {"reason", forecasts[i].reason}});
    return json_text(json_object("name", plan.name, "version", plan.version.text(), "tag", plan.tag, "channel",
                                 plan.channel, "cells", json_list(plan.cells, cell_json), "artifacts",
                                 json_list(plan.artifacts, artifact_json), "steps", std::move(steps)));
}

std::string to_text(const Plan& plan, const std::vector<StepForecast>& forecasts) {
    std::string text =
        fmt::format("{} {}: {}, {}, {}\n\nCells\n", plan.name, plan.version.text(), counted(plan.cells.size(), "cell"),
                    counted(plan.steps.size(), "step"), counted(plan.artifacts.size(), "file"));
    for (const Cell& cell : plan.cells) {
        text += fmt::format("  {}{}\n", cell.id, cell.gpu.empty() ? "" : fmt::format("  ({})", join(cell.gpu, " ")));
    }
    const auto sharers = [](const Strings& cells) {
        return cells.size() > 3 ? fmt::format("{} and {} more", cells.front(), cells.size() - 1) : join(cells, ", ");
    };
    const auto title = [](const Step& step) {
        return step.kind() == StepKind::image ? "image " + step.name : step.name;
    };
    std::size_t width = 0;
    for (const Step& step : plan.steps) width = std::max(width, title(step).size());
    text += "\nSteps\n";
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
        const char* state = "";
        if (!forecasts.empty()) state = forecasts[i].cached ? "cached  " : "to run  ";
        text += fmt::format("  {}{:{}}  {}\n", state, title(plan.steps[i]), width, sharers(plan.steps[i].cells));
        if (!forecasts.empty() && !forecasts[i].cached) text += fmt::format("            {}\n", forecasts[i].reason);
    }
    if (!plan.artifacts.empty()) text += "\nFiles\n";
    for (const Artifact& artifact : plan.artifacts)
        text += fmt::format("  {}{}\n", artifact.file,
                            is_file_pattern(artifact.file) ? ": the project will name these files" : "");
    return printable(text);
}

}  // namespace slipway
