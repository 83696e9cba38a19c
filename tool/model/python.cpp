#include "model/python.hpp"

#include <fmt/format.h>

#include "model/version.hpp"

namespace slipway {
namespace {

// Far enough ahead to tell a tag for one Python from a tag for all later ones.
constexpr std::uint64_t last_python_minor = 40;

bool takes_tag(const std::string& python, const std::string& tag, const std::string& abi) {
    if (tag == "py3") return abi == "none";
    if (tag.size() <= 3 || !parse_number(tag.substr(3))) return false;
    const std::weak_ordering order = compare_dotted(python.substr(0, python.find('t')), "3." + tag.substr(3));
    if (tag.starts_with("py3")) return abi == "none" && std::is_gteq(order);
    if (!tag.starts_with("cp3")) return false;
    if (abi == "abi3" || abi == "abi3t") return std::is_gteq(order) && is_free_threaded(python) == (abi == "abi3t");
    return std::is_eq(order) && (abi == "none" || abi == abi_tag_of(python));
}

bool meets_clause(const std::string& version, const std::string& clause) {
    const std::size_t end = std::min(clause.find_first_not_of("<>=!~"), clause.size());
    const std::string sign = clause.substr(0, end);
    const std::string bound = clause.substr(end);
    const auto starts_with = [&](const std::string& start) { return (version + ".").starts_with(start); };
    const std::weak_ordering order = compare_dotted(version, bound);
    const bool is_equal = bound.ends_with('*') ? starts_with(bound.substr(0, bound.size() - 1)) : std::is_eq(order);
    if (sign == "~=") return std::is_gteq(order) && starts_with(bound.substr(0, bound.rfind('.') + 1));
    if (sign == "!=") return !is_equal;
    return (is_equal && contains(sign, "=")) || (contains(sign, "<") && std::is_lt(order)) ||
           (contains(sign, ">") && std::is_gt(order));
}

}  // namespace

bool is_python_allowed(const std::string& python, const std::string& requires_python) {
    constexpr int last_patch_level = 40;
    const Strings clauses = words(replace_all(requires_python, " ", ""), ",");
    for (int level = last_patch_level; level >= 0; --level) {
        const std::string version = fmt::format("{}.{}", words(python, "t").front(), level);
        if (std::ranges::all_of(clauses, [&](const std::string& clause) { return meets_clause(version, clause); }))
            return true;
    }
    return false;
}

std::string python_tag_of(const std::string& python) { return "cp" + join(words(python, ".t"), ""); }

std::string abi_tag_of(const std::string& python) {
    if (is_free_threaded(python)) return python_tag_of(python) + "t";
    const bool has_malloc_flag = python.size() == 3 && python < "3.8";
    return python_tag_of(python) + (has_malloc_flag ? "m" : "");
}

bool takes_tags(const std::string& python, const std::string& python_tag, const std::string& abi_tag) {
    for (const std::string& tag : split(python_tag, '.')) {
        for (const std::string& abi : split(abi_tag, '.')) {
            if (takes_tag(python, tag, abi)) return true;
        }
    }
    return false;
}

std::set<std::string> pythons_of_tags(const std::string& python_tag, const std::string& abi_tag) {
    std::set<std::string> pythons;
    if (contains(python_tag, "py2")) pythons.emplace("2");
    for (std::uint64_t minor = 0; minor <= last_python_minor; ++minor) {
        for (const char* ending : {"", "t"}) {
            const std::string python = fmt::format("3.{}{}", minor, ending);
            if (takes_tags(python, python_tag, abi_tag)) pythons.insert(python);
        }
    }
    return pythons;
}

}  // namespace slipway
