#include "report/plan_text.hpp"

#include <span>

#include "support/json.hpp"
#include "support/parallel.hpp"

namespace slipway {

namespace {

std::string json_string(const std::string& text) {
    return made_of(text, "-./_+ :") ? '"' + text + '"' : json_line(text);
}

template <class Items, class Write>
std::string json_items(const Items& items, const Write& write, std::string_view separator = ", ") {
    std::string text;
    for (const auto& item : items) text.append(text.empty() ? "" : separator).append(write(item));
    return text;
}

std::string json_strings(const Strings& texts) { return '[' + json_items(texts, json_string) + ']'; }

template <class Item, class Write>
std::string json_lines(const std::vector<Item>& items, const Write& write) {
    constexpr std::size_t batch_size = 2000;
    Strings batches((items.size() + batch_size - 1) / batch_size);
    parallel_for(batches.size(), core_count(), [&](std::size_t batch) {
        const std::span rest = std::span{items}.subspan(batch * batch_size);
        batches[batch] = json_items(rest.first(std::min(batch_size, rest.size())), write, ",\n");
    });
    return join(batches, ",\n");
}

}  // namespace

// Written directly, an entry to a line: a tree of values for 10,000 cells takes longer to make than their plan.
std::string to_json_text(const Plan& plan) {
    const auto cell = [](const Cell& each) {
        const std::string matrix = json_items(
            each.matrix, [](const auto& axis) { return json_string(axis.first) + ": " + json_string(axis.second); });
        return fmt::format(
            R"(    {{"id": {}, "matrix": {{{}}}, "distro": {}, "rocm": {}, "python": {}, "arch": {}, "gpu": {}, "runner": {}}})",
            json_string(each.id), matrix, json_string(each.distro), json_string(each.rocm), json_string(each.python),
            json_string(each.arch), json_strings(each.gpu), json_strings(each.runner));
    };
    const auto artifact = [](const Artifact& each) {
        return fmt::format(R"(    {{"file": {}, "format": "{}", "cells": {}}})", json_string(each.file),
                           to_text(each.format), json_strings(each.cells));
    };
    const auto step = [&](const Step& each) {
        const std::string needs =
            json_items(each.needs, [&](std::size_t need) { return json_string(plan.steps[need].id()); });
        return fmt::format(R"(    {{"id": {}, "kind": "{}", "cells": {}, "needs": [{}]}})", json_string(each.id()),
                           each.kind(), json_strings(each.cells), needs);
    };
    return fmt::format(R"({{
  "name": {}, "version": "{}", "tag": {}, "channel": "{}",
  "cells": [
{}
  ],
  "artifacts": [
{}
  ],
  "steps": [
{}
  ]
}}
)",
                       json_string(plan.name), plan.version.text(), json_string(plan.tag), plan.channel,
                       json_lines(plan.cells, cell), json_lines(plan.artifacts, artifact),
                       json_lines(plan.steps, step));
}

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
