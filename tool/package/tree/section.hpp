#pragma once

#include "package/tree/tree.hpp"

namespace slipway {

// One entry as it appears in a tar or cpio stream.
struct Member {
    const Entry* entry = nullptr;
    // For a hard link, this is the entry that has the bytes.
    const Entry* linked_to = nullptr;

    // Returns the content that follows the member's header, if any.
    [[nodiscard]] const Content* content() const { return linked_to == nullptr ? entry->content : nullptr; }
    bool operator==(const Member&) const = default;
};

// A consecutive part of a tar or cpio stream. Each member has a header, its content, and zeros up to the alignment.
// Headers are made on demand, because those of a large tree would exceed the memory limit.
struct Section {
    // Two sections with one key and the same members have the same bytes, and are compressed only once.
    std::string key;
    std::vector<Member> members;
    std::function<void(std::string& out, const Member& member)> append_header;
    std::size_t alignment = 1;
    std::string trailer;
    // Whether several formats can use the section, as the deb and the stgz do a tar. It does not say that they do.
    bool is_often_shared = false;
};

}  // namespace slipway
