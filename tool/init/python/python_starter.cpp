#include "init/python/python_starter.hpp"

#include <fmt/format.h>

#include "model/python.hpp"

namespace slipway {
namespace {

// Unlike a summary, a command or a value keeps its spaces.
std::string exact_scalar(const std::string& given, bool is_in_brackets = false) {
    std::string text = replace_all(given, "${{", "$ {{");
    const bool is_plain = !text.empty() && made_of(text, is_in_brackets ? " ._+-/=<>" : " ._+-/=<>$'\"(),;&|*") &&
                          (made_of(text.substr(0, 1), "./$") || text.starts_with("-r ")) && !text.ends_with(' ') &&
                          lower(text) != "null";
    return is_plain ? text : yaml_quoted(text);
}

std::string script_lines(const std::string& key, const std::string& script) {
    if (script.empty()) return {};
    if (!contains(script, "\n") || script.starts_with(' ') || printable(script) != script)
        return fmt::format("{}: {}\n", key, exact_scalar(script));
    return fmt::format("{}: |\n  {}\n", key, replace_all(replace_all(script, "${{", "$ {{"), "\n", "\n  "));
}

std::string list_line(const std::string& key, Strings items) {
    for (std::string& item : items) item = exact_scalar(item, true);
    return items.empty() ? "" : fmt::format("{}: [{}]\n", key, join(items, ", "));
}

std::string table_lines(const std::string& key, const std::string& lines) {
    return lines.empty() ? "" : fmt::format("{}:\n  {}\n", key, join(words(lines, "\n"), "\n  "));
}

std::string variable_lines(const std::vector<std::pair<std::string, std::string>>& variables) {
    std::string lines;
    for (const auto& [name, value] : variables)
        lines += fmt::format("{}: {}\n", exact_scalar(name), exact_scalar(value));
    return lines;
}

std::string build_lines(const PythonRecipe& recipe) {
    std::string env = variable_lines(recipe.env);
    for (const std::string& name : recipe.passed) {
        if (made_of(name, "_") && !contains("\n" + env, "\n" + name + ":"))
            env += fmt::format("{0}: {{value: '${{{{ env.{0} }}}}', if: env.{0} != ''}}\n", name);
    }
    std::string settings;
    for (const auto& [name, values] : recipe.config_settings)
        settings +=
            values.size() == 1 ? variable_lines({{name, values.front()}}) : list_line(exact_scalar(name), values);
    return (recipe.isolation ? "" : "isolation: false\n") + script_lines("constraints", recipe.constraints) +
           script_lines("before-build", recipe.before_build) + table_lines("env", env) +
           table_lines("export", variable_lines(recipe.exports)) + table_lines("config-settings", settings) +
           list_line("exclude", recipe.exclude);
}

std::string test_lines(const TestFacts& test, bool was_for_cibuildwheel, bool has_compiler) {
    return script_lines("run", test.run) + list_line("sources", test.sources) +
           list_line("requires", test.requirements) + list_line("extras", test.extras) +
           list_line("groups", test.groups) +
           (test.may_compile && !has_compiler
                ? "packages: [gcc, libc6-dev]  # for a pinned requirement that has no wheel\n"
                : "") +
           (was_for_cibuildwheel ? "env: {CIBUILDWHEEL: 1}\n" : "");
}

std::string list_item(const std::string& lines, const std::string& indent) {
    return indent + "- " + replace_all(lines.substr(0, lines.size() - 1), "\n", "\n  " + indent) + "\n";
}

// Each text once, in the order in which it first comes, with an `if` unless all Pythons have it.
class ByPython {
public:
    explicit ByPython(std::size_t pythons) : pythons_{pythons} {}

    void add(const std::string& lines, const std::string& python) {
        add_once(texts_, lines);
        users_[lines].push_back(fmt::format("python == '{}'", python));
    }

    [[nodiscard]] Strings items() const {
        Strings items = texts_;
        for (std::string& lines : items) {
            const Strings& users = users_.at(lines);
            if (users.size() < pythons_) lines.insert(0, fmt::format("if: {}\n", join(users, " || ")));
        }
        return items;
    }

private:
    std::size_t pythons_;
    Strings texts_;
    std::map<std::string, Strings> users_;
};

class PythonStarterWriter {
public:
    PythonStarterWriter(const ProjectFacts& facts, const StarterChoices& choices, const std::string& distro)
        : facts_{facts},
          wheels_{facts.wheels},
          is_pypa_{distro.starts_with("manylinux")},
          has_conda_{choices.has_micromamba},
          notes_{wheels_.notes} {
        choose_pythons(distro == "debian-12" ? "3.11" : "3.13");
    }

    [[nodiscard]] PythonStarter text() const {
        std::string notes;
        for (const std::string& note : notes_) notes += fmt::format("# - {}\n", printable(note));
        if (!notes.empty()) notes.insert(0, "\n# Not carried over from [tool.cibuildwheel]:\n");
        return {matrix(), environment(), packages() + verify() + notes};
    }

private:
    void choose_pythons(const std::string& own) {
        Strings left_out;
        for (const PythonRecipe& recipe : wheels_.pythons) {
            // conda-forge is later with a new free-threaded Python.
            const bool can_be_had =
                is_pypa_ ? recipe.python != "3.8" : recipe.python == own || (has_conda_ && recipe.python != "3.15t");
            if (can_be_had) recipes_.push_back(recipe);
            if (!can_be_had) left_out.push_back(recipe.python);
        }
        if (!left_out.empty()) {
            notes_.push_back(fmt::format("Python {}: add to the matrix {}", join(left_out, ", "),
                                         has_conda_ || is_pypa_
                                             ? "if conda-forge has it"
                                             : "once micromamba is on PATH, or with 'distro: manylinux_2_28'"));
        }
        if (!recipes_.empty()) return;
        recipes_.push_back(wheels_.pythons.empty() ? PythonRecipe{} : wheels_.pythons.front());
        const Strings choices{own, "3.12", "3.14", "3.15", "3.10", "3.9", "3.8", "3.11"};
        const auto allowed = std::ranges::find_if(
            choices, [&](const std::string& python) { return is_python_allowed(python, wheels_.requires_python); });
        recipes_.front().python = allowed == choices.end() ? own : *allowed;
        has_other_python_ = recipes_.front().python != own;
    }

    [[nodiscard]] std::string matrix() const {
        if (!facts_.has_native_code && !has_other_python_) return {};
        Strings pythons;
        for (const PythonRecipe& recipe : recipes_) pythons.push_back(recipe.python);
        return fmt::format("matrix:\n  python: [{}]{}\n\n", join(pythons, ", "),
                           is_pypa_ ? "" : "  # all but Debian's come from conda-forge, by micromamba");
    }

    [[nodiscard]] std::string environment() const {
        if (is_pypa_ || !facts_.has_native_code || facts_.uses_rocm) return {};
        return fmt::format("  {}sysroot: {}  # {}; with a registry, 'distro: {}' is PyPA's image\n",
                           has_conda_ ? "" : "# ", wheels_.glibc,
                           has_conda_ ? "conda-forge's compiler for that glibc" : "for older systems; needs micromamba",
                           wheels_.glibc == "2.17" ? "manylinux2014" : "manylinux_2_28");
    }

    [[nodiscard]] std::string packages() const {
        const std::string abi =
            wheels_.is_abi3_from_builder ? python_tag_of(recipes_.front().python) + "-abi3" : wheels_.abi;
        const auto head = [&](const PythonRecipe& recipe) {
            const char* native = recipe.repairs ? "auto" : "linux";
            return fmt::format("project: .\nplatform: {}\n{}{}", facts_.has_native_code ? native : "any",
                               script_lines("abi", abi), script_lines("label", wheels_.label));
        };
        const Strings tags = split(abi + "-", '-');
        const std::set<std::string> sharing = pythons_of_tags(tags[0], tags[1]);
        ByPython wheels{recipes_.size()};
        // As in cibuildwheel, a wheel for several Pythons is built with the settings of the first.
        const auto first =
            std::ranges::find_if(recipes_, [&](const PythonRecipe& each) { return sharing.contains(each.python); });
        for (const PythonRecipe& recipe : recipes_) {
            const PythonRecipe& builder = sharing.contains(recipe.python) ? *first : recipe;
            wheels.add(head(builder) + build_lines(builder), recipe.python);
        }
        std::string text = "packages:\n  wheel:\n";
        const Strings items = wheels.items();
        for (const std::string& item : items)
            text += items.size() == 1 ? list_item(item, "  ").replace(2, 1, " ") : list_item(item, "    ");
        if (!wheels_.makes_sdist) return text;
        return text +
               (wheels_.takes_any_version
                    ? "  sdist: {project: .}\n"
                    : "  sdist: {project: ., if: channel == 'release'}  # it could not take a nightly's version\n");
    }

    [[nodiscard]] std::string verify() const {
        const bool was_imported = !wheels_.pythons.empty();
        // A command that takes nothing from the source only shows that the wheel loads.
        const bool runs_own_tests = std::ranges::any_of(recipes_, [](const PythonRecipe& each) {
            return !each.tests.empty() &&
                   (!each.tests.back().sources.empty() || contains(each.tests.back().run, "test"));
        });
        // Nothing says that the project runs them on a Python that is newer than its pins.
        TestFacts found = wheels_.own_tests;
        const bool is_pinned = std::exchange(found.may_compile, false);
        ByPython tests{recipes_.size()};
        for (const PythonRecipe& recipe : recipes_) {
            if (!facts_.module.empty() && made_of(facts_.module, "_"))
                tests.add(fmt::format("run: python -c 'import {}'\n", facts_.module), recipe.python);
            for (const TestFacts& test : recipe.tests)
                tests.add(test_lines(test, was_imported, is_pypa_), recipe.python);
            if (runs_own_tests || recipe.skips_tests || found.run.empty()) continue;
            if (!is_pinned || &recipe == &recipes_.front())
                tests.add(test_lines(found, false, is_pypa_), recipe.python);
        }
        std::string text;
        for (const std::string& item : tests.items()) text += list_item(item, "  ");
        return text.empty() ? "" : "\nverify:\n" + text;
    }

    const ProjectFacts& facts_;
    const WheelFacts& wheels_;
    bool is_pypa_;
    bool has_conda_;
    Strings notes_;
    // Never empty.
    std::vector<PythonRecipe> recipes_;
    bool has_other_python_ = false;
};

}  // namespace

PythonStarter python_starter(const ProjectFacts& facts, const StarterChoices& choices, const std::string& distro) {
    return PythonStarterWriter{facts, choices, distro}.text();
}

}  // namespace slipway
