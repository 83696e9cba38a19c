#pragma once

#include "plan/siblings.hpp"
#include "plan/step_graph.hpp"

namespace slipway {

// The artifacts of one format, which are installed together.
struct Delivery {
    // Unset if there are no files.
    std::optional<Format> format;
    Strings files;
    // The step that delivers them. Unset if the recipe only verifies what others built.
    std::optional<std::size_t> step;
    // No entry of the recipe is meant for the source's tarball, or for the symbols of a wheel.
    bool takes_entries = true;
    // For a wheel or an sdist: the project's name, as `wheel_name` spells it.
    std::string name;
    // Its folder in the source, if it has one.
    std::string project;
    // For an sdist.
    bool isolation = true;
};

// What all install tests of one cell draw on.
struct TestSetting {
    const CellSettings& cell;
    const std::string& machine_arch;
    const Siblings& siblings;
};

// A step in the cell's own clean image, and one for each other place that a verify entry's matrix names.
void add_verify_steps(StepGraph& graph, const TestSetting& setting, const Delivery& delivery);

}  // namespace slipway
