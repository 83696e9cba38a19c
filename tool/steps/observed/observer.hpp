#pragma once

#include <mutex>

#include "output/own_folders.hpp"
#include "source/source.hpp"
#include "support/hashing/tree_stamp.hpp"

namespace slipway {

// Reads what steps can see besides their settings, their source and earlier steps. It looks at each thing once in a
// run, starts no container, and is safe to share between threads.
class Observer {
public:
    // `whole` must outlive it. A test passes an environment and a system `root` of its own.
    Observer(const Plan& whole, OwnFolders own_folders, Variables environment = environment_variables(),
             fs::path root = "/");

    // A step's record, except for what it takes from its source and from earlier steps.
    [[nodiscard]] StepRecord own_record(const Step& step, bool runs_scripts, bool on_host) const;
    // The key of an image's record, which is also its tag.
    [[nodiscard]] std::string image_key(const ImageSpec& image) const;
    // What stands for an image's id on the host.
    [[nodiscard]] std::string host_id() const;

    // A Dockerfile and what it copies; an env file and read-only mounts. One that is no part of the project is
    // `unknown_value`.
    [[nodiscard]] Variables project_files(const Step& step) const;
    // Every program outside the system's folders that the step could run on the host.
    [[nodiscard]] Variables host_programs(const Step& step) const;
    // Without a place in the cache.
    [[nodiscard]] SourceOptions source_options(const Step& step) const;
    [[nodiscard]] std::string variable(const std::string& name) const;

private:
    [[nodiscard]] Variables observe_image(const ImageSpec& image) const;
    [[nodiscard]] Variables observe_host() const;
    [[nodiscard]] Variables observe_scripts(const Step& step, bool on_host) const;
    [[nodiscard]] Variables indexes() const;
    [[nodiscard]] std::string digest_in_project(const fs::path& path) const;
    [[nodiscard]] SkipPath skip_own_files() const;
    [[nodiscard]] SkipPath skip_ignored_files(const fs::path& folder) const;
    Variables once(const std::string& what, const std::function<Variables()>& look) const;

    const Plan& whole_;
    OwnFolders own_folders_;
    Variables environment_;
    fs::path root_;
    mutable std::mutex mutex_;
    mutable std::map<std::string, Variables> seen_;
};

}  // namespace slipway
