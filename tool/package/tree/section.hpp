#pragma once

#include "package/tree/tree.hpp"

namespace slipway {

struct Member {
    const Entry* entry = nullptr;
    // For a hard link, the member that carries the bytes.
    const Entry* linked_to = nullptr;

    // What follows its header.
    [[nodiscard]] const Content* content() const { return linked_to == nullptr ? entry->content : nullptr; }
    bool operator==(const Member&) const = default;
};

// A stretch of a tar or cpio stream: for each member a header, its content and zeros up to the alignment.
// Headers are made on demand, since those of a large tree would not fit the memory limit.
struct Section {
    // Two sections with one key and the same members have the same bytes, and are compressed only once.
    std::string key;
    std::vector<Member> members;
    std::function<void(std::string& out, const Member& member)> append_header;
    std::size_t alignment = 1;
    std::string trailer;
};

}  // namespace slipway
