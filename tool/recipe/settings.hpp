#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/cell.hpp"
#include "model/specs/audit_spec.hpp"
#include "model/specs/publish_spec.hpp"
#include "model/specs/source_spec.hpp"
#include "model/specs/verify_spec.hpp"
#include "recipe/recipe.hpp"

namespace slipway {

// Where a cell builds, or where one of its artifacts is tried.
struct Environment {
    std::shared_ptr<const Distro> distro;
    // The distro's, unless the recipe names an image or a Dockerfile.
    BaseImage base;
    std::string rocm;
    // False also where `rocm` is left unsaid and may come with an image, the host or pip.
    bool without_rocm = false;
    std::string python;
    std::string arch;
    Strings gpu;
    // The recipe's build packages and its `setup`.
    Layer packages;
    // `packages.system-requires`.
    Layer system_requires;
    Registry registry;
    Seconds timeout{};
    ContainerSettings container;
};

struct PackageSettings {
    // Has no outputs if the cell makes only a PEP 517 wheel, or nothing.
    Packaging packaging;
    // Set if CPack is the packager.
    std::optional<Variables> cpack;
    std::optional<WheelBuild> wheel;
    AuditSpec audit;
    // The part of each VerifySpec that `packages` decides.
    VerifySpec verify;
    // For messages about file names.
    Location location;
};

struct CheckSettings {
    Check check;
    // Line and column: the same check in every cell.
    std::pair<int, int> place;
};

struct VerifySettings {
    VerifyEntry entry;
    // Empty means all but plain archives.
    std::vector<Format> formats;
    // Set by the entry's own matrix, with a name for it.
    std::optional<Environment> elsewhere;
    std::string place;
    int line = 0;
};

// All that the recipe says about one cell, as plain values.
struct CellSettings {
    Cell cell;
    Environment environment;
    std::optional<SourceSpec> source;
    Toolchain toolchain;
    std::optional<BuildSpec> build;
    Seconds build_timeout{};
    std::vector<CheckSettings> checks;
    PackageSettings packages;
    std::vector<VerifySettings> verify;
};

struct RecipeSettings {
    std::string name;
    Version version;
    std::string tag;
    std::string channel;
    // The machine's.
    std::string arch;
    std::vector<CellSettings> cells;
    PublishSpec publish;
    // As given by --set.
    Variables inputs;
    // The recipe's.
    fs::path folder;
    // The values of the environment variables that the recipe reads.
    Strings environment_values;
};

// Evaluates the recipe for every cell, and throws all the mistakes that this shows together.
RecipeSettings read_settings(const Recipe& recipe, const Invocation& invocation);

}  // namespace slipway
