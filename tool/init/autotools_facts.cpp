#include "init/project_facts.hpp"

namespace slipway {
namespace {

// The arguments of each use of the macro, without their outer brackets.
std::vector<Strings> macro_calls(const std::string& text, const std::string& macro) {
    std::vector<Strings> calls;
    for (std::size_t at = text.find(macro + "("); at != std::string::npos; at = text.find(macro + "(", at + 1)) {
        const std::size_t line = text.rfind('\n', at) + 1;
        const std::string before = trim(text.substr(line, at - line));
        if (before.starts_with('#') || before.starts_with("dnl")) continue;
        Strings& arguments = calls.emplace_back(Strings{""});
        int depth = 0;
        for (const char c : std::string_view{text}.substr(at + macro.size() + 1)) {
            if (c == '(' || c == '[') ++depth;
            if ((c == ')' || c == ']') && --depth < 0) break;
            if (c == ',' && depth == 0) {
                arguments.emplace_back();
            } else if (c != '[' && c != ']') {
                arguments.back() += c;
            }
        }
        for (std::string& argument : arguments) argument = trim(argument);
        arguments.resize(std::max<std::size_t>(arguments.size(), 5));
    }
    return calls;
}

// autoconf has worked out whatever macros gave it.
std::string value_in_configure(const std::string& script, const std::string& name) {
    const std::string start = "\n" + name + "='";
    const std::size_t at = script.find(start);
    return at == std::string::npos
               ? ""
               : script.substr(at + start.size(), script.find('\'', at + start.size()) - at - start.size());
}

}  // namespace

std::optional<ProjectFacts> autotools_project_facts(const fs::path& folder) {
    const std::string script = text_if_any(folder / "configure");
    const std::string input = text_if_any(folder / "configure.ac") + text_if_any(folder / "configure.in");
    if (script.empty() && input.empty()) return std::nullopt;
    ProjectFacts facts{.name = value_in_configure(script, "PACKAGE_TARNAME"),
                       .version = value_in_configure(script, "PACKAGE_VERSION"),
                       .homepage = value_in_configure(script, "PACKAGE_URL")};
    for (const Strings& given : macro_calls(input, "AC_INIT")) {
        if (facts.name.empty() && !given[1].empty()) facts.name = given[3].empty() ? given[0] : given[3];
        if (is_version(given[1])) facts.version = given[1];
    }
    for (const Strings& given : macro_calls(input, "PKG_CHECK_MODULES")) {
        for (const std::string& word : words(given[1])) {
            if (!parse_number(word.substr(0, 1))) facts.add_need(word, given[3].empty() || contains(given[3], "ERROR"));
        }
    }
    for (const Strings& given : macro_calls(input, "AC_CHECK_LIB"))
        facts.add_need(given[0], contains(given[3], "AC_MSG_ERROR"));
    const Variables tools{{"AC_PROG_YACC", "bison"},     {"AC_PROG_LEX", "flex"},
                          {"AM_PROG_LEX", "flex"},       {"AM_GNU_GETTEXT", "autopoint gettext"},
                          {"AM_PATH_PYTHON", "python3"}, {"GTK_DOC_CHECK", "gtk-doc-tools"},
                          {"AX_", "autoconf-archive"}};
    for (const auto& [macro, packages] : tools) {
        // A release's tarball has what these would generate.
        if (!contains(input, macro) || (!script.empty() && macro != "AM_PATH_PYTHON")) continue;
        for (const std::string& package : words(packages)) facts.packages.insert(package);
    }
    if (script.empty() &&
        contains(text_if_any(folder / "Makefile.am") + text_if_any(folder / "doc/Makefile.am"), "_TEXINFOS"))
        facts.packages.insert("texinfo");
    return facts;
}

}  // namespace slipway
