#include "init/project_facts.hpp"

namespace slipway {
namespace {

// The arguments of each call of the function, as written but without spaces and comments.
std::vector<Strings> meson_calls(const std::string& text, const std::string& function) {
    std::string code;
    bool in_text = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (!in_text && text[at] == '#') at = std::min(text.find('\n', at), text.size() - 1);
        if (text[at] == '\'') in_text = !in_text;
        if (in_text || text[at] != ' ') code += text[at];
    }
    std::vector<Strings> calls;
    for (std::size_t at = code.find(function + "("); at != std::string::npos; at = code.find(function + "(", at + 1)) {
        if (at > 0 && made_of(code.substr(at - 1, 1), "_")) continue;
        Strings& arguments = calls.emplace_back(Strings{""});
        int depth = 0;
        in_text = false;
        for (const char c : std::string_view{code}.substr(at + function.size() + 1)) {
            if (c == '\'') in_text = !in_text;
            if (!in_text && contains("([{", {&c, 1})) ++depth;
            if (!in_text && contains(")]}", {&c, 1}) && --depth < 0) break;
            if (!in_text && depth == 0 && c == ',') {
                arguments.emplace_back();
            } else if (in_text || (c != '\n' && c != '\t')) {
                arguments.back() += c;
            }
        }
    }
    return calls;
}

// Empty unless the code is one string.
std::string meson_literal(const std::string& code) {
    return code.size() > 2 && code.front() == '\'' && code.find('\'', 1) == code.size() - 1
               ? code.substr(1, code.size() - 2)
               : "";
}

std::string meson_keyword(const Strings& arguments, const std::string& name) {
    const auto found =
        std::ranges::find_if(arguments, [&](const std::string& each) { return each.starts_with(name + ":"); });
    return found == arguments.end() ? "" : found->substr(name.size() + 1);
}

void add_meson_needs(const fs::path& folder, int depth, ProjectFacts& facts) {
    constexpr int deepest = 4;
    const std::string text = text_if_any(folder / "meson.build");
    for (const char* function : {"dependency", "find_library", "find_program"}) {
        for (const Strings& arguments : meson_calls(text, function)) {
            const std::string required = meson_keyword(arguments, "required");
            // Most programs are the project's own scripts.
            const bool is_required =
                (required.empty() || required == "true") && function != std::string{"find_program"};
            if (required != "false") facts.add_need(meson_literal(arguments[0]), is_required);
        }
    }
    for (const Strings& arguments : depth < deepest ? meson_calls(text, "subdir") : std::vector<Strings>{}) {
        const std::string name = meson_literal(arguments[0]);
        if (!name.empty()) add_meson_needs(folder / name, depth + 1, facts);
    }
}

}  // namespace

std::optional<ProjectFacts> meson_project_facts(const fs::path& folder) {
    const std::vector<Strings> projects = meson_calls(text_if_any(folder / "meson.build"), "project");
    if (projects.empty()) return std::nullopt;
    const Strings& arguments = projects.front();
    const std::string version = meson_keyword(arguments, "version");
    ProjectFacts facts{.name = meson_literal(arguments[0]), .version = meson_literal(version)};
    for (const Strings& files : version.starts_with("files(") ? meson_calls(version, "files") : std::vector<Strings>{})
        facts.version = trim(text_if_any(folder / meson_literal(files[0])));
    add_meson_needs(folder, 0, facts);
    const std::string options = text_if_any(folder / "meson.options") + text_if_any(folder / "meson_options.txt");
    for (const Strings& option : meson_calls(options, "option")) {
        const std::string name = meson_literal(option[0]);
        const bool is_on =
            meson_keyword(option, "type") == "'boolean'" && !contains(meson_keyword(option, "value"), "false");
        if (is_on && name == "tests") facts.options[name] = {"false", "until 'checks' runs them"};
    }
    return facts;
}

}  // namespace slipway
