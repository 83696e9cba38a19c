#include <fmt/format.h>

#include "init/python/python_files.hpp"
#include "model/specs/package_spec.hpp"

namespace slipway {
namespace {

// The names of the files down to a few folders, without hidden ones and those that builds leave.
Strings files_near_top(const fs::path& folder) {
    constexpr int deepest = 3;
    Strings names;
    for (auto entry = fs::recursive_directory_iterator{folder, fs::directory_options::skip_permission_denied};
         entry != fs::recursive_directory_iterator{}; ++entry) {
        const std::string name = entry->path().filename();
        if (entry.depth() == deepest || name.starts_with('.') || has(words("build dist venv node_modules"), name))
            entry.disable_recursion_pending();
        names.push_back(entry->path().lexically_relative(folder));
    }
    std::ranges::sort(names);
    return names;
}

bool any_matches(const Strings& names, const std::string& pattern) {
    return std::ranges::any_of(names, [&](const std::string& name) { return glob_match(pattern, name); });
}

// The "cp39" on the first line that has one after `key`.
std::string floor_after(const std::string& text, const std::string& key, const std::string& start) {
    for (const std::string& line : words(text, "\n")) {
        const std::size_t at = trim(line).starts_with('#') ? std::string::npos : line.find(start, line.find(key));
        if (at == std::string::npos) continue;
        const std::string rest = line.substr(at + start.size());
        const std::string minor = rest.substr(0, rest.find_first_not_of("0123456789"));
        if (!minor.empty()) return "cp3" + minor;
    }
    return {};
}

void add_abi(const fs::path& folder, const toml::table& pyproject, ProjectFacts& facts) {
    WheelFacts& wheels = facts.wheels;
    const std::string settings = text_if_any(folder / "setup.cfg");
    const std::string text =
        replace_all(text_if_any(folder / "setup.py") + settings + text_if_any(folder / "pyproject.toml"),
                    "py-limited-api", "py_limited_api");
    const std::string api = pyproject["tool"]["scikit-build"]["wheel"]["py-api"].value_or(std::string{});
    std::string floor = api.starts_with("cp") ? split(api, '.').front() : floor_after(text, "py_limited_api", "cp3");
    if (floor.empty()) floor = floor_after(text_if_any(folder / "Cargo.toml"), "features", "abi3-py3");
    const std::string compact = join(words(lower(settings), " \t"), "");
    if (api.starts_with("py")) {
        wheels.abi = api + "-none";
    } else if (!facts.has_native_code) {
        if (contains(compact, "universal=1") || contains(compact, "universal=true")) wheels.abi = "py2.py3-none";
    } else if (!floor.empty() && !floor.ends_with('t')) {
        wheels.abi = floor + "-abi3";
    } else if (pyproject["tool"]["meson-python"]["limited-api"].value_or(false)) {
        wheels.is_abi3_from_builder = true;
    } else if (contains(text, "py_limited_api") || contains(text, "get_tag") || contains(text, "py-api") ||
               fs::exists(folder / "Cargo.toml")) {
        wheels.abi = "auto";
    }
}

// An isolated build brings its own, and Debian's would be found first.
void add_build_packages(const fs::path& folder, const std::string& system, const Strings& files, ProjectFacts& facts) {
    const bool brings_cmake = contains(system, "scikit-build-core") || contains(system, "cmake");
    const bool calls_cmake =
        has(files, "CMakeLists.txt") ||
        (any_matches(files, "*/CMakeLists.txt") && contains(lower(text_if_any(folder / "setup.py")), "cmake"));
    if (calls_cmake && !brings_cmake) facts.packages.insert("cmake");
    if (brings_cmake) facts.least_cmake.clear();
    if (contains(system, "pybind11")) facts.packages.erase("pybind11-dev");
    facts.packages.erase("python3-dev");
    std::erase_if(facts.unknown_needs, [&](const std::string& need) { return contains(system, pip_name(need)); });
    const auto must_be_generated = [&](const std::string& name) {
        return name.ends_with("configure.ac") && !has(files, name.substr(0, name.size() - 3));
    };
    if (std::ranges::any_of(files, must_be_generated)) facts.packages.insert({"autoconf", "automake", "libtool"});
    const std::string setup = join(words(text_if_any(folder / "setup.py")), "");
    for (std::size_t at = setup.find("libraries=["); at != std::string::npos; at = setup.find("libraries=[", at + 1)) {
        const std::size_t start = setup.find('[', at);
        for (const std::string& name : words(setup.substr(start, setup.find(']', start) - start), "[,'\""))
            facts.add_need(name, false);
    }
}

// The strings in the first `key=[...]` of Python code.
Strings list_after(const std::string& code, const std::string& key) {
    const std::size_t start = code.find(key);
    std::size_t at = start == std::string::npos ? start : code.find_first_not_of(" =", start + key.size());
    Strings items;
    if (at == std::string::npos || code[at] != '[') return items;
    while ((at = code.find_first_of("]#'\"", at + 1)) != std::string::npos && code[at] != ']') {
        const std::size_t end = code.find(code[at] == '#' ? '\n' : code[at], at + 1);
        if (end == std::string::npos) return {};
        if (code[at] != '#') items.push_back(code.substr(at + 1, end - at - 1));
        at = end;
    }
    return items;
}

// setuptools now ignores it, but older projects say nowhere else what their tests need.
Strings tests_require(const fs::path& folder) {
    const std::string key = "tests_require";
    Strings items = list_after(text_if_any(folder / "setup.py"), key);
    bool is_inside = false;
    for (const std::string& line : words(text_if_any(folder / "setup.cfg"), "\r\n")) {
        const bool is_first = line.starts_with(key);
        is_inside = is_first || (is_inside && contains(" \t#", line.substr(0, 1)));
        const std::string value = trim(split(is_first ? line.substr(line.find('=') + 1) : line, '#').front());
        if (is_inside && !value.empty()) add_once(items, value);
    }
    return items;
}

void add_test_requirements(const fs::path& folder, const toml::table& pyproject, TestFacts& tests) {
    const std::string extras = text_if_any(folder / "PKG-INFO");
    for (const std::string name : {"tests", "test", "testing"}) {
        if (pyproject["dependency-groups"][name]) {
            tests.groups = {name};
        } else if (pyproject["project"]["optional-dependencies"][name] ||
                   contains(extras, "Provides-Extra: " + name + "\n")) {
            tests.extras = {name};
        } else {
            for (const char* form :
                 {"requirements/{}.txt", "requirements-{}.txt", "{}-requirements.txt", "{}/requirements.txt"}) {
                const std::string file = replace_all(form, "{}", name);
                if (!fs::is_regular_file(folder / file)) continue;
                tests.requirements = {"-r " + file};
                tests.may_compile = contains(text_if_any(folder / file), "==");
            }
        }
        if (!tests.groups.empty() || !tests.extras.empty() || !tests.requirements.empty()) break;
    }
    if (tests.groups.empty() && tests.extras.empty() && tests.requirements.empty()) {
        tests.requirements = tests_require(folder);
        tests.may_compile = std::ranges::any_of(tests.requirements, is_pinned);
    }
    add_once(tests.requirements, std::string{"pytest"});
}

void add_own_tests(const fs::path& folder, const toml::table& pyproject, const Strings& files, TestFacts& tests) {
    for (const std::string name : {"tests", "test"}) {
        if (!any_matches(files, name + "/*test_*.py") && !any_matches(files, name + "/*_test.py")) continue;
        tests.run = "python -m pytest " + name;
        tests.sources = {name};
        for (const char* settings :
             {"conftest.py", "pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini", ".coveragerc"}) {
            if (fs::is_regular_file(folder / settings)) tests.sources.emplace_back(settings);
        }
        add_test_requirements(folder, pyproject, tests);
        return;
    }
}

}  // namespace

Strings toml_strings(toml::node_view<const toml::node> node) {
    if (const std::optional<std::string> text = node.value<std::string>()) return {*text};
    Strings texts;
    if (const toml::array* items = node.as_array()) {
        for (const toml::node& item : *items) append(texts, toml_strings(toml::node_view{item}));
    }
    return texts;
}

bool is_pinned(const std::string& requirement) { return contains(split(requirement, ';').front(), "=="); }

void add_build_facts(const fs::path& folder, const toml::table& pyproject, ProjectFacts& facts) {
    const Strings files = files_near_top(folder);
    const std::string setup = text_if_any(folder / "setup.py");
    const std::string system = replace_all(lower(join(toml_strings(pyproject["build-system"]["requires"]), " ") + " " +
                                                 pyproject["build-system"]["build-backend"].value_or(std::string{})),
                                           "_", "-");
    const auto names_any = [](const std::string& text, const std::string& marks) {
        return std::ranges::any_of(words(marks), [&](const std::string& mark) { return contains(text, mark); });
    };
    facts.has_native_code =
        names_any(setup, "ext_modules cffi_modules skbuild") ||
        names_any(system, "scikit-build meson maturin cython pybind11 nanobind setuptools-rust py-build-cmake") ||
        pyproject["tool"]["setuptools"]["ext-modules"] || pyproject["tool"]["cibuildwheel"] ||
        any_matches(files, "*.pyx");
    add_abi(folder, pyproject, facts);
    if (facts.has_native_code) add_build_packages(folder, system, files, facts);
    add_own_tests(folder, pyproject, files, facts.wheels.own_tests);

    // These take the list of an sdist's files from git. A folder with a PKG-INFO is an sdist already.
    const bool asks_git = names_any(system, "setuptools-scm meson");
    facts.wheels.makes_sdist = !fs::exists(folder / "PKG-INFO") && (!asks_git || fs::exists(folder / ".git"));
    if (facts.wheels.makes_sdist && (asks_git || names_any(system, "hatch-vcs versioneer")))
        facts.packages.insert("git");
    facts.wheels.takes_any_version = pyproject["project"]["version"] || names_any(system, "setuptools-scm hatch-vcs");
}

}  // namespace slipway
