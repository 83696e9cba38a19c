#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "support/files.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"

namespace slipway {

// What a piece of work printed, with secrets masked. The file keeps the start and the end, and never grows past
// `limit`.
class Log {
public:
    static constexpr std::size_t default_limit = std::size_t{16} << 20U;

    // Keeps only the end, in memory.
    Log() = default;
    // The file is created, or replaced, by the first write.
    explicit Log(fs::path file, std::size_t limit = default_limit);
    Log(const Log&) = delete;
    Log& operator=(const Log&) = delete;
    ~Log();

    void write(std::string_view bytes);
    void line(std::string_view text);
    // Writes a last line that has no line break yet.
    void flush();
    // For work that goes on after a failure: `tail` ends at the first mark, where the cause is.
    void mark_failure();
    // The last lines that are not blank, without terminal codes.
    [[nodiscard]] Strings tail(std::size_t count) const;

private:
    void add(std::string_view bytes);
    void store(std::string_view bytes);
    [[nodiscard]] std::size_t end_size() const { return limit_ / 16; }
    [[nodiscard]] std::size_t start_size() const { return limit_ - 2 * end_size(); }

    mutable std::mutex mutex_;
    fs::path path_;
    Descriptor file_;
    std::size_t limit_ = default_limit;
    std::size_t written_ = 0;
    std::string end_;
    std::optional<std::string> end_at_failure_;
    StreamMasker masker_;
};

}  // namespace slipway
