#include "model/records/record_json.hpp"

#include "support/error.hpp"

namespace slipway {
namespace {

const std::vector<std::pair<const char*, Variables StepInputs::*>> record_parts{{"settings", &StepInputs::settings},
                                                                                {"files", &StepInputs::files},
                                                                                {"inputs", &StepInputs::inputs},
                                                                                {"observed", &StepInputs::observed}};

}  // namespace

std::string RecordWriter::add(const RecordPtr& record) {
    if (records_.emplace(record->id, record).second) {
        for (const auto& [role, need] : record->needs) add(need);
    }
    return record->id;
}

Json RecordWriter::json() const {
    std::map<std::string, Json> all;
    for (const auto& [id, record] : records_) {
        Json json{
            {"step", record->step}, {"kind", to_text(record->inputs.kind)}, {"revision", record->inputs.revision}};
        for (const auto& [name, part] : record_parts) {
            if (!(record->inputs.*part).empty()) json[name] = record->inputs.*part;
        }
        if (!record->notes.empty()) json["notes"] = record->notes;
        for (const auto& [role, need] : record->needs) json["needs"][to_text(role)] = need->id;
        json["output"] = record->output;
        all.emplace(id, std::move(json));
    }
    return all;
}

RecordPtr RecordReader::read(const std::string& id, int depth) {
    constexpr int longest_chain = 16;
    if (const auto known = read_.find(id); known != read_.end()) return known->second;
    if (!records_.contains(id)) throw Error{fmt::format("it lacks the record {}", printable(id))};
    if (depth > longest_chain) throw Error{"its records need each other in a circle"};
    const nlohmann::json& json = records_.at(id);
    StepRecord record{.step = json.at("step"),
                      .inputs = {parse_step_kind(json.at("kind").get<std::string>()), json.at("revision")},
                      .output = json.at("output"),
                      .notes = json.value("notes", Variables{}),
                      .id = id};
    for (const auto& [name, part] : record_parts) record.inputs.*part = json.value(name, Variables{});
    for (const auto& [role, need] : json.value("needs", Variables{}))
        record.needs[parse_step_kind(role)] = read(need, depth + 1);
    return read_[id] = std::make_shared<const StepRecord>(std::move(record));
}

Json contents_json(const Contents& contents) {
    Json json = Json::object();
    const auto add = [&](const char* name, const auto& value) {
        if (!value.empty()) json[name] = value;
    };
    add("name", contents.name);
    add("version", contents.version);
    add("license", contents.license);
    add("depends", contents.depends);
    add("provides", contents.provides);
    add("linked", contents.linked);
    for (const SharedLibrary& library : contents.libraries)
        json["libraries"].push_back({{"path", library.path}, {"soname", library.soname}, {"sha256", library.sha256}});
    return json;
}

Contents contents_from(const Json& json) {
    Contents contents{.name = json.value("name", ""),
                      .version = json.value("version", ""),
                      .license = json.value("license", ""),
                      .depends = json.value("depends", Strings{}),
                      .provides = json.value("provides", Strings{}),
                      .linked = json.value("linked", Strings{})};
    for (const Json& library : json.value("libraries", Json::array()))
        contents.libraries.push_back({library.at("path"), library.at("soname"), library.at("sha256")});
    return contents;
}

Json origin_json(const Origin& origin) {
    return {{"file", origin.file},
            {"sha256", origin.sha256},
            {"version", origin.version},
            {"package_version", origin.package_version},
            {"payload", origin.payload}};
}

Origin origin_from(const Json& json) {
    return {json.at("file"), json.at("sha256"), json.at("version"), json.at("package_version"), json.at("payload")};
}

}  // namespace slipway
