#include "cache/cache.hpp"

#include <fcntl.h>

#include "model/record_json.hpp"
#include "support/error.hpp"
#include "support/hashing/tree_stamp.hpp"

namespace slipway {
namespace {

const fs::path result_name = "result.json";
const fs::path stored_log_name = "step.log";
const fs::path cache_marker = "slipway-cache";

// What is in these gets deleted, so they must be ours from the start.
void claim_folder(const fs::path& root) {
    for (const char* name :
         {"steps", "outputs", "history", "work", "runs", "sources", "previous", "ccache", "images", "locks"}) {
        if (!fs::exists(root / name) || Cache::exists_at(root)) continue;
        throw UsageError{fmt::format("{} is not a cache of Slipway, and has a '{}' of its own", root.string(), name),
                         "choose a new folder with --cache-dir"};
    }
    if (Cache::exists_at(root)) return;
    // Backup tools pass over a folder with this tag.
    const bool is_all_ours = !fs::exists(root) || fs::is_empty(root);
    write_file(root / cache_marker, "");
    if (is_all_ours) write_file(root / "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
}

bool is_run(const fs::path& path) { return is_hash_name(path) && fs::is_directory(fs::symlink_status(path)); }

Json result_json(const StepResult& result) {
    Json json{{"output", result.digest},       {"epoch", result.epoch},
              {"installed", result.installed}, {"host_programs", result.host_programs},
              {"artifacts", Json::array()},    {"tests", Json::array()},
              {"warnings", result.warnings},   {"packages", result.image.packages}};
    for (const Artifact& artifact : result.artifacts) {
        json["artifacts"].push_back(
            {artifact.file, to_text(artifact.format), artifact.size, artifact.sha256, artifact.gpu_targets});
    }
    for (const TestResult& test : result.tests)
        json["tests"].push_back({test.name, to_text(test.result), test.message, test.optional});
    return json;
}

StepResult result_from(const Json& json) {
    StepResult result{.digest = json.at("output"),
                      .image = {.packages = json.at("packages")},
                      .epoch = json.at("epoch"),
                      .installed = json.at("installed"),
                      .warnings = json.at("warnings"),
                      .host_programs = json.at("host_programs")};
    if (!is_hash_name(result.digest) || contains(result.digest, "/")) throw Error{"the output's name is no digest"};
    for (const Json& row : json.at("artifacts")) {
        result.artifacts.push_back({.file = row.at(0),
                                    .format = parse_format(row.at(1).get<std::string>()),
                                    .size = row.at(2),
                                    .sha256 = row.at(3),
                                    .gpu_targets = row.at(4)});
    }
    for (const Json& row : json.at("tests")) {
        result.tests.push_back({row.at(0), parse_verified(row.at(1).get<std::string>()), row.at(2), row.at(3)});
    }
    return result;
}

struct StoredStep {
    StepResult result;
    // Of its output, when that was last seen to be whole.
    std::string stamp;
};

// A file that is damaged, or that an earlier Slipway wrote, is a miss.
template <class Read>
auto read_stored(const fs::path& file, const Read& read) -> std::optional<decltype(read(Json{}))> {
    if (!fs::exists(file)) return std::nullopt;
    try {
        return read(Json::parse(read_file(file)));
    } catch (const Json::exception&) {
        return std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::optional<StoredStep> read_step(const fs::path& entry) {
    return read_stored(entry / result_name,
                       [](const Json& json) { return StoredStep{result_from(json), json.at("stamp")}; });
}

void write_step(const fs::path& entry, const StoredStep& step) {
    Json json = result_json(step.result);
    json["stamp"] = step.stamp;
    write_file(entry / result_name, json_text(json));
}

bool has_content(const fs::path& folder, const std::string& digest) {
    return fs::is_directory(folder) && tree_stamp(folder, StampBy::content) == digest;
}

}  // namespace

bool is_hash_name(const fs::path& path) {
    const std::string name = path.filename();
    return name.size() >= 16 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

Cache::Cache(const fs::path& root) {
    claim_folder(root);
    // Until the run holds its own lock, a sweep would take it for dead.
    const FileLock starting{root / "locks/runs"};
    root_ = fs::canonical(root);
    fs::create_directories(scratch() / "pins");
    fs::create_directories(root_ / "ccache");
    // A file, since NFS does not show other machines the lock on a folder.
    alive_.emplace(scratch() / "alive");
}

Cache::~Cache() {
    if (!left_for_sweep_) remove_tree_or_warn(scratch());
}

bool Cache::exists_at(const fs::path& root) { return fs::is_regular_file(root / cache_marker); }

bool Cache::has_other_runs() const {
    return std::any_of(fs::directory_iterator{root_ / "runs"}, {}, [&](const fs::path& run) {
        return run != scratch() && is_run(run) && !FileLock::try_lock(run / "alive");
    });
}

fs::path Cache::choose_root(const std::string& flag) {
    if (!flag.empty()) return flag;
    for (const auto& [variable, below] :
         {std::pair{"SLIPWAY_CACHE_DIR", "."}, {"XDG_CACHE_HOME", "slipway"}, {"HOME", ".cache/slipway"}}) {
        const fs::path value = environment_variable(variable);
        if (!value.empty()) return (value / below).lexically_normal();
    }
    throw UsageError{"there is no HOME to keep the cache in", "pass --cache-dir, or set SLIPWAY_CACHE_DIR"};
}

void Cache::pin(const std::string& digest) const { open_file(scratch() / "pins" / digest, O_CREAT | O_WRONLY); }

bool Cache::is_pinned(const std::string& digest) const {
    return std::any_of(fs::directory_iterator{root_ / "runs"}, {},
                       [&](const fs::path& run) { return is_run(run) && fs::exists(run / "pins" / digest); });
}

std::optional<StepResult> Cache::find(const std::string& key) const {
    const fs::path entry = root_ / "steps" / key;
    std::optional<StoredStep> step = read_step(entry);
    if (!step) return std::nullopt;
    StepResult& result = step->result;
    result.folder = output_folder(result.digest);
    const FileLock output_lock = lock(result.digest);
    // The files are read only if one of them was touched, as by restoring the cache from an archive.
    const std::string stamp = tree_stamp(result.folder, StampBy::any_change);
    if (!fs::is_directory(result.folder) || stamp != step->stamp) {
        if (!has_content(result.folder, result.digest)) return std::nullopt;
        step->stamp = stamp;
        write_step(entry, *step);
    }
    pin(result.digest);
    mark_used(entry);
    mark_used(result.folder);
    result.key = key;
    result.cached = true;
    return result;
}

std::string Cache::log_of(const std::string& key) const {
    const fs::path file = root_ / "steps" / key / stored_log_name;
    return fs::exists(file) ? read_file(file) : "";
}

StepResult Cache::store(const std::string& key, const fs::path& folder, StepResult result, std::string_view log) const {
    result.key = key;
    result.digest = tree_stamp(folder, StampBy::content);
    result.folder = output_folder(result.digest);
    std::string stamp;
    {
        const FileLock output_lock = lock(result.digest);
        // If the same output is there, it stays, since another run may be reading it.
        if (has_content(result.folder, result.digest)) {
            discard(folder);
        } else {
            discard(result.folder);
            fs::create_directories(result.folder.parent_path());
            fs::rename(folder, result.folder);
        }
        pin(result.digest);
        mark_used(result.folder);
        stamp = tree_stamp(result.folder, StampBy::any_change);
    }
    const fs::path entry = root_ / "steps" / key;
    discard(entry);
    if (!log.empty()) write_file(entry / stored_log_name, log);
    write_step(entry, {result, stamp});
    return result;
}

void Cache::forget(const std::string& key) const {
    const std::optional<StoredStep> step = read_step(root_ / "steps" / key);
    discard(root_ / "steps" / key);
    // All install tests share the empty output, which is not worth running them again for.
    if (!step || step->stamp == tree_stamp({}, StampBy::any_change)) return;
    const FileLock output_lock = lock(step->result.digest);
    if (!is_pinned(step->result.digest)) discard(output_folder(step->result.digest));
}

bool Cache::discard(const fs::path& path) const {
    if (!fs::exists(fs::symlink_status(path))) return true;
    const fs::path aside = scratch() / random_name();
    fs::rename(path, aside);
    if (remove_tree_or_warn(aside)) return true;
    leave_for_sweep();
    return false;
}

fs::path Cache::history_file(const std::string& recipe, const std::string& step) const {
    return root_ / "history" / fingerprint(recipe, step);
}

RecordPtr Cache::last_record(const std::string& recipe, const std::string& step) const {
    return read_stored(history_file(recipe, step),
                       [](const Json& json) { return RecordReader{json.at("records")}.get(json.at("record")); })
        .value_or(nullptr);
}

void Cache::remember(const std::string& recipe, const RecordPtr& record) const {
    RecordWriter records;
    const std::string id = records.add(record);
    write_file(history_file(recipe, record->step), json_line({{"record", id}, {"records", records.json()}}));
}

void Cache::sweep(const std::function<bool(const std::string&)>& stop) const {
    const FileLock starting{locks() / "runs"};
    for (const auto& run : fs::directory_iterator{root_ / "runs"}) {
        if (!is_run(run.path()) || !FileLock::try_lock(run.path() / "alive")) continue;
        if (stop(run.path().filename())) remove_tree_or_warn(run.path());
    }
}

}  // namespace slipway
