#include "package/compress/streamed_file.hpp"

#include <map>

#include "support/parallel.hpp"

namespace slipway {

PlainSum StreamedFile::write_to(Sink& sink) {
    if (const std::scoped_lock lock{mutex_}; !written_) {
        const std::scoped_lock turn{*turn_};
        const std::uint64_t start = sink.position();
        sum_ = compress_into(sink);
        written_ = sink.range_from(start);
        return sum_;
    }
    sink.copy(*written_);
    return sum_;
}

// Chunks start in order, so few finish before their turn. If a thread stalls, the others stop at the end of the round,
// which bounds the memory.
PlainSum StreamedFile::compress_into(Sink& sink) const {
    const std::size_t count = chunk_count(*content_);
    const std::size_t round_size = 16 * static_cast<std::size_t>(std::max(jobs_, 1));
    std::map<std::size_t, std::pair<std::string, PlainSum>> early;
    std::size_t next = 0;
    PlainSum total;
    std::mutex writing;
    const auto write_next = [&](std::string_view blocks, PlainSum sum) {
        sink.write(blocks);
        total.append(sum);
        ++next;
    };
    const auto compress = [&](std::size_t number) {
        const std::string_view bytes = read_chunk(*content_, number);
        const PlainSum sum{bytes.size(), crc32_of(bytes)};
        const std::string_view blocks = deflate_open(bytes, levels_.for_chunk(*content_, bytes));
        const std::scoped_lock lock{writing};
        if (number != next) {
            early.try_emplace(number, blocks, sum);
            return;
        }
        write_next(blocks, sum);
        while (const auto waiting = early.extract(next)) write_next(waiting.mapped().first, waiting.mapped().second);
    };
    for (std::size_t first = 0; first < count; first += round_size) {
        parallel_for(std::min(round_size, count - first), jobs_, [&](std::size_t index) { compress(first + index); });
    }
    return total;
}

}  // namespace slipway
