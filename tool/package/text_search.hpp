#pragma once

#include <functional>

#include "support/text.hpp"

namespace slipway {

// What to look for in the content of a package's files.
struct TextSearch {
    Strings marks;
    // Whether the mark at that place in a line, or in a string of a binary file, is of interest.
    std::function<bool(std::string_view line, std::size_t at, bool is_binary)> counts;
};

// Searches one file, and keeps the first few lines that count.
class TextSearcher {
public:
    explicit TextSearcher(const TextSearch& search) : search_{search} {}

    // The file's next block.
    void add(std::string_view block);
    // A piece of a binary file that no string reaches beyond.
    void add_binary(std::string_view data);
    Strings finish();

private:
    void search_lines(std::string_view text);

    const TextSearch& search_;
    // A line that has not ended yet.
    std::string rest_;
    bool is_binary_ = false;
    Strings found_;
};

}  // namespace slipway
