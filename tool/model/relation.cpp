#include "model/relation.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace slipway {
namespace {

std::optional<Relation> parse_one_relation(std::string text) {
    Relation relation{.name = text};
    if (const std::size_t start = text.find_first_of("<=>"); start != std::string::npos) {
        relation.name = trim(text.substr(0, start));
        if (relation.name.ends_with('(') && text.ends_with(')')) {
            relation.name = trim(relation.name.substr(0, relation.name.size() - 1));
            text.pop_back();
        }
        const std::size_t end = std::min(text.find_first_not_of("<=>", start), text.size());
        relation.comparison = text.substr(start, end - start);
        if (has(Strings{"<<", "==", ">>"}, relation.comparison)) relation.comparison.pop_back();
        relation.version = trim(text.substr(end));
        if (!has(Strings{"<", "<=", "=", ">=", ">"}, relation.comparison) || relation.version.empty()) return {};
    }
    const bool is_valid = !relation.name.empty() && made_of(relation.name.substr(0, 1), "/_") &&
                          made_of(relation.name, "._+-:/()") && made_of(relation.version, "._+-:~^");
    return is_valid ? std::optional{relation} : std::nullopt;
}

}  // namespace

Alternatives parse_relation(std::string_view text) {
    Alternatives alternatives;
    for (const std::string& part : split(text, '|')) {
        const auto relation = parse_one_relation(trim(part));
        if (!relation) {
            throw UsageError{fmt::format("'{}' does not name a package", printable(text)),
                             "write one to an item: 'name', 'name >= 1.0' or 'one | other'"};
        }
        alternatives.push_back(*relation);
    }
    return alternatives;
}

std::string deb_spelling(std::string_view text) {
    Strings choices;
    for (const auto& [name, comparison, version] : parse_relation(text)) {
        // To dpkg a single `<` means "at most".
        const std::string sign = comparison == "<" || comparison == ">" ? comparison + comparison : comparison;
        choices.push_back(sign.empty() ? name : fmt::format("{} ({} {})", name, sign, version));
    }
    return join(choices, " | ");
}

std::string rpm_spelling(std::string_view text) {
    Strings choices;
    for (const auto& [name, comparison, version] : parse_relation(text)) {
        choices.push_back(trim(join({name, comparison, version}, " ")));
    }
    return choices.size() == 1 ? choices.front() : "(" + join(choices, " or ") + ")";
}

}  // namespace slipway
