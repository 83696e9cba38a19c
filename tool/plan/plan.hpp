#pragma once

#include <set>
#include <string>
#include <variant>
#include <vector>

#include "model/durations.hpp"
#include "model/specs/promote_spec.hpp"
#include "model/stack/release_in_folder.hpp"
#include "recipe/settings.hpp"

namespace slipway {

// The settings of each kind of step, in the order of StepKind.
using Work = std::variant<SourceSpec, ImageSpec, BuildSpec, CheckList, Packaging, CPackRun, WheelBuild, AuditSpec,
                          Signing, VerifySpec, SourceTarball, WheelSboms, Promotion, SdistBuild>;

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
    // Its id in the whole plan, whichever cells are selected. Records name their step by this.
    std::string planned_id;
    // For checks and install tests: the key of their verdict in the manifest. It is the same on every machine.
    std::string verdict_key;
    // Whether it may use the compiler cache, and the distro's packages for that. They change no result.
    bool compiler_cache = false;
    Strings ccache_packages;
    // The packages that it takes from other recipes. It waits for the steps that deliver them.
    std::vector<NeedPtr> needed;

    [[nodiscard]] StepKind kind() const { return static_cast<StepKind>(work.index()); }
    [[nodiscard]] StepKindTraits traits() const { return traits_of(kind()); }
    // Those of the artifacts that it made which it delivers, each with its group if the project named it.
    [[nodiscard]] std::vector<Artifact> delivered(const std::vector<Artifact>& made) const;
    // Unique within the plan.
    [[nodiscard]] std::string id() const { return cells.front() + "/" + name; }
};

// One of the parts that a plan is split into for several machines.
struct Shard {
    // From 1.
    std::size_t index = 0;
    std::size_t count = 0;
    // The hash of `summary`.
    std::string plan;
    // What all shards must agree on about the plan that was split, by name.
    Variables summary;
    // What format 1 of the shard record had as `plan`.
    std::string first_format_plan;
};

// A step of checks that a promotion does not run, and asks of its candidate.
struct DroppedChecks {
    std::string planned_id;
    Strings cells;
    std::vector<Check> checks;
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
    // The recipe's.
    fs::path folder;
    // Texts that came from the environment. They may be secrets that nobody declared, so no record shows them.
    Strings private_values;
    // Whether `source.path` is written out, with no expression.
    bool has_fixed_source_path = false;
    // As given by --durations.
    Durations durations;
    // The plans of all recipes that it needs, directly or not, each after those that it needs. They have none here.
    std::vector<Plan> needs;
    // The names of those that it needs directly.
    Strings direct_needs;
    // Whether this is one of another plan's `needs`.
    bool is_needed = false;
    // A stack has no cells of its own, and releases these.
    std::vector<CellRef> members;
    // Set if its artifacts are promoted from this release, and not built.
    std::shared_ptr<const ReleaseInFolder> candidate;
    std::vector<DroppedChecks> checks_of_candidate;

    // Whether it is promoted to the version that it has, so that its files and their records stay as they are.
    [[nodiscard]] bool keeps_candidate() const {
        return candidate && candidate->manifest && candidate->manifest->version == version.text();
    }
    [[nodiscard]] bool is_stack() const { return !members.empty(); }
    // Its `needs`, and then itself.
    [[nodiscard]] std::vector<const Plan*> projects() const;
    // `out` is that of the whole run.
    [[nodiscard]] fs::path out_folder(const fs::path& out) const { return is_needed ? needs_folder(out, name) : out; }
    // The id of one of its cells or steps, among those of the whole run.
    [[nodiscard]] std::string qualified(const std::string& id) const { return is_needed ? name + "/" + id : id; }

    [[nodiscard]] bool is_tagged_release() const { return !tag.empty() && channel == "release"; }
    // Whether the step works in an image, or on the host that stands for one.
    [[nodiscard]] bool runs_scripts(const Step& step) const { return image_of(step) != nullptr; }
    // Null if it runs no scripts.
    [[nodiscard]] const ImageSpec* image_of(const Step& step) const;
};

// Pure. Throws UsageError if two different builds would have one file name.
Plan make_plan(const RecipeSettings& settings);

// The part of the plan for the cells whose ids match one of the patterns; with no patterns, all of it.
// Of the needed recipes it has the cells that those need. A pattern with a slash matches their ids, as in "NAME/CELL".
// A pattern that matches nothing is a UsageError.
Plan only_cells(Plan plan, const Strings& patterns, std::string_view called = "--only");

// With the checks of other cells that a shared file waits for. Such a step keeps its own cells. The ids are qualified.
Plan with_cells(Plan plan, const std::set<std::string>& ids);

// Needs on steps that are left out are dropped.
void keep_steps(Plan& plan, const std::vector<bool>& wanted);

// The steps that `build` and `verify` run. Without the build, verify steps need only their images.
Plan only_stages(const Plan& plan, bool build, bool verify);

}  // namespace slipway
