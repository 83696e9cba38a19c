#include "plan/siblings.hpp"

#include "model/stack/dependencies.hpp"

namespace slipway {
namespace {

std::size_t likeness(const Cell& ours, const Cell& theirs) {
    return std::ranges::count_if(ours.matrix, [&](const auto& axis) { return has(theirs.matrix, axis); });
}

const PlannedWheel* nearest_wheel(const std::vector<PlannedWheel>& wheels, const CellSettings& cell,
                                  const std::string& python) {
    const auto rank = [&](const PlannedWheel* wheel) {
        const Cell& theirs = wheel->cell->cell;
        return std::tuple{wheel->cell == &cell, theirs.rocm == cell.cell.rocm, theirs.rocm == "none",
                          theirs.distro == cell.cell.distro, likeness(cell.cell, theirs)};
    };
    const PlannedWheel* best = nullptr;
    for (const PlannedWheel& wheel : wheels) {
        const bool fits = (wheel.build == nullptr || wheel.build->fits(python)) &&
                          (wheel.spec.platform_tag == "any" || wheel.cell->cell.arch == cell.cell.arch);
        if (fits && (best == nullptr || rank(&wheel) > rank(best))) best = &wheel;
    }
    return best;
}

}  // namespace

std::map<std::string, const PlannedWheel*> Siblings::offered_to(const std::string& name, const CellSettings& cell,
                                                                const VerifySpec& test) const {
    Strings asked_for;
    const auto ask = [&](const Strings& requirements) {
        for (const std::string& each : requirements) append(asked_for, names_in_relation(each, Format::wheel));
    };
    // What an extra requires is known only after the build.
    bool takes_any = false;
    for (const VerifyEntry& entry : test.entries) {
        ask(entry.needs.requirements);
        if (entry.install) ask(entry.install->requirements);
        takes_any = takes_any || !entry.needs.extras.empty();
    }
    const auto& places = cell.packages.wheel_places;
    std::map<std::string, const PlannedWheel*> offered;
    for (const auto& [other, wheels] : by_name_) {
        for (const PlannedWheel& wheel : wheels) {
            if (other == name && wheel.cell == &cell) ask(wheel.spec.requirements);
        }
    }
    for (const auto& [other, wheels] : by_name_) {
        if (other == name) continue;
        const PlannedWheel* wheel = nearest_wheel(wheels, cell, test.python);
        const bool is_wanted =
            wheel != nullptr && (wheel->cell == &cell || takes_any || has(asked_for, other) || !places.contains(name) ||
                                 wheel->cell->packages.wheel_places.at(other) < places.at(name));
        offered[other] = is_wanted ? wheel : nullptr;
    }
    return offered;
}

}  // namespace slipway
