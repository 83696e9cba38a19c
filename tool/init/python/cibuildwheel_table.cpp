#include "init/python/cibuildwheel_table.hpp"

namespace slipway {
namespace {

bool matches_with_braces(const std::string& pattern, const std::string& identifier) {
    const std::size_t close = pattern.find('}');
    const std::size_t open = close == std::string::npos ? close : pattern.rfind('{', close);
    if (open == std::string::npos) return glob_match(pattern, identifier);
    const std::string inner = pattern.substr(open + 1, close - open - 1);
    Strings choices = split(inner, ',');
    if (const Strings range = words(inner, "."); contains(inner, "..") && range.size() == 2) {
        constexpr std::uint64_t highest = 400;
        choices.clear();
        for (std::uint64_t n = parse_number(range[0]).value_or(1);
             n <= std::min(parse_number(range[1]).value_or(0), highest); ++n)
            choices.push_back(std::to_string(n));
    }
    return std::ranges::any_of(choices, [&](const std::string& choice) {
        return matches_with_braces(pattern.substr(0, open) + choice + pattern.substr(close + 1), identifier);
    });
}

// toml++ sorts the keys, and one variable may use an earlier one.
void add_entries(const toml::table& table, std::vector<std::pair<std::string, std::string>>& pairs) {
    std::map<toml::source_position, std::pair<std::string, const toml::node*>> in_order;
    for (const auto& [name, value] : table) in_order[value.source().begin] = {std::string{name.str()}, &value};
    for (const auto& [place, entry] : in_order) {
        const auto& [name, value] = entry;
        if (value->is_boolean()) pairs.emplace_back(name, value->value_or(false) ? "True" : "False");
        if (value->is_integer()) pairs.emplace_back(name, std::to_string(value->value_or(std::int64_t{0})));
        for (const std::string& text : toml_strings(toml::node_view{*value})) pairs.emplace_back(name, text);
    }
}

}  // namespace

bool is_selected(const Strings& patterns, const std::string& identifier) {
    return std::ranges::any_of(words(join(patterns, " ")),
                               [&](const std::string& pattern) { return matches_with_braces(pattern, identifier); });
}

Strings shell_words(const std::string& text) {
    Strings found;
    bool is_in_word = false;
    char quote = 0;
    int depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (quote == 0 && depth == 0 && contains(" \t\n", {&c, 1})) {
            is_in_word = false;
            continue;
        }
        if (!std::exchange(is_in_word, true)) found.emplace_back();
        if (quote != '\'' && c == '(' && (depth > 0 || (at > 0 && text[at - 1] == '$'))) ++depth;
        if (depth > 0) {
            found.back() += c;
            if (c == ')') --depth;
        } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
            quote = c == quote ? '\0' : c;
        } else if (c == '\\' && quote != '\'' && at + 1 < text.size()) {
            found.back() += text[++at] == '$' ? "\\$" : std::string{text[at]};
        } else {
            found.back() += c == '$' && quote == '\'' ? "\\$" : std::string{c};
        }
    }
    return found;
}

CibuildwheelOptions::CibuildwheelOptions(const toml::table& table, const std::string& identifier) {
    take(table);
    if (const toml::table* platform = table["linux"].as_table()) take(*platform);
    const toml::array* overrides = table["overrides"].as_array();
    for (std::size_t i = 0; overrides != nullptr && i < overrides->size(); ++i) {
        const toml::table* each = (*overrides)[i].as_table();
        if (each != nullptr && is_selected(toml_strings((*each)["select"]), identifier)) take(*each);
    }
}

void CibuildwheelOptions::take(const toml::table& table) {
    static const Strings not_options = words("linux macos windows ios android pyodide overrides select inherit");
    for (const auto& [key, value] : table) {
        if (has(not_options, key.str())) continue;
        std::vector<const toml::node*>& values = values_[std::string{key.str()}];
        const std::string rule = table["inherit"][key.str()].value_or(std::string{"none"});
        if (rule == "none") values.clear();
        values.insert(rule == "prepend" ? values.begin() : values.end(), &value);
    }
}

Strings CibuildwheelOptions::items(const std::string& key) const {
    Strings texts;
    if (!values_.contains(key)) return texts;
    for (const toml::node* value : values_.at(key)) append(texts, toml_strings(toml::node_view{*value}));
    std::erase(texts, "");
    return texts;
}

Strings CibuildwheelOptions::list(const std::string& key) const {
    Strings texts;
    if (!values_.contains(key)) return texts;
    for (const toml::node* value : values_.at(key))
        append(texts, value->is_string() ? shell_words(value->value_or(std::string{}))
                                         : toml_strings(toml::node_view{*value}));
    return texts;
}

std::vector<std::pair<std::string, std::string>> CibuildwheelOptions::pairs(const std::string& key) const {
    std::vector<std::pair<std::string, std::string>> pairs;
    if (!values_.contains(key)) return pairs;
    for (const toml::node* value : values_.at(key)) {
        if (const toml::table* table = value->as_table()) add_entries(*table, pairs);
        for (const std::string& word : shell_words(value->value_or(std::string{}))) {
            const std::size_t equals = std::min(word.find('='), word.size());
            pairs.emplace_back(word.substr(0, equals), word.substr(std::min(equals + 1, word.size())));
        }
    }
    return pairs;
}

}  // namespace slipway
