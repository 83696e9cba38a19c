#pragma once

#include "builder/build_container.hpp"
#include "package/write.hpp"

// What a build notes of its image and its installed files, for the steps that package them.
namespace slipway {

void collect_facts(Script script, const BuildContainer& build_container);

// These read a finished build.
std::vector<StagedOwner> staged_owners(const ViewBase& built);
// Fills in what the options say of the system that built the tree.
WriteOptions with_package_databases(WriteOptions options, const ViewBase& built);
// The project's setting CPACK_NAME, or with NAME.text the content of the file that it names. Empty if it has none.
std::string cpack_fact(const ViewBase& built, const std::string& name);

}  // namespace slipway
