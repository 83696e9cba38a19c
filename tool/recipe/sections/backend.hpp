#pragma once

#include "recipe/sections/sections.hpp"

// The keys that a wheel and an sdist of a PEP 517 project have in common.
namespace slipway {

std::vector<Field> backend_fields();
// Those that are lists go into `setup`.
Variables read_config_settings(const View& view, BackendSetup& setup);
BackendSetup read_backend_setup(const View& view, const RecipeContext& context);

// `Build` is WheelBuild or SdistBuild.
template <class Build>
Build read_backend(const View& view, const CellSettings& cell, const RecipeContext& context) {
    Build build{.toolchain = cell.toolchain,
                .project = path_in_source(view["project"], "."),
                .python = cell.environment.wheel_python(),
                .isolation = view["isolation"].flag(true),
                .base_version = context.release.base_version};
    build.setup = read_backend_setup(view, context);
    build.config_settings = read_config_settings(view["config-settings"], build.setup);
    for (const auto& [name, value] : view["env"].variables()) build.toolchain.env[name] = value;
    if (build.python.empty())
        view.fail("a Python project needs a Python version", "add a 'python' axis, or set 'environment.python'");
    if (!cell.source) view.fail("a Python project needs a 'source'", "add 'source: {path: .}'");
    return build;
}

}  // namespace slipway
