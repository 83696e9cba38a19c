#include "plan/step_graph.hpp"

#include "support/url.hpp"

namespace slipway {
namespace {

void add_cell(Strings& cells, const std::string& id) {
    if (cells.empty() || cells.back() != id) cells.push_back(id);
}

}  // namespace

void StepGraph::share(std::size_t step) {
    if (!sharers_[step].insert(cell_).second) return;
    for (const std::size_t need : plan_.steps[step].needs) share(need);
}

std::size_t StepGraph::add(Step&& step) {
    // Checks hold a step back, but do not change what it makes.
    std::vector<std::size_t> inputs = step.needs;
    std::erase_if(inputs, [&](std::size_t need) { return std::holds_alternative<CheckList>(plan_.steps[need].work); });
    const auto [known, is_new] = steps_.try_emplace(identity_of(step.work, inputs, step.container), plan_.steps.size());
    if (is_new) {
        plan_.steps.push_back(std::move(step));
        sharers_.emplace_back();
    } else {
        Step& shared = plan_.steps[known->second];
        shared.timeout = std::max(shared.timeout, step.timeout);
        for (const std::size_t need : step.needs) {
            if (!has(shared.needs, need)) shared.needs.push_back(need);
        }
    }
    share(known->second);
    return known->second;
}

// Without what differs between two checkouts or two machines, so that one job can build and another publish.
const std::string& StepGraph::settings_of(std::size_t step) {
    if (!settings_[step].empty()) return settings_[step];
    std::string text;
    const Work& work = plan_.steps[step].work;
    if (const auto* source = std::get_if<SourceSpec>(&work)) {
        encode_value(text, std::tie(source->ref, source->sha256, source->all_submodules, source->submodules));
        if (!source->git.starts_with('/')) text += source->git;
        for (const PatchSpec& patch : source->patches) encode_value(text, std::tie(patch.name, patch.sha256));
        for (const InputArchive& archive : source->archives) {
            encode_value(text, std::tie(archive.sha256, archive.only, archive.into));
            if (!archive.url.starts_with("file://")) text += public_url(archive.url);
        }
    } else if (const auto* image = std::get_if<ImageSpec>(&work)) {
        encode_value(text, std::tie(image->base.bootstrap, image->base.reference));
        for (const Layer& layer : image->layers) encode_value(text, std::tie(layer.name, layer.packages));
        return settings_[step] = sha256_of(text);
    } else if (std::holds_alternative<CheckList>(work)) {
        return settings_[step];
    } else if (!std::holds_alternative<Signing>(work)) {
        encode_value(text, work);
    }
    for (const std::size_t need : plan_.steps[step].needs) text += settings_of(need);
    return settings_[step] = sha256_of(text);
}

void StepGraph::finish() {
    settings_.resize(plan_.steps.size());
    const auto artifact = [&](const std::string& file) -> Artifact& {
        return plan_.artifacts[files_.at(lower(file)).first];
    };
    for (std::size_t i = 0; i < plan_.steps.size(); ++i) {
        Step& step = plan_.steps[i];
        for (const CellSettings* cell : sharers_[i]) step.cells.push_back(cell->cell.id);
        for (const std::string& file : step.delivers) artifact(file).settings = settings_of(i).substr(0, 16);
        if (const auto* list = std::get_if<CheckList>(&step.work)) {
            std::string text = fingerprint(list->toolchain, list->python, step.cells.front());
            for (const Check& check : list->checks)
                encode_value(text,
                             std::tuple{check.command, check.keep, check.benchmark ? check.benchmark->threshold : 0});
            for (const std::size_t need : step.needs) text += settings_of(need);
            step.checks_key = sha256_of(text).substr(0, 16);
            plan_.publish.checks[step.checks_key] = step.cells.front();
        }
        const auto* verify = std::get_if<VerifySpec>(&step.work);
        for (const std::string& file : verify != nullptr ? verify->files : Strings{})
            artifact(file).tests[step.test_key()] = {};
    }
}

std::size_t StepGraph::add_image(const ImageSpec& image) {
    const std::string identity = identity_of(image);
    if (const auto known = images_.find(identity); known != images_.end()) {
        share(known->second);
        return known->second;
    }
    Step step{.name = image.name(), .work = image, .timeout = image.timeout};
    // An image that a registry has needs none of its parents.
    if (!image.layers.empty() && image.registry.repository.empty()) step.needs = {add_image(image.parent())};
    return images_[identity] = add(std::move(step));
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
