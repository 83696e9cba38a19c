#pragma once

#include <functional>
#include <optional>

#include "cache/step_result.hpp"

namespace slipway {

// Whether the last part of the path is a name that the cache gives its entries.
bool is_hash_name(const fs::path& path);

// The folder that outlives a run:
//   steps/KEY/   a finished step: its files, result.json and its log
//   work/KEY/    a step at work, or what a failed one left
//   runs/ID/     the scratch space of a live run, which holds a lock on it
//   images/KEY   an empty file, dated by the last use of that image
//   locks/  sources/  ccache/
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

    // Nothing if there is no such entry, or its files have changed.
    [[nodiscard]] std::optional<StepResult> find(const std::string& key) const;
    // Moves `folder` into the cache. The caller holds the key's lock.
    StepResult store(const std::string& key, const fs::path& folder, StepResult result) const;
    void forget(const std::string& key) const;
    [[nodiscard]] FileLock lock(const std::string& key) const { return FileLock{locks() / key.substr(0, 32)}; }

    // Notes that the engine's image with this key was used.
    void mark_image(const std::string& key) const { write_file(root_ / "images" / key, ""); }
    // Whether a run other than this one is using the cache. Hold the lock `locks()/runs` to keep it so.
    [[nodiscard]] bool has_other_runs() const;

    // Calls `stop` with the id of each run that was killed, then deletes its scratch space.
    void sweep(const std::function<void(const std::string&)>& stop) const;

private:
    fs::path root_;
    std::string run_id_ = random_name();
    std::optional<FileLock> alive_;
};

}  // namespace slipway
