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
    // Starts the output of another command or test. A failure shows only lines of the part in which it happened.
    void begin_part();
    // For work that goes on after a failure: says that it was in the current part. Only the first call counts.
    void mark_failure();
    // About `count` lines of that part, or else of the last: its end, and a compiler's first error if that is earlier.
    [[nodiscard]] Strings failure_lines(std::size_t count) const;
    // The last lines that are not blank, without terminal codes.
    [[nodiscard]] Strings tail(std::size_t count) const;

private:
    void add(std::string_view bytes);
    void store(std::string_view bytes);
    [[nodiscard]] std::string current_part() const;
    [[nodiscard]] std::size_t end_size() const { return limit_ / 16; }
    [[nodiscard]] std::size_t start_size() const { return limit_ - 2 * end_size(); }

    mutable std::mutex mutex_;
    fs::path path_;
    Descriptor file_;
    std::size_t limit_ = default_limit;
    std::size_t written_ = 0;
    std::string end_;
    // In bytes written.
    std::size_t part_start_ = 0;
    std::optional<std::string> failed_part_;
    StreamMasker masker_;
};

// Lines of a log, set off from the message that they stand beside.
std::string quoted_lines(const Strings& lines);

}  // namespace slipway
