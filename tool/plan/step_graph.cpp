#include "plan/step_graph.hpp"

namespace slipway {
namespace {

void add_cell(Strings& cells, const std::string& id) {
    if (cells.empty() || cells.back() != id) cells.push_back(id);
}

}  // namespace

void StepGraph::share(std::size_t step) {
    Strings& cells = plan_.steps[step].cells;
    if (!cells.empty() && cells.back() == cell_->cell.id) return;
    cells.push_back(cell_->cell.id);
    for (const std::size_t need : plan_.steps[step].needs) share(need);
}

std::size_t StepGraph::add(Step step) {
    std::string identity;
    encode_value(identity, std::tie(step.work, step.needs, step.container));
    const auto [known, is_new] = steps_.emplace(std::move(identity), plan_.steps.size());
    const Seconds timeout = step.timeout;
    if (is_new) plan_.steps.push_back(std::move(step));
    Step& shared = plan_.steps[known->second];
    shared.timeout = std::max(shared.timeout, timeout);
    share(known->second);
    return known->second;
}

std::size_t StepGraph::add_image(const ImageSpec& image) {
    Step step{.name = image.name(), .work = image, .timeout = image.timeout};
    // An image that a registry has needs none of its parents.
    if (!image.layers.empty() && image.registry.repository.empty()) step.needs = {add_image(image.parent())};
    return add(std::move(step));
}

void StepGraph::add_artifact(std::size_t step, const std::string& file, Format format) {
    const auto [known, is_new] = files_.emplace(lower(file), std::pair{plan_.artifacts.size(), step});
    if (is_new) {
        plan_.artifacts.push_back({.file = file, .format = format});
        plan_.steps[step].delivers.push_back(file);
    }
    Artifact& artifact = plan_.artifacts[known->second.first];
    if (known->second.second != step) {
        throw UsageError{cell_->packages.location,
                         fmt::format("the cells {} and {} would make different files named {}", artifact.cells.front(),
                                     cell_->cell.id, file),
                         format == Format::wheel
                             ? "tell them apart in 'packages.wheel.label', or make the wheel in one of them with 'if'"
                             : "tell them apart in 'packages.label' or 'file', as in 'label: ${{ cell }}'"};
    }
    add_cell(artifact.cells, cell_->cell.id);
}

}  // namespace slipway
