
#include "report/report_files.hpp"
#include "report/reporter.hpp"
#include "report/run_report.hpp"
#include "support/console.hpp"
#include "support/embedded.hpp"
#include "support/json.hpp"

namespace slipway {
namespace {

Json step_json(const StepEvent& step, const Step& planned) {
    Json json{{"id", planned.id()},           {"kind", traits_of(step.kind).json_name}, {"cells", step.cells},
              {"state", to_text(step.state)}, {"seconds", step.took.count()},           {"log", step.log}};
    if (!step.reason.empty()) json["reason"] = step.reason;
    if (!step.message.empty()) json["message"] = step.message;
    if (!step.warnings.empty()) json["warnings"] = step.warnings;
    if (!step.compiler_cache.empty())
        json["compiler_cache"] = {{"hits", step.compiler_cache.hits}, {"misses", step.compiler_cache.misses}};
    for (const TestResult& test : step.tests) {
        json["tests"].push_back({{"name", test.name},
                                 {"result", to_text(test.result)},
                                 {"message", test.message},
                                 {"optional", test.optional}});
    }
    return json;
}

Json run_json(const RunReport& report) {
    Json json{
        {"name", report.plan.name},        {"version", report.plan.version.text()},
        {"succeeded", report.succeeded()}, {"uncommitted_changes", report.manifest.has_uncommitted_changes()},
        {"cells", Json::array()},          {"artifacts", Json::parse(to_json_text(report.manifest)).at("artifacts")},
        {"steps", Json::array()}};
    for (const CellReport& cell : cell_reports(report))
        json["cells"].push_back({{"id", cell.cell->id}, {"result", cell.result}});
    for (const StepEvent& step : report.steps) json["steps"].push_back(step_json(step, report.plan.steps[step.index]));
    for (const RunReport& need : report.needs) json["needs"].emplace_back(run_json(need))["folder"] = need.out;
    return json;
}

}  // namespace

std::string to_json_text(const RunReport& report, const std::string& publications) {
    Json json = run_json(report);
    if (!publications.empty()) json["published"] = Json::parse(publications);
    return json_text(json);
}

std::string html_report(const RunReport& run) {
    const RunReport report = flattened(run);
    constexpr std::size_t all_logs = std::size_t{8} << 20U;
    const std::size_t each_log = std::clamp<std::size_t>(all_logs / (report.steps.size() + 1), 1024, 32768);
    Json json = run_json(report);
    json["seconds"] = report.took.count();
    for (const Plan* project : run.needs.empty() ? std::vector<const Plan*>{} : run.plan.projects()) {
        json["recipes"].push_back({{"name", project->name},
                                   {"version", project->version.text()},
                                   {"needs", project->direct_needs},
                                   {"start", project->qualified("")}});
    }
    for (std::size_t i = 0; i < report.plan.cells.size(); ++i) {
        json["cells"][i].update({{"distro", report.plan.cells[i].distro}, {"rocm", report.plan.cells[i].rocm}});
    }
    for (const StepEvent& step : report.steps) {
        std::string place = "host";
        for (const std::size_t need : report.plan.steps[step.index].needs) {
            if (report.steps[need].kind == StepKind::image) place = report.steps[need].name;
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
    const std::string data = replace_all(masked_json(json_line(json)), "<", "\\u003c");
    return replace_all(embedded_files().at("tool/report/assets/report.html"), "@DATA@", data);
}

}  // namespace slipway
