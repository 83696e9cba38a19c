#include <toml++/toml.h>

#include "recipe/encoding.hpp"
#include "recipe/project_facts.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

std::string text_if_any(const fs::path& file) { return fs::is_regular_file(file) ? read_file(file) : ""; }

// What follows `key` and `sign`, in quotes or, with `bare`, to the end of its line.
std::string assigned(const std::string& text, const std::string& key, char sign, bool bare) {
    for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
        if (at > 0 && !contains(bare ? "\n" : "\n\t (,", text.substr(at - 1, 1))) continue;
        const std::string rest = trim(text.substr(at + key.size(), text.find('\n', at) - at - key.size()));
        const std::string value = rest.starts_with(sign) ? trim(rest.substr(1)) : "";
        if (value.empty()) continue;
        if (bare) return contains(value, "attr:") || contains(value, "file:") ? "" : value;
        if (value[0] == '"' || value[0] == '\'') return value.substr(1, value.find(value[0], 1) - 1);
    }
    return {};
}

toml::table read_pyproject(const fs::path& file) {
    try {
        return toml::parse(decode_text(file, text_if_any(file)), file.native());
    } catch (const toml::parse_error& error) {
        throw UsageError{fmt::format("{}:{}: {}", file.string(), error.source().begin.line, error.description()),
                         "correct it, since no wheel can be built from it"};
    }
}

// The package of the project's name, else the only one. Empty if it cannot be told.
fs::path find_module(const fs::path& folder, const std::string& name) {
    const std::string usual = lower(replace_all(name, "-", "_"));
    std::vector<fs::path> packages;
    std::error_code none;
    for (const fs::path& parent : {folder / "src", folder / "lib", folder}) {
        for (const fs::path& file : {parent / usual / "__init__.py", parent / (usual + ".py")}) {
            if (fs::exists(file)) return file;
        }
        for (const auto& entry : fs::directory_iterator{parent, none}) {
            if (fs::exists(entry.path() / "__init__.py", none) && !entry.path().filename().string().starts_with("test"))
                packages.push_back(entry.path() / "__init__.py");
        }
    }
    return packages.size() == 1 ? packages.front() : "";
}

}  // namespace

std::optional<ProjectFacts> python_project_facts(const fs::path& folder) {
    const toml::table pyproject = read_pyproject(folder / "pyproject.toml");
    const std::string setup = text_if_any(folder / "setup.py");
    // A pyproject.toml may only hold the settings of a formatter.
    if (setup.empty() && !pyproject.contains("project") && !pyproject.contains("build-system")) return std::nullopt;

    const std::string settings = text_if_any(folder / "setup.cfg");
    const std::string metadata = text_if_any(folder / "PKG-INFO");
    const auto stated = [&](const std::string& key, const std::string& header) {
        for (const std::string& value :
             {pyproject["project"][key].value_or(std::string{}),
              pyproject["tool"]["poetry"][key].value_or(std::string{}), assigned(metadata, header, ':', true),
              assigned(settings, key, '=', true),
              assigned(setup.substr(std::min(setup.rfind("setup("), setup.size())), key, '=', false)}) {
            if (!value.empty()) return value;
        }
        return std::string{};
    };
    const bool has_cmake = fs::exists(folder / "CMakeLists.txt");
    ProjectFacts facts = has_cmake ? cmake_project_facts(folder) : ProjectFacts{};
    if (has_cmake) facts.packages.insert("cmake");
    facts.is_python = true;
    facts.name = stated("name", "Name");
    facts.summary = stated("description", "Summary");
    const fs::path module = find_module(folder, facts.name);
    facts.module = module.filename() == "__init__.py" ? module.parent_path().filename() : module.stem();
    for (const std::string& version :
         {stated("version", "Version"), assigned(text_if_any(module), "__version__", '=', false),
          assigned(setup, "VERSION", '=', false), facts.version}) {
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
