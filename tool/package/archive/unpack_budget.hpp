#pragma once

#include <cstdint>
#include <string>

namespace slipway {

// Limits how much one archive may unpack to, so that a small file cannot fill the disk or take days. Both methods throw
// when the limit is exceeded.
class UnpackBudget {
public:
    UnpackBudget();
    // `size` is what the entry's header says, so that most archives are refused before a byte is written.
    void begin_entry(std::uint64_t size);
    void take(std::uint64_t bytes);

private:
    void require_room(std::uint64_t bytes) const;

    std::uint64_t limit_;
    std::uint64_t bytes_ = 0;
    std::uint64_t entries_ = 0;
};

}  // namespace slipway
