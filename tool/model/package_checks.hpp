#pragma once

#include "model/specs/package_spec.hpp"

namespace slipway {

// What can be refused without seeing the tree. Each throws UsageError, with a hint.
void check_package_name(std::string_view name);
void check_label(std::string_view label);
void check_revision(const std::string& revision, Format format);
void check_epoch(const std::string& epoch);
void check_file_rule(const FileRule& rule);
void check_prefix(std::string_view prefix);
void check_relations(const Relations& relations, Format format);
void check_wheel(const WheelSpec& wheel);
void check_archive_name(std::string_view file);
// All of the above, as far as these outputs need them, and that no two outputs have one name.
void check_packages(const PackageSpec& package, const std::vector<PackageOutput>& outputs);

}  // namespace slipway
