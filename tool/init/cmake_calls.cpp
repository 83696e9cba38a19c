#include "init/cmake_calls.hpp"

#include <cctype>
#include <utility>

namespace slipway {
namespace {

// Returns the position of a comment's last character, which ends either the line or a bracket such as "]=]".
std::size_t comment_end(const std::string& text, std::size_t start) {
    const std::size_t open = text.find_first_not_of('=', start + 2);
    const bool is_bracket = open != std::string::npos && text[start + 1] == '[' && text[open] == '[';
    const std::string end = is_bracket ? "]" + std::string(open - start - 2, '=') + "]" : "\n";
    return std::min(text.find(end, start), text.size()) + end.size() - 1;
}

}  // namespace

std::vector<CMakeCall> cmake_calls(const std::string& text) {
    std::vector<CMakeCall> calls;
    std::string word;
    int depth = 0;
    const auto end_word = [&] {
        if (depth > 0 && !word.empty()) calls.back().arguments.push_back(std::exchange(word, ""));
    };
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '#') {
            at = comment_end(text, at);
            end_word();
        } else if (c == '"') {
            if (depth > 0 && word.empty() && text.compare(at, 2, "\"\"") == 0) calls.back().arguments.emplace_back();
            for (++at; at < text.size() && text[at] != '"'; ++at)
                word += text[text[at] == '\\' && at + 1 < text.size() ? ++at : at];
        } else if (c == '(') {
            end_word();
            if (depth++ == 0) calls.push_back({lower(words("_ " + std::exchange(word, "")).back())});
        } else if (c == ')' || (depth > 0 && std::isspace(static_cast<unsigned char>(c)) != 0)) {
            end_word();
            if (c == ')' && depth > 0) --depth;
        } else {
            word += c;
        }
    }
    return calls;
}

}  // namespace slipway
