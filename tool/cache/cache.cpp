#include "cache/cache.hpp"

#include "builder/build_container.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/tree_stamp.hpp"

namespace slipway {
namespace {

const fs::path result_name = "result.json";
const fs::path cache_marker = "slipway-cache";

// What is in these gets deleted, so they must be ours from the start.
void claim_folder(const fs::path& root) {
    for (const char* name : {"steps", "work", "runs", "sources", "previous", "ccache", "images", "locks"}) {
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

// By content where it goes straight into an artifact. Hashing a whole build tree would cost more than a cached run.
std::string entry_stamp(const fs::path& folder) {
    return fingerprint(tree_stamp(folder / workspace::out, StampBy::content),
                       tree_stamp(folder / workspace::stage, StampBy::content),
                       tree_stamp(folder / workspace::facts, StampBy::size_and_time),
                       tree_stamp(folder / workspace::source, StampBy::size_and_time),
                       tree_stamp(folder / workspace::build, StampBy::size_and_time));
}

Json result_json(const StepResult& result) {
    Json json{{"artifacts", Json::array()},
              {"tests", Json::array()},
              {"warnings", result.warnings},
              {"packages", result.image.packages}};
    for (const Artifact& artifact : result.artifacts) {
        json["artifacts"].push_back(
            {artifact.file, to_text(artifact.format), artifact.size, artifact.sha256, artifact.gpu_targets});
    }
    for (const TestResult& test : result.tests)
        json["tests"].push_back({test.name, to_text(test.result), test.message, test.optional});
    return json;
}

StepResult result_from(const Json& json) {
    StepResult result{.image = {.packages = json.at("packages")}, .warnings = json.at("warnings")};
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
    fs::create_directories(scratch());
    fs::create_directories(root_ / "ccache");
    // A file, since NFS does not show other machines the lock on a folder.
    alive_.emplace(scratch() / "alive");
}

Cache::~Cache() {
    std::error_code left_for_the_next_sweep;

    fs::remove_all(scratch(), left_for_the_next_sweep);
}

bool Cache::exists_at(const fs::path& root) { return fs::exists(root / cache_marker); }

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

std::optional<StepResult> Cache::find(const std::string& key) const {
    const fs::path folder = root_ / "steps" / key;
    if (!fs::exists(folder / result_name)) return std::nullopt;
    StepResult result;
    try {
        const Json json = Json::parse(read_file(folder / result_name));
        if (json.at("stamp") != entry_stamp(folder)) return std::nullopt;
        result = result_from(json);
    } catch (const Json::exception&) {
        return std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
    mark_used(folder);
    result.digest = key;
    result.folder = folder;
    result.cached = true;
    return result;
}

StepResult Cache::store(const std::string& key, const fs::path& folder, StepResult result) const {
    Json json = result_json(result);
    json["stamp"] = entry_stamp(folder);
    write_file(folder / result_name, json_text(json));
    result.digest = key;
    result.folder = root_ / "steps" / key;
    fs::create_directories(result.folder.parent_path());
    forget(key);
    fs::rename(folder, result.folder);
    return result;
}

// In one move, so that a kill cannot leave half of an entry looking whole.
void Cache::forget(const std::string& key) const {
    if (fs::exists(root_ / "steps" / key)) fs::rename(root_ / "steps" / key, scratch() / random_name());
}

void Cache::sweep(const std::function<void(const std::string&)>& stop) const {
    const FileLock starting{locks() / "runs"};
    for (const auto& run : fs::directory_iterator{root_ / "runs"}) {
        if (!is_run(run.path()) || !FileLock::try_lock(run.path() / "alive")) continue;
        stop(run.path().filename());
        remove_tree(run.path());
    }
}

}  // namespace slipway
