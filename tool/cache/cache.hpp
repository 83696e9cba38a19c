#pragma once

#include <atomic>
#include <functional>

#include "cache/step_result.hpp"

namespace slipway {

// Whether the last part of the path is a name that the cache gives its entries.
bool is_hash_name(const fs::path& path);

// The folder that outlives a run:
//   steps/KEY/        a finished step: result.json, which names its output, and its log
//   outputs/DIGEST/   the files that steps made, by their content; never changed
//   history/HASH      the record that a step of some recipe had last, for saying why it runs again
//   work/KEY/         a step at work, or what a failed one left
//   runs/ID/          the scratch space of a live run, which holds a lock on it; pins/ names the outputs that it uses
//   images/KEY        an empty file, dated by the last use of that image
//   locks/  sources/  previous/  ccache/
// Any number of threads and runs may use it at once.
class Cache {
public:
    explicit Cache(const fs::path& root);
    Cache(const Cache&) = delete;
    Cache& operator=(const Cache&) = delete;
    ~Cache();

    // --cache-dir, else SLIPWAY_CACHE_DIR, else under XDG_CACHE_HOME.
    static fs::path choose_root(const std::string& flag);
    static bool exists_at(const fs::path& root);

    [[nodiscard]] const fs::path& root() const { return root_; }
    [[nodiscard]] const std::string& run_id() const { return run_id_; }
    [[nodiscard]] fs::path scratch() const { return root_ / "runs" / run_id_; }
    [[nodiscard]] fs::path locks() const { return root_ / "locks"; }
    [[nodiscard]] fs::path work_folder(const std::string& key) const { return root_ / "work" / key.substr(0, 16); }
    [[nodiscard]] FileLock lock(const std::string& key) const { return FileLock{locks() / key.substr(0, 32)}; }

    // Nothing if there is no such entry, or its output is gone or damaged. The output is pinned until this run ends.
    [[nodiscard]] std::optional<StepResult> find(const std::string& key) const;
    // What the step printed when it ran.
    [[nodiscard]] std::string log_of(const std::string& key) const;
    // Moves `folder` into the cache, names it by its content and pins it. The caller holds the key's lock.
    StepResult store(const std::string& key, const fs::path& folder, StepResult result,
                     std::string_view log = {}) const;
    // Removes the entry. Its output goes too, unless a run has pinned that. The caller holds the key's lock.
    void forget(const std::string& key) const;
    // Takes a file or folder out of the cache in one move, so that a kill cannot leave half of it looking whole.
    // False, after a warning, if some of it cannot be deleted; the next run then tries again.
    bool discard(const fs::path& path) const;

    // Null if that step of that recipe has not run with this cache.
    [[nodiscard]] RecordPtr last_record(const std::string& recipe, const std::string& step) const;
    void remember(const std::string& recipe, const RecordPtr& record) const;

    // Notes that the engine's image with this key was used.
    void mark_image(const std::string& key) const { write_file(root_ / "images" / key, ""); }

    // Whether a run other than this one is using the cache. Hold the lock `locks()/runs` to keep it so.
    [[nodiscard]] bool has_other_runs() const;
    // Leaves this run's scratch space to the next sweep, as if the run had been killed.
    void leave_for_sweep() const { left_for_sweep_ = true; }
    // Calls `stop` with the id of each run that was killed. If that returns true, deletes the run's scratch space.
    void sweep(const std::function<bool(const std::string&)>& stop) const;

private:
    [[nodiscard]] fs::path output_folder(const std::string& digest) const { return root_ / "outputs" / digest; }
    [[nodiscard]] fs::path history_file(const std::string& recipe, const std::string& step) const;
    void pin(const std::string& digest) const;
    [[nodiscard]] bool is_pinned(const std::string& digest) const;

    fs::path root_;
    std::string run_id_ = random_name();
    std::optional<FileLock> alive_;
    mutable std::atomic<bool> left_for_sweep_ = false;
};

}  // namespace slipway
