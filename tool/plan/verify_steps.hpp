#pragma once

#include "plan/step_graph.hpp"

namespace slipway {

// The artifacts of one format, which are installed together.
struct Delivery {
    // Unset if there are no files.
    std::optional<Format> format;
    Strings files;
    // The step that delivers them. Unset if the recipe only verifies what others built.
    std::optional<std::size_t> step;
    // The source's tarball, which no entry of the recipe is meant for.
    bool is_source = false;
};

// A step in the cell's own clean image, and one for each other place that a verify entry's matrix names.
void add_verify_steps(StepGraph& graph, const CellSettings& cell, const Delivery& delivery,
                      const std::string& machine_arch);

}  // namespace slipway
