#pragma once

#include "builder/build_container.hpp"
#include "model/specs/python_spec.hpp"

namespace slipway {

// One call of a PEP 517 backend.
struct Backend {
    // "wheel" or "sdist".
    std::string makes;
    // The project's folder in the workspace's source.
    std::string project;
    std::string python;
    bool isolation = true;
    Variables config_settings;
    BackendSetup setup;
    // The recipe's `env`.
    Variables env;
};

// `Build` is WheelBuild or SdistBuild.
template <class Build>
Backend backend_of(const Build& build, const std::string& makes) {
    return {makes,       build.project,      build.python, build.isolation, build.config_settings,
            build.setup, build.toolchain.env};
}

struct BackendOutput {
    // On the host.
    fs::path file;
    // What the isolated build had installed, each as "name==version".
    Strings requirements;
};

// Adds the version for setuptools-scm and the recipe's `export`, and expands Slipway's own variables in its `env`.
Script with_backend_variables(Script script, const Backend& backend, const Version& version);

// Runs `before-build`, installs the build requirements, and calls the backend, starting each from `script`.
BackendOutput run_backend(const Backend& backend, const Script& script, const BuildContainer& build_container);

// Throws unless there is exactly one.
fs::path only_file_in(const fs::path& folder, const std::string& ending);

// Throws if the project has another name or release number than the recipe. `key` is "wheel" or "sdist".
void check_name_and_release(const std::string& key, const std::pair<std::string, Version>& made,
                            const std::pair<std::string, Version>& planned);

}  // namespace slipway
