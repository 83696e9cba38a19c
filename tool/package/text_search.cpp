#include "package/text_search.hpp"

#include <cstring>
#include <utility>

namespace slipway {
namespace {

constexpr std::string_view line_ends{"\n\0", 2};
// On each side of a mark.
constexpr std::size_t longest_context = 400;
constexpr std::size_t most_lines_kept = 50;

// Much faster than `find`, which stops at every slash.
std::size_t find_mark(std::string_view text, const std::string& mark, std::size_t from) {
    const void* found = ::memmem(text.data() + from, text.size() - from, mark.data(), mark.size());
    return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

}  // namespace

void TextSearcher::add(std::string_view block) {
    if (search_.marks.empty()) return;
    is_binary_ = is_binary_ || block.find('\0') != std::string_view::npos;
    rest_ += block;
    const std::size_t window = rest_.size() - std::min(rest_.size(), 2 * longest_context);
    const std::size_t end = std::string_view{rest_}.substr(window).find_last_of(line_ends);
    // A very long line is searched in pieces that overlap.
    search_lines(end == std::string_view::npos && window > 0 ? rest_
                                                             : std::string_view{rest_}.substr(0, window + end + 1));
    rest_.erase(0, window + end + 1);
}

void TextSearcher::add_binary(std::string_view data) {
    is_binary_ = true;
    search_lines(data);
}

Strings TextSearcher::finish() {
    search_lines(std::exchange(rest_, {}));
    return std::move(found_);
}

void TextSearcher::search_lines(std::string_view text) {
    for (const std::string& mark : search_.marks) {
        for (std::size_t at = find_mark(text, mark, 0); at != std::string_view::npos && found_.size() < most_lines_kept;
             at = find_mark(text, mark, at + 1)) {
            std::size_t start = at - std::min(at, longest_context);
            start += text.substr(start, at - start).find_last_of(line_ends) + 1;
            const std::size_t length =
                std::min(text.substr(at, longest_context).find_first_of(line_ends), longest_context);
            const std::string_view line = text.substr(start, at - start + length);
            if (search_.counts(line, at - start, is_binary_) && !has(found_, line)) found_.emplace_back(line);
        }
    }
}

}  // namespace slipway
