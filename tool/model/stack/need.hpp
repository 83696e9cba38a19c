#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/artifact.hpp"
#include "support/files.hpp"

namespace slipway {

struct Need;
using NeedPtr = std::shared_ptr<const Need>;

// What a step takes from one cell of a needed recipe. It points to what that needs in turn, so a plan grows with the
// edges of a stack and not with its paths.
struct Need {
    std::string recipe;
    std::string version;
    // Empty if the project chooses it.
    std::string prefix;
    // Where in site-packages its wheel of installed files puts the prefix. Empty if it has none.
    std::string wheel_folder;
    // As its plan names them. None if it makes nothing for this purpose, but its needs do.
    Strings files;
    std::vector<NeedPtr> needs;
    // The hash of all of the above. `seal` sets it.
    std::string id;
};

// Null if it has neither files nor needs.
NeedPtr seal(Need need);
Strings ids_of(const std::vector<NeedPtr>& needs);
// These and all below them, each once and after its own needs.
std::vector<const Need*> with_indirect(const std::vector<NeedPtr>& needs);

// The same as the version of each recipe, by name.
Variables needed_versions(const std::vector<NeedPtr>& needs);

// In a stack's output folder, the one of a needed recipe.
inline fs::path needs_folder(const fs::path& out, const std::string& recipe) { return out / "needs" / recipe; }

// A file of a needed recipe, once it is built.
struct NeededPackage {
    const Need* need = nullptr;
    Artifact artifact;
    fs::path path;

    [[nodiscard]] const std::string& prefix() const {
        return need->prefix.empty() ? artifact.group.prefix : need->prefix;
    }
};

// The artifacts that a name in that recipe's plan stands for.
using FindBuilt = std::function<std::vector<Artifact>(const std::string& recipe, const std::string& planned_name)>;

// `out` is the stack's output folder.
std::vector<NeededPackage> needed_packages(const std::vector<NeedPtr>& needs, const FindBuilt& find,
                                           const fs::path& out);
// For the `files` of a step's record. The gate compares them with what the needed recipes hold now.
Variables needed_facts(const std::vector<NeededPackage>& packages);
inline constexpr std::string_view needed_fact_start = "the needed ";
// The digests among those facts in one record, by "RECIPE/FILE".
Variables needed_files(const StepRecord& record);

}  // namespace slipway
