#include <span>

#include "init/project_facts.hpp"
#include "support/embedded.hpp"
#include "yaml/node.hpp"

namespace slipway {
namespace {

struct CMakeCall {
    // The command's name in lower case.
    std::string name;
    Strings arguments;

    [[nodiscard]] std::string after(std::string_view keyword) const {
        const auto found = std::ranges::find(arguments, keyword);
        return found == arguments.end() || found + 1 == arguments.end() ? "" : found[1];
    }
};

// Returns the position of a comment's last character, which ends either the line or a bracket such as "]=]".
std::size_t comment_end(const std::string& text, std::size_t start) {
    const std::size_t open = text.find_first_not_of('=', start + 2);
    const bool is_bracket = open != std::string::npos && text[start + 1] == '[' && text[open] == '[';
    const std::string end = is_bracket ? "]" + std::string(open - start - 2, '=') + "]" : "\n";
    return std::min(text.find(end, start), text.size()) + end.size() - 1;
}

// Returns the commands in the order written, ignoring any conditions around them.
std::vector<CMakeCall> cmake_calls(const std::string& text) {
    std::vector<CMakeCall> calls;
    std::string word;
    int depth = 0;
    const auto end_word = [&] {
        if (depth > 0 && !word.empty()) calls.back().arguments.push_back(std::exchange(word, ""));
    };
    for (std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '#') {
            at = comment_end(text, at);
            end_word();
        } else if (c == '"') {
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

// Returns the commands, except those in blocks for other operating systems or for options that are off.
std::vector<CMakeCall> active_calls(const fs::path& folder, Strings& off) {
    std::vector<CMakeCall> calls;
    std::vector<bool> skipped;
    for (const CMakeCall& call : cmake_calls(read_file(folder / "CMakeLists.txt"))) {
        const Strings& given = call.arguments;
        const bool is_off =
            !given.empty() && has(off, given[0]) && (given.size() == 1 || (given[1] == "AND" && !has(given, "OR")));
        if (call.name == "option" && !given.empty() &&
            (given.size() < 3 || has(Strings{"off", "false", "no", "0"}, lower(given[2]))))
            off.push_back(given[0]);
        if (call.name == "if") skipped.push_back(is_off);
        if (!skipped.empty() && (call.name == "else" || call.name == "elseif"))
            skipped.back() = call.name == "elseif" && is_off;
        if (!skipped.empty() && call.name == "endif") skipped.pop_back();
        if (!has(skipped, true) && !given.empty()) calls.push_back(call);
    }
    return calls;
}

// Expands variables in the text. Returns an empty string if one of them is unknown.
std::string expanded(std::string text, const Variables& variables) {
    for (const auto& [name, value] : variables) {
        if (text.size() < 4096) text = replace_all(text, "${" + name + "}", value);
    }
    return contains(text, "${") || text.size() >= 4096 ? "" : text;
}

Strings dependencies_named_by(const CMakeCall& call) {
    if (call.name == "find_package") return {call.arguments.at(0)};
    if (call.arguments.size() < 2) return {};
    if (call.name == "find_library") return {call.arguments[1] == "NAMES" ? call.after("NAMES") : call.arguments[1]};
    if (call.name != "pkg_check_modules" && call.name != "pkg_search_module") return {};
    Strings names;
    for (const std::string& argument : std::span{call.arguments}.subspan(1)) {
        if (lower(argument) == argument) names.push_back(argument.substr(0, argument.find_first_of("<=>")));
    }
    return names;
}

void add_needs(const CMakeCall& call, const Node& known, ProjectFacts& facts) {
    for (const std::string& wanted : dependencies_named_by(call)) {
        const std::string name = lower(wanted).substr(lower(wanted).starts_with("lib") ? 3 : 0);
        facts.uses_hip = facts.uses_hip || name == "hip";
        if (const Node* packages = known.find(name)) {
            for (const Node& package : packages->items) facts.packages.insert(package.text);
        } else if (has(call.arguments, "REQUIRED") && !name.empty() && made_of(name, "_-+.")) {
            facts.unknown_needs.insert(wanted);
        }
    }
    const bool names_languages = call.name == "project" || call.name == "enable_language";
    facts.uses_hip = facts.uses_hip || (names_languages && has(call.arguments, "HIP"));
    if (names_languages && has(call.arguments, "Fortran")) facts.packages.insert("gfortran");
    if (call.name.starts_with("fetchcontent_declare")) facts.packages.insert({"git", "ca-certificates"});
}

}  // namespace

ProjectFacts cmake_project_facts(const fs::path& folder) {
    ProjectFacts facts;
    Variables variables;
    Strings off{"WIN32", "APPLE", "MSVC", "ANDROID", "EMSCRIPTEN"};
    for (const CMakeCall& call : active_calls(folder, off)) {
        if (has(Strings{"file", "string", "execute_process"}, call.name)) {
            // The variables that this command sets cannot be known without running it.
            for (const std::string& argument : call.arguments) variables.erase(argument);
        } else if (call.name == "set" && call.arguments.size() >= 2) {
            const std::string value = expanded(call.arguments[1], variables);
            variables.erase(call.arguments[0]);
            if (!value.empty()) variables[call.arguments[0]] = value;
        } else if (call.name == "project" && !call.arguments.empty() && facts.name.empty()) {
            facts = {.name = expanded(call.arguments[0], variables),
                     .version = expanded(call.after("VERSION"), variables),
                     .summary = expanded(call.after("DESCRIPTION"), variables),
                     .homepage = expanded(call.after("HOMEPAGE_URL"), variables)};
            variables["PROJECT_NAME"] = facts.name;
        } else if (call.name == "include" && has(call.arguments, "CPack")) {
            facts.has_cpack = true;
        }
    }
    if (variables.contains("CPACK_PACKAGE_NAME")) facts.name = variables.at("CPACK_PACKAGE_NAME");
    variables.emplace("slipway_stated", facts.version);
    for (const char* name :
         {"${CPACK_PACKAGE_VERSION}",
          "${CPACK_PACKAGE_VERSION_MAJOR}.${CPACK_PACKAGE_VERSION_MINOR}.${CPACK_PACKAGE_VERSION_PATCH}",
          "${slipway_stated}", "${PROJECT_VERSION}",
          "${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH}"}) {
        facts.version = expanded(name, variables);
        if (!facts.version.empty()) break;
    }

    Mistakes none;
    const Node known =
        parse_yaml("debian-packages.yaml", embedded_files().at("tool/init/assets/debian-packages.yaml"), none);

    std::vector<fs::path> folders{folder};
    for (std::size_t i = 0; i < folders.size() && i < 1000; ++i) {
        for (const CMakeCall& call : active_calls(folders[i], off)) {
            add_needs(call, known, facts);
            const fs::path below = folders[i] / call.arguments[0];
            if (call.name == "add_subdirectory" && fs::is_regular_file(below / "CMakeLists.txt"))
                folders.push_back(below);
        }
    }
    return facts;
}

}  // namespace slipway
