#include <fmt/format.h>
#include <toml++/toml.h>

#include "init/project_facts.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

// Finds a line that starts with `key` and `=` or `:`, and returns the rest of it.
std::string line_value(const std::string& text, const std::string& key) {
    for (const std::string& line : words(text, "\r\n")) {
        const std::string rest = line.starts_with(key) ? trim(line.substr(key.size())) : "";
        if (rest.starts_with('=') || rest.starts_with(':')) return trim(rest.substr(1));
    }
    return {};
}

// Returns the value of Python code that is a single string literal, or an empty string for any other code.
std::string literal(const std::string& code) {
    const std::size_t end =
        code.empty() || !contains("'\"", code.substr(0, 1)) ? std::string::npos : code.find(code[0], 1);
    if (end == std::string::npos) return {};
    const std::string rest = trim(code.substr(end + 1));
    return rest.empty() || rest.starts_with('#') ? code.substr(1, end - 1) : "";
}

// Returns the keyword arguments of the last `setup(`, one on each line, leaving out anything in nested brackets.
std::string setup_arguments(const std::string& script) {
    std::string lines;
    int depth = 0;
    char quote = 0;
    for (const char c : script.substr(std::min(script.rfind("setup("), script.size()))) {
        if (quote == 0 && contains(")]}", {&c, 1}) && --depth == 0) break;
        if (depth == 1 && (quote != 0 || c != ' ')) lines += quote == 0 && c == ',' ? '\n' : c;
        if (quote == 0 && contains("([{", {&c, 1})) ++depth;
        if (c == quote || (quote == 0 && (c == '"' || c == '\''))) quote = c == quote ? '\0' : c;
    }
    return lines;
}

// Resolves setuptools' "attr: package.module.NAME" and "file: PATH". Any other value is returned unchanged.
std::string resolve_directive(const fs::path& folder, const std::string& value) {
    if (value.starts_with("file:")) return trim(text_if_any(folder / trim(value.substr(5))));
    if (!value.starts_with("attr:")) return value;
    const fs::path place = replace_all(trim(value.substr(5)), ".", "/");
    std::string code;
    for (const fs::path& parent : {folder / "src", folder}) {
        const fs::path module = parent / place.parent_path();
        code += text_if_any(module.string() + ".py") + "\n" + text_if_any(module / "__init__.py") + "\n";
    }
    return literal(line_value(code, place.filename()));
}

toml::table read_pyproject(const fs::path& file) {
    try {
        return toml::parse(decode_text(file, text_if_any(file)), file.native());
    } catch (const toml::parse_error& error) {
        throw UsageError{fmt::format("{}:{}: {}", file.string(), error.source().begin.line, error.description()),
                         "correct it, or pass --kind cmake"};
    }
}

std::string pyproject_value(const toml::table& pyproject, const std::string& key) {
    const auto dynamic = pyproject["tool"]["setuptools"]["dynamic"][key];
    if (const auto attribute = dynamic["attr"].value<std::string>()) return "attr:" + *attribute;
    if (const auto file = dynamic["file"].value<std::string>()) return "file:" + *file;
    return pyproject["project"][key].value_or(pyproject["tool"]["poetry"][key].value_or(std::string{}));
}

// A project may hold folders of other users, such as lost+found. One that cannot be entered is not its package.
bool is_python_package(const fs::path& folder) {
    std::error_code error;
    const bool found = fs::exists(folder / "__init__.py", error);
    if (!error || error == std::errc::permission_denied) return found;
    throw Error{fmt::format("cannot read {}: {}", folder.string(), error.message())};
}

// Finds the Python package that has the project's name, or else the only package. Returns an empty path if there is
// neither.
fs::path find_module(const fs::path& folder, const std::string& name) {
    const std::string usual = lower(replace_all(name, "-", "_"));
    std::vector<fs::path> packages;
    for (const fs::path& parent : {folder / "src", folder / "lib", folder}) {
        for (const fs::path& file : {parent / usual / "__init__.py", parent / (usual + ".py")}) {
            if (fs::exists(file)) return file;
        }
        if (!fs::is_directory(parent)) continue;
        for (const auto& entry : fs::directory_iterator{parent}) {
            if (is_python_package(entry.path()) && !entry.path().filename().string().starts_with("test"))
                packages.push_back(entry.path() / "__init__.py");
        }
    }
    return packages.size() == 1 ? packages.front() : "";
}

}  // namespace

std::optional<ProjectFacts> python_project_facts(const fs::path& folder, bool is_python_requested) {
    const toml::table pyproject = read_pyproject(folder / "pyproject.toml");
    const std::string setup = text_if_any(folder / "setup.py");
    const bool has_cmake = fs::exists(folder / "CMakeLists.txt");
    // A pyproject.toml may only hold the settings of a formatter, or what the documentation needs.
    if (setup.empty() && !pyproject.contains("build-system") &&
        ((has_cmake && !is_python_requested) || !pyproject.contains("project")))
        return std::nullopt;

    const std::string settings = text_if_any(folder / "setup.cfg");
    const std::string metadata = text_if_any(folder / "PKG-INFO");
    const std::string arguments = setup_arguments(setup);
    const auto stated = [&](const std::string& key, const std::string& header) {
        const std::string argument = line_value(arguments, key);
        for (const std::string& value :
             {resolve_directive(folder, pyproject_value(pyproject, key)), line_value(metadata, header),
              resolve_directive(folder, line_value(settings, key)), literal(argument),
              argument.empty() ? "" : literal(line_value(setup, argument))}) {
            if (!value.empty()) return value;
        }
        return std::string{};
    };
    ProjectFacts facts = cmake_project_facts(folder).value_or(ProjectFacts{});
    facts.needs_configuring = false;
    if (has_cmake) facts.packages.insert("cmake");
    facts.name = stated("name", "Name");
    for (const std::string& bound : words(
             stated("requires-python", "Requires-Python") + "," + stated("python_requires", "Requires-Python"), ",")) {
        if (trim(bound).starts_with(">=")) facts.least_python = trim(trim(bound).substr(2));
    }
    const fs::path module = find_module(folder, facts.name);
    facts.module = module.filename() == "__init__.py" ? module.parent_path().filename() : module.stem();
    for (const std::string& version :
         {stated("version", "Version"), literal(line_value(text_if_any(module), "__version__")), facts.version}) {
        facts.version = version;
        if (!version.empty()) break;
    }
    const std::string backend = pyproject["build-system"]["build-backend"].value_or(std::string{});
    facts.has_native_code = contains(setup, "ext_modules") || contains(setup, "cffi_modules") ||
                            contains(setup, "skbuild") || contains(backend, "scikit_build") ||
                            contains(backend, "meson") || contains(backend, "maturin") ||
                            pyproject["tool"]["setuptools"]["ext-modules"];
    return facts;
}

}  // namespace slipway
