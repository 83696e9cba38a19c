#pragma once

#include <set>
#include <string>
#include <variant>
#include <vector>

#include "recipe/settings.hpp"

namespace slipway {

using Work = std::variant<SourceSpec, ImageSpec, BuildSpec, CheckList, Packaging, CPackRun, WheelBuild, AuditSpec,
                          Signing, VerifySpec>;

// One piece of work, done once for all the cells that need it.
struct Step {
    // "build", "verify-deb", "bookworm+rocm5.2": unique within a cell.
    std::string name;
    Work work;
    // Indexes of earlier steps.
    std::vector<std::size_t> needs;
    ContainerSettings container;
    Seconds timeout = std::chrono::hours{1};
    // The artifacts that are final after this step, and go to the output folder.
    Strings delivers;
    Strings cells;
    // For checks: their key among a manifest's `passed_checks`, the same on every machine.
    std::string checks_key;

    // "source", "image", "build", "checks", "package", "wheel", "audit", "sign" or "verify".
    [[nodiscard]] std::string kind() const;
    // For a verify step: its key among its artifacts' `tests`, the same on every machine.
    [[nodiscard]] std::string test_key() const;
    // Unique within the plan.
    [[nodiscard]] std::string id() const { return cells.front() + "/" + name; }
};

// One of the parts that a plan is split into for several machines.
struct Shard {
    // From 1.
    std::size_t index = 0;
    std::size_t count = 0;
    // The hash of the plan that was split, the same on every machine.
    std::string plan;
};

struct Plan {
    std::string name;
    Version version;
    std::string tag;
    std::string channel;
    std::vector<Cell> cells;
    std::vector<Step> steps;
    std::vector<Artifact> artifacts;
    PublishSpec publish;
    Strings warnings;
    std::vector<KeptFiles> kept;
    // As given by --set.
    Variables inputs;
    // Set if this is one shard.
    std::optional<Shard> shard;

    // Whether the step works in an image, or on the host that stands for one.
    [[nodiscard]] bool runs_scripts(const Step& step) const;
};

// Pure. Throws UsageError if two different builds would have one file name.
Plan make_plan(const RecipeSettings& settings);

// The part of the plan for the cells whose ids match one of the patterns; with no patterns, all of it.
// A pattern that matches nothing is a UsageError.
Plan only_cells(const Plan& plan, const Strings& patterns, std::string_view called = "--only");

Plan with_cells(const Plan& plan, const std::set<std::string>& ids);

// Needs on steps that are left out are dropped.
void keep_steps(Plan& plan, const std::vector<bool>& wanted);

// The steps that `build` and `verify` run. Without the build, verify steps need only their images.
Plan only_stages(const Plan& plan, bool build, bool verify);

}  // namespace slipway
