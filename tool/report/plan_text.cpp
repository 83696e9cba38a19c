#include "report/plan_text.hpp"

namespace slipway {

std::string to_text(const Plan& plan) {
    std::string text =
        fmt::format("{} {}: {}, {}, {}\n\nCells\n", plan.name, plan.version.text(), counted(plan.cells.size(), "cell"),
                    counted(plan.steps.size(), "step"), counted(plan.artifacts.size(), "file"));
    for (const Cell& cell : plan.cells) {
        text += fmt::format("  {}{}\n", cell.id, cell.gpu.empty() ? "" : fmt::format("  ({})", join(cell.gpu, " ")));
    }
    const auto sharers = [](const Strings& cells) {
        return cells.size() > 3 ? fmt::format("{} and {} more", cells.front(), cells.size() - 1) : join(cells, ", ");
    };
    const auto title = [](const Step& step) { return step.kind() == "image" ? "image " + step.name : step.name; };
    std::size_t width = 0;
    for (const Step& step : plan.steps) width = std::max(width, title(step).size());
    text += "\nSteps\n";
    for (const Step& step : plan.steps) text += fmt::format("  {:{}}  {}\n", title(step), width, sharers(step.cells));
    if (!plan.artifacts.empty()) text += "\nFiles\n";
    for (const Artifact& artifact : plan.artifacts) text += fmt::format("  {}\n", artifact.file);
    return printable(text);
}

}  // namespace slipway
