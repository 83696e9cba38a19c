#include "report/plan_text.hpp"
#include "report/run_report.hpp"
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
    Json json{{"name", report.plan.name},
              {"version", report.plan.version.text()},
              {"succeeded", report.succeeded()},
              {"cells", Json::array()},
              {"artifacts", Json::parse(to_json_text(report.manifest)).at("artifacts")},
              {"steps", Json::array()}};
    for (const CellReport& cell : cell_reports(report))
        json["cells"].push_back({{"id", cell.cell->id}, {"result", cell.result}});
    for (const StepEvent& step : report.steps) json["steps"].push_back(step_json(step, report.plan.steps[step.index]));
    if (!publications.empty()) json["published"] = Json::parse(publications);
    return json_text(json);
}

}  // namespace slipway
