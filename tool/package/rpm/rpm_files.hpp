#pragma once

#include "package/job.hpp"
#include "package/rpm/rpm_header.hpp"

namespace slipway {

// The files of one rpm, which its header lists and its payload holds.
class RpmFiles {
public:
    // Leaves out the folders that belong to the system.
    RpmFiles(const PackageJob& job, Listing entries);

    // Whether one is too large for cpio's 32 bits.
    [[nodiscard]] bool has_large_files() const { return has_large_files_; }
    // No compression makes the payload larger than this.
    [[nodiscard]] std::uint64_t payload_bound() const;
    // The section refers to this object.
    [[nodiscard]] Section cpio_section() const;
    // After the store is filled.
    void describe_in(RpmHeader& header) const;

private:
    // The names that one content has in this package.
    struct Links {
        std::uint32_t count = 0;
        std::uint32_t first = 0;
        std::uint32_t last = 0;
    };

    [[nodiscard]] std::uint32_t index_of(const Entry& entry) const;
    [[nodiscard]] std::uint32_t inode_of(const Entry& entry, std::uint32_t index) const;
    [[nodiscard]] std::uint32_t flags_of(const Entry& entry) const;
    void append_cpio_member(std::string& out, const Member& member) const;

    const PackageJob* job_;
    Listing in_tree_order_;
    // By whole path, byte by byte, since rpm searches the header's list by halves.
    Listing sorted_;
    std::vector<Links> links_;
    std::uint64_t total_size_ = 0;
    bool has_large_files_ = false;
};

}  // namespace slipway
