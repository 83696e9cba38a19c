#include "report/plan_text.hpp"
#include "report/report_files.hpp"
#include "report/reporter.hpp"
#include "report/run_report.hpp"
#include "support/embedded.hpp"
#include "support/json.hpp"

namespace slipway {
namespace {

Json step_json(const StepEvent& step, const Step& planned) {
    Json json{{"id", planned.id()},           {"kind", step.kind},
              {"cells", step.cells},          {"state", to_text(step.state)},
              {"seconds", step.took.count()}, {"log", step.log}};
    if (!step.message.empty()) json["message"] = step.message;
    if (!step.warnings.empty()) json["warnings"] = step.warnings;
    for (const TestResult& test : step.tests) {
        json["tests"].push_back({{"name", test.name},
                                 {"result", to_text(test.result)},
                                 {"message", test.message},
                                 {"optional", test.optional}});
    }
    return json;
}

Json run_json(const RunReport& report) {
    Json json{{"name", report.plan.name},
              {"version", report.plan.version.text()},
              {"succeeded", report.succeeded()},
              {"cells", Json::array()},
              {"artifacts", Json::parse(to_json_text(report.manifest)).at("artifacts")},
              {"steps", Json::array()}};
    for (const CellReport& cell : cell_reports(report))
        json["cells"].push_back({{"id", cell.cell->id}, {"result", cell.result}});
    for (const StepEvent& step : report.steps) json["steps"].push_back(step_json(step, report.plan.steps[step.index]));
    return json;
}

}  // namespace

std::string to_json_text(const Plan& plan) {
    Json cells = Json::array();
    for (const Cell& cell : plan.cells) {
        Json& json = cells.emplace_back();
        json["id"] = cell.id;
        Json& matrix = json["matrix"] = Json::object();
        for (const auto& [axis, text] : cell.matrix) matrix[axis] = text;
        json["distro"] = cell.distro;
        json["rocm"] = cell.rocm;
        json["python"] = cell.python;
        json["arch"] = cell.arch;
        json["gpu"] = cell.gpu;
        if (!cell.runner.empty()) json["runner"] = cell.runner;
    }
    Json artifacts = Json::array();
    for (const Artifact& artifact : plan.artifacts) {
        Json& json = artifacts.emplace_back();
        json["file"] = artifact.file;
        json["format"] = to_text(artifact.format);
        json["cells"] = artifact.cells;
    }
    Json steps = Json::array();
    for (const Step& step : plan.steps) {
        Json& json = steps.emplace_back();
        json["id"] = step.id();
        json["kind"] = step.kind();
        json["cells"] = step.cells;
        Json& needs = json["needs"] = Json::array();
        for (const std::size_t need : step.needs) needs.push_back(plan.steps[need].id());
    }
    Json json{{"name", plan.name}, {"version", plan.version.text()}, {"tag", plan.tag}, {"channel", plan.channel},
              {"cells", nullptr},  {"artifacts", nullptr},           {"steps", nullptr}};
    json["cells"] = std::move(cells);
    json["artifacts"] = std::move(artifacts);
    json["steps"] = std::move(steps);
    return json_text(json);
}

std::string to_json_text(const RunReport& report, const std::string& publications) {
    Json json = run_json(report);
    if (!publications.empty()) json["published"] = Json::parse(publications);
    return json_text(json);
}

std::string html_report(const RunReport& report) {
    constexpr std::size_t all_logs = std::size_t{8} << 20U;
    const std::size_t each_log = std::clamp<std::size_t>(all_logs / (report.steps.size() + 1), 1024, 32768);
    Json json = run_json(report);
    json["seconds"] = report.took.count();
    for (std::size_t i = 0; i < report.plan.cells.size(); ++i) {
        json["cells"][i].update({{"distro", report.plan.cells[i].distro}, {"rocm", report.plan.cells[i].rocm}});
    }
    for (const StepEvent& step : report.steps) {
        std::string place = "host";
        for (const std::size_t need : report.plan.steps[step.index].needs) {
            if (report.steps[need].kind == "image") place = report.steps[need].name;
        }
        json["steps"][step.index].update(
            {{"name", step.name},
             {"title", step_title(step)},
             {"started", step.started.count()},
             {"files", step.files},
             {"place", place},
             {"log", step.log.lexically_relative(report.out)},
             {"output", log_end(step, step.state == StepState::failed ? 4 * each_log : each_log)}});
    }
    // With no `<` in it, the data cannot end its script element.
    const std::string data = replace_all(json_line(json), "<", "\\u003c");
    return replace_all(embedded_files().at("tool/report/assets/report.html"), "@DATA@", data);
}

}  // namespace slipway
