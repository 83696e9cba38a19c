#pragma once

#include "model/specs/package_spec.hpp"
#include "package/tree/tree.hpp"

// Python trusts a .pyc file that records the time and the size of its source.
namespace slipway {

// The times of a package's files.
struct FileTimes {
    std::int64_t epoch = 0;
    std::int64_t of_python_sources = 0;

    [[nodiscard]] std::int64_t of(const Entry& entry) const {
        return entry.type == EntryType::file && entry.path.ends_with(".py") ? of_python_sources : epoch;
    }
};

// Two releases may have one epoch. Python sources get a time that also depends on the version, up to 12 days earlier,
// so that after an upgrade the old release's bytecode is not run in their place.
FileTimes file_times(const PackageSpec& package, std::int64_t epoch);

// Makes the bytecode that the tree ships record that time.
void update_bytecode(Tree& tree, const FileTimes& times, Strings& warnings);

}  // namespace slipway
