#pragma once

#include "package/compress/sink.hpp"
#include "package/tree/parts.hpp"

namespace slipway {

// One output to write, and what all outputs share. It outlives the writer that it is given to.
struct PackageJob {
    const PackageSpec& package;
    const PackageOutput& output;
    const WriteOptions& options;
    const std::vector<Part>& parts;
    Tree& tree;
    ChunkStore& chunk_store;
    Strings& warnings;

    // Without the first slash, like the paths of entries.
    [[nodiscard]] std::string prefix() const { return package.prefix.substr(1); }

    // For a deb or rpm: the output's component, less what it excludes.
    [[nodiscard]] Part part() const;
    // For the formats that install anywhere: what is below the prefix. Refuses to drop other files unasked.
    [[nodiscard]] Listing prefix_entries() const;
    // Adds a generated entry, unless the tree has something in its way.
    void add_document(Listing& entries, const Entry* document) const;
    [[nodiscard]] bool is_config_file(const Entry& entry) const;

    // For a system package, these return a component's name and the full version as the output's format spells them.
    [[nodiscard]] std::string name_of(const std::string& component) const {
        return package_name(package, output.format, component);
    }
    [[nodiscard]] std::string full_version() const { return package_version(package, output.format); }
    [[nodiscard]] std::string summary(const Component& component = {}) const;
    [[nodiscard]] std::string description() const;

    [[noreturn]] void refuse(const Entry& entry, std::string_view reason, const std::string& hint) const;
    void warn(std::string_view text) const;
};

// A writer works in two steps. `prepare_*` refuses what its format cannot hold and tells the store what it needs.
// What it returns is called once the store is filled, at the same time as the other writers'.
using FinishPackage = std::function<void(Sink&)>;

FinishPackage prepare_deb(const PackageJob& job);
FinishPackage prepare_rpm(const PackageJob& job);
FinishPackage prepare_stgz(const PackageJob& job);
FinishPackage prepare_wheel(const PackageJob& job);
FinishPackage prepare_archive(const PackageJob& job);

// A time in UTC and in English, by strftime(3).
std::string utc_text(std::int64_t epoch, const char* format);

}  // namespace slipway
