#pragma once

#include <set>
#include <unordered_map>

#include "plan/plan.hpp"

namespace slipway {

// Collects the steps and artifacts of one cell after another. Equal steps with equal needs become one.
class StepGraph {
public:
    explicit StepGraph(Plan& plan) : plan_{plan} {}

    // The cells are elements of one list, and each may be begun more than once.
    void begin_cell(const CellSettings& cell) { cell_ = &cell; }
    // Gives each step its cells and its keys, and each artifact its checks and install tests.
    void finish();
    // Returns the step's index.
    std::size_t add(Step&& step);
    // `needed` is for its layer of needs, if it has one.
    std::size_t add_image(const ImageSpec& image, const std::vector<NeedPtr>& needed = {});
    // Makes a step that is there already one of the current cell too.
    void share(std::size_t step);
    [[nodiscard]] std::string name_of(std::size_t step) const { return plan_.steps[step].name; }
    [[nodiscard]] const std::string& first_cell_of(std::size_t step) const {
        return (*sharers_[step].begin())->cell.id;
    }
    // Declares that `step` leaves this file in the output folder.
    void add_artifact(std::size_t step, const std::string& file, Format format);

    // The lines of the verify entries that some step runs.
    std::set<int> used_entries;

private:
    void name_steps();
    void add_checks_of(std::size_t step, Strings& keys) const;

    Plan& plan_;
    const CellSettings* cell_ = nullptr;
    // For each step, in the order of the cells.
    std::vector<std::set<const CellSettings*>> sharers_;
    std::unordered_map<std::string, std::size_t> steps_;
    std::unordered_map<std::string, std::size_t> images_;
    // By lower-case name, since GitHub ignores case: the artifact's index, and its step's.
    std::unordered_map<std::string, std::pair<std::size_t, std::size_t>> files_;
};

}  // namespace slipway
