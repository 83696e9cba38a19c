#include "output/shard_record.hpp"

#include <fmt/format.h>

#include "model/records/record_changes.hpp"
#include "support/json.hpp"

namespace slipway {
namespace {

constexpr int shard_schema = 1;

Json shard_step_json(const RunReport& report, const StepEvent& event) {
    Json json{{"kind", traits_of(event.kind).json_name},
              {"checks", report.plan.steps[event.index].verdict_key},
              {"name", event.name},
              {"cells", event.cells},
              {"needs", report.plan.steps[event.index].needs},
              {"state", to_text(event.state)},
              {"started", event.started.count()},
              {"seconds", event.took.count()},
              {"message", event.message},
              {"hint", event.hint},
              {"warnings", event.warnings},
              {"files", event.files},
              {"log_tail", event.log_tail},
              {"retry", event.retry},
              {"reason", event.reason},
              {"tests", Json::array()}};
    if (!event.compiler_cache.empty())
        json["compiler_cache"] = {event.compiler_cache.hits, event.compiler_cache.misses};
    for (const TestResult& test : event.tests)
        json["tests"].push_back({test.name, to_text(test.result), test.message, test.optional});
    return json;
}

StepState parse_step_state(const std::string& text) {
    for (const StepState state : {StepState::done, StepState::cached, StepState::failed, StepState::not_run,
                                  StepState::blocked, StepState::cancelled}) {
        if (text == to_text(state)) return state;
    }
    throw Error{fmt::format("'{}' is not the state of a finished step", text)};
}

void add_shard_step(RunReport& report, const Json& json) {
    StepEvent event{.index = report.steps.size(),
                    .kind = parse_step_kind(json.at("kind").get<std::string>()),
                    .name = json.at("name"),
                    .cells = json.at("cells"),
                    .state = parse_step_state(json.at("state")),
                    .started = std::chrono::duration<double>{json.at("started").get<double>()},
                    .took = std::chrono::duration<double>{json.at("seconds").get<double>()},
                    .message = json.at("message"),
                    .hint = json.at("hint"),
                    .warnings = json.at("warnings"),
                    .files = json.at("files"),
                    .log_tail = json.at("log_tail"),
                    .retry = json.at("retry"),
                    .reason = json.value("reason", "")};
    if (json.contains("compiler_cache"))
        event.compiler_cache = {json["compiler_cache"].at(0), json["compiler_cache"].at(1)};
    for (const Json& row : json.at("tests"))
        event.tests.push_back({row.at(0), parse_verified(row.at(1).get<std::string>()), row.at(2), row.at(3)});
    const Step step{
        .name = event.name, .needs = json.at("needs"), .cells = event.cells, .verdict_key = json.at("checks")};
    if (!is_portable_file_name(event.cells.at(0)) ||
        std::ranges::any_of(step.needs, [&](std::size_t need) { return need >= event.index; })) {
        throw Error{fmt::format("step {} is not one of a plan", event.index + 1)};
    }
    event.log = step_log(report.out, step);
    report.plan.steps.push_back(step);
    report.steps.push_back(event);
}

ShardRecord shard_record_from(const Json& json, const fs::path& folder) {
    if (json.at("schema") != shard_schema)
        throw Error{fmt::format("it has schema {}, and this Slipway reads {}", json.at("schema").dump(), shard_schema)};
    RunReport report{.plan = {.name = json.at("name"),
                              .version = Version::parse(json.at("version").get<std::string>()),
                              .shard = Shard{json.at("index"), json.at("count"), json.at("plan"),
                                             json.value("summary", Variables{})}},
                     .out = folder,
                     .took = std::chrono::duration<double>{json.at("seconds").get<double>()}};
    report.plan.direct_needs = json.value("direct_needs", Strings{});
    for (const std::string& name : json.value("needs", Strings{})) {
        if (!is_portable_file_name(name)) throw Error{fmt::format("'{}' is not the name of a recipe", printable(name))};
        report.plan.needs.push_back({.name = name, .is_needed = true});
    }
    for (const Json& cell : json.at("cells"))
        report.plan.cells.push_back({.id = cell.at("id"), .distro = cell.at("distro"), .rocm = cell.at("rocm")});
    for (const Json& file : json.at("files")) report.plan.artifacts.push_back({.file = file});
    for (const Json& kept : json.at("kept")) report.plan.kept.push_back({.folder = kept});
    for (const Json& step : json.at("steps")) add_shard_step(report, step);
    return {report, json.at("sources")};
}

// All but the tests, which a new run replaces, and the images that only they use.
RunReport without_tests(RunReport report) {
    std::vector<bool> wanted(report.steps.size());
    for (std::size_t i = report.steps.size(); i-- > 0;) {
        const Stage stage = traits_of(report.steps[i].kind).stage;
        if (stage != Stage::either) wanted[i] = stage == Stage::build;
        for (const std::size_t need : report.plan.steps[i].needs) wanted[need] = wanted[need] || wanted[i];
    }
    keep_steps(report.plan, wanted);
    std::erase_if(report.steps, [&](const StepEvent& event) { return !wanted[event.index]; });
    for (std::size_t i = 0; i < report.steps.size(); ++i) report.steps[i].index = i;
    return report;
}

}  // namespace

void append_steps(RunReport& report, const RunReport& more) {
    const std::size_t offset = report.steps.size();
    for (Step step : more.plan.steps) {
        for (std::size_t& need : step.needs) need += offset;
        report.plan.steps.push_back(std::move(step));
    }
    for (const StepEvent& event : more.steps) report.steps.emplace_back(event).index += offset;
}

void write_shard_record(const ShardRecord& record, const std::optional<ShardRecord>& built) {
    const Plan& plan = record.report.plan;
    // That of the build, which an earlier Slipway may have written, so that it still fits the other shards.
    const Shard& shard = (built ? built->report.plan : plan).shard.value();
    ShardRecord all =
        built ? ShardRecord{without_tests(built->report), built->sources} : ShardRecord{.sources = record.sources};
    append_steps(all.report, record.report);

    Json json{{"schema", shard_schema},         {"name", plan.name},
              {"version", plan.version.text()}, {"index", shard.index},
              {"count", shard.count},           {"plan", shard.plan},
              {"sources", all.sources},         {"seconds", (all.report.took + record.report.took).count()}};
    if (!shard.summary.empty()) json["summary"] = shard.summary;
    if (!plan.direct_needs.empty()) json["direct_needs"] = plan.direct_needs;
    for (const Plan& need : plan.needs) json["needs"].push_back(need.name);
    for (const char* list : {"cells", "files", "kept", "steps"}) json[list] = Json::array();
    for (const Cell& cell : plan.cells)
        json["cells"].push_back({{"id", cell.id}, {"distro", cell.distro}, {"rocm", cell.rocm}});
    for (const Artifact& artifact : plan.artifacts) json["files"].push_back(artifact.file);
    for (const KeptFiles& kept : plan.kept) json["kept"].push_back(kept.folder);
    for (const StepEvent& event : all.report.steps) json["steps"].push_back(shard_step_json(all.report, event));
    write_file(record.report.out / shard_record_name, json_text(json));
}

ShardRecord read_shard_record(const fs::path& folder) {
    try {
        return shard_record_from(parse_json(read_file(folder / shard_record_name)), folder);
    } catch (const std::exception& error) {
        throw Error{fmt::format("cannot read {}: {}", (folder / shard_record_name).string(), error.what()),
                    "run that shard again"};
    }
}

ShardRecord record_of_build(const Shard& shard, const fs::path& folder) {
    std::string changes;
    if (fs::exists(folder / shard_record_name)) {
        ShardRecord record = read_shard_record(folder);
        const Shard& built = *record.report.plan.shard;
        const std::string& plan = built.summary.empty() ? shard.first_format_plan : shard.plan;
        if (std::tie(built.index, built.count, built.plan) == std::tie(shard.index, shard.count, plan)) return record;
        if (!built.summary.empty() && built.plan != plan)
            changes = ": " + summary_of_changes(changed_values(built.summary, shard.summary));
    }
    throw Error{fmt::format("{} holds no build of shard {}/{} of this plan{}", folder.string(), shard.index,
                            shard.count, changes),
                "run `slipway build` with the same recipe and flags first"};
}

}  // namespace slipway
