#pragma once

#include "recipe/settings.hpp"

namespace slipway {

// One wheel of one cell.
struct PlannedWheel {
    // As `wheel_name` spells it.
    std::string name;
    std::string file;
    // The step that delivers it.
    std::size_t step = 0;
    const CellSettings* cell = nullptr;
    // Null for a wheel of installed files.
    const WheelBuild* build = nullptr;
    WheelSpec spec;
};

// The wheels of a recipe, among which an install test finds those of other projects.
class Siblings {
public:
    void add(const PlannedWheel& wheel) { by_name_[wheel.name].push_back(wheel); }

    // For a test of the project `name` in that cell: by the name of each other project, the wheel that pip may take, or
    // null. That is one of the same cell, or of another if it is listed earlier or asked for. Offering the rest would
    // make the tests of each GPU family wait for the builds of all.
    [[nodiscard]] std::map<std::string, const PlannedWheel*> offered_to(const std::string& name,
                                                                        const CellSettings& cell,
                                                                        const VerifySpec& test) const;

private:
    std::map<std::string, std::vector<PlannedWheel>> by_name_;
};

}  // namespace slipway
