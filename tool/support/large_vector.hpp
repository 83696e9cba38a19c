#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace slipway {

// For tens of megabytes, whose page faults would cost more than filling them. Room that is never touched is free.
template <class Item>
void reserve_in_huge_pages(std::vector<Item>& items, std::size_t count) {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    items.reserve(count);
    auto* start = reinterpret_cast<char*>(items.data());
    const std::size_t skipped = huge_page - reinterpret_cast<std::uintptr_t>(start) % huge_page;
    const std::size_t size = count * sizeof(Item);
    if (size > skipped + huge_page) ::madvise(start + skipped, size - skipped, MADV_HUGEPAGE);
}

}  // namespace slipway
