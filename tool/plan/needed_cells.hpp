#pragma once

#include <map>
#include <vector>

#include "plan/plan.hpp"

namespace slipway {

// What one cell of a planned recipe has for those that need it.
struct CellOffer {
    const CellSettings* settings = nullptr;
    // Null where neither it nor its needs have anything.
    NeedPtr for_build;
    std::map<Format, NeedPtr> by_format;
    // As in CellNeeds, and with its own.
    bool has_system_packages = false;
    bool has_loose_trees = false;
    // For each recipe in it that makes several variants for one distro and ROCm: the first file of the one that it has.
    Variables variants;
};

// Finds the cells of needed recipes that go with those of the recipes that need them.
class NeededCells {
public:
    // The settings must outlive this.
    void add(const RecipeSettings& recipe, const Plan& plan);

    // Fills in what each cell takes. All that the recipe needs must have been added.
    void give_needs(RecipeSettings& recipe) const;
    [[nodiscard]] std::vector<CellRef> members_of(const RecipeSettings& stack) const;

private:
    // At least one.
    [[nodiscard]] std::vector<const CellOffer*> fitting(const RecipeSettings& recipe, const CellSettings& cell,
                                                        const NeedSettings& need) const;

    std::map<std::string, std::vector<CellOffer>> offers_;
};

// The names of the recipes that any of its cells needs, in the order written.
Strings direct_needs(const RecipeSettings& recipe);

}  // namespace slipway
