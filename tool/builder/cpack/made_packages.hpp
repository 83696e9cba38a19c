#pragma once

#include "model/specs/build_spec.hpp"
#include "package/inspect.hpp"
#include "package/write.hpp"

// Finds and checks the files that a run of CPack, or a build, has left.
namespace slipway {

struct MadePackage {
    fs::path file;
    // In the release.
    std::string name;
    // Empty if the project chose the packages.
    std::string component;
    Inspection content;
};

bool is_named_as(const std::string& name, Format format);
// Sorted.
std::vector<fs::path> files_of_format(const fs::path& folder, Format format);
std::string default_cpack_prefix(Format format);
Artifact copy_as_artifact(const MadePackage& package, Format format, const std::string& prefix, const fs::path& out);

// For `packager: cpack`: the plan's files of that format. Throws if one is missing, or is another package.
std::vector<MadePackage> planned_packages(const CPackRun& run, Format format, const fs::path& folder);
// For `packager: project`: all those files, the main package first.
std::vector<MadePackage> projects_packages(const CPackRun& run, Format format, const std::vector<fs::path>& files,
                                           Strings& warnings);

// dpkg-shlibdeps passes over a library whose deb has no shlibs file, and rpm requires a soname even if no package
// provides it; AMD's packages are like that. Declares the packages that own such libraries, and returns true if there
// are any.
bool add_missed_dependencies(CPackRun& run, const std::vector<MadePackage>& made, const WriteOptions& databases);

// CPack gives every file to root, unless the project says otherwise for its rpm.
void check_owners(const MadePackage& package, const std::vector<StagedOwner>& staged, Strings& warnings);

}  // namespace slipway
