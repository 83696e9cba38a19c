#pragma once

#include "package/job.hpp"
#include "package/rpm/rpm_header.hpp"

namespace slipway {

// The files of one rpm, which its header lists and its payload holds.
class RpmFiles {
public:
    // Leaves out the folders that belong to the system.
    RpmFiles(const PackageJob& job, Listing entries);

    // Returns whether any file is too large for cpio's 32-bit sizes.
    [[nodiscard]] bool has_large_files() const { return has_large_files_; }
    [[nodiscard]] bool has_capabilities() const;
    // Returns an upper bound on the payload's size under any compression.
    [[nodiscard]] std::uint64_t payload_bound() const;
    // The section refers to this object, which must outlive it.
    [[nodiscard]] Section cpio_section() const;
    // Adds the list of files to the header, which then refers to this object. Call it after the chunk store is filled.
    void describe_in(RpmHeader& header) const;

private:
    // The hard links to one content in this package. `first` and `last` are indexes into `sorted_`.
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
    // These are sorted bytewise by the whole path, because rpm does a binary search of the header's list.
    Listing sorted_;
    std::vector<Links> links_;
    std::uint64_t total_size_ = 0;
    bool has_large_files_ = false;
};

}  // namespace slipway
