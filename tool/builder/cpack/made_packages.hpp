#pragma once

#include "model/specs/build_spec.hpp"
#include "package/inspect.hpp"
#include "package/write.hpp"

// Finds and checks the files that a run of CPack has left in a folder.
namespace slipway {

struct MadePackage {
    fs::path file;
    // In the release.
    std::string name;
    // Empty if the project chose the packages.
    std::string component;
    Inspection content;
};

// For `packager: cpack`: the plan's files of that format. Throws if one is missing, or is another package.
std::vector<MadePackage> planned_packages(const CPackRun& run, Format format, const fs::path& folder);
// For `packager: project`: all files of that format, the main package first.
std::vector<MadePackage> projects_packages(const CPackRun& run, Format format, const fs::path& folder,
                                           Strings& warnings);

// dpkg-shlibdeps passes over a library whose deb has no shlibs file, and rpm requires a soname even if no package
// provides it; AMD's packages are like that. Declares the packages that own such libraries, and returns true if there
// are any.
bool add_missed_dependencies(CPackRun& run, const std::vector<MadePackage>& made, const WriteOptions& databases);

// CPack gives every file to root, unless the project says otherwise for its rpm.
void check_owners(const MadePackage& package, const std::vector<StagedOwner>& staged, Strings& warnings);

}  // namespace slipway
