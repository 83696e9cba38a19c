#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "harness/project.hpp"
#include "recipe/schema.hpp"
#include "support/web/markup.hpp"

namespace slipway::test {
namespace {

// Stands where a recipe in the manual leaves out what it is not about.
std::string completed(const std::string& part) {
    std::string recipe = part;
    for (const auto& [key, text] : Variables{{"name", "name: saxpy"},
                                             {"version", "version: 1.0.0"},
                                             {"source", "source: {path: .}"},
                                             {"build", "build: {cmake: {}}"},
                                             {"matrix", "matrix: {distro: [debian-12, debian-12-dnf], rocm: [5.2]}"},
                                             {"packages", "packages: {deb: {}, rpm: {}, stgz: {}, wheel: {}}"}}) {
        const bool wanted = key == "name" || !contains("\n" + part, "\nname:");
        if (wanted && !contains("\n" + part, "\n" + key + ":")) recipe += text + "\n";
    }
    return recipe;
}

bool loads(const std::string& text) {
    const Project project{text};
    project.write("common.yaml", read_file(checkout() / "recipes/iree/common.yaml"));
    Mistakes ignored;
    return ignored.attempt([&] { load_recipe(project.path()); });
}

// What the JSON Schema says of each text: 1 or 0.
std::string schema_verdicts(const std::string& kind, const Strings& texts) {
    const TempDir dir;
    write_file(dir / "schema.json", slipway_in(dir.path(), {"describe", kind}).out);
    return output_of({.argv = {"/usr/bin/python3", "-c", R"(import json, sys, jsonschema, yaml
schema = json.load(open("schema.json"))
jsonschema.Draft7Validator.check_schema(schema)
print(*(int(jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(text))) for text in json.load(sys.stdin)), sep="", end=""))"},
                      .folder = dir.path(),
                      .input = nlohmann::json(texts).dump()});
}

Strings texts_of_files(const std::string& pattern) {
    Strings texts;
    for (const std::string& file : words(shell(checkout(), "ls " + pattern)))
        texts.push_back(read_file(checkout() / file));
    return texts;
}

}  // namespace

TEST_CASE("every recipe in the manual loads, and every whole one plans") {
    std::size_t count = 0;
    for (const std::string& page : texts_of_files("README.md docs/*.md")) {
        for (const std::string& block : all_between(page, "```yaml\n", "```")) {
            INFO(block);
            const bool is_distro = block.starts_with("# distros/");
            const Project project{is_distro ? "name: t\n" : completed(block)};
            if (is_distro) project.write(words(block).at(1), block);
            project.write("common.yaml", "build: {run: make}\n");
            project.write("libs/saxpy/slipway.yaml",
                          "name: saxpy\nversion: 1.0.0\nenvironment: {distro: debian-12, rocm: 5.2}\nbuild: {run: "
                          "make}\npackages: {deb: {}}\n");
            Mistakes mistakes;
            mistakes.attempt([&] { load_recipe(project.path()); });
            if (contains("\n" + block, "\nname:")) mistakes.attempt([&] { std::ignore = project.plan(); });
            try {
                mistakes.throw_if_any();
            } catch (const Error& error) {
                FAIL_CHECK(error.render());
            }
            ++count;
        }
    }
    CHECK(count > 20);
}

TEST_CASE("the manual names every command, flag and key") {
    const std::string manual = join(texts_of_files("docs/*.md"), "");
    Strings missing;
    for (const Subcommand& command : all_commands()) {
        CHECK_FALSE(command.examples.empty());
        if (!contains(manual, "`" + command.name)) missing.push_back(command.name);
        for (const Flag& flag : command.flags) {
            const std::string name = split(flag.names, ',').front();
            if (name.starts_with('-') && command.name != "pack" && command.name != "upload" && !contains(manual, name))
                missing.push_back(name);
        }
    }
    const std::function<void(const Shape&)> walk = [&](const Shape& shape) {
        for (const Field& field : shape.fields) {
            if (!contains(manual, field.name)) missing.push_back(field.name);
            walk(field.shape);
        }
        for (const auto& inner : {shape.item, shape.entry}) {
            if (inner) walk(*inner);
        }
    };
    walk(recipe_shape());
    CAPTURE(missing);
    CHECK(missing.empty());
}

TEST_CASE("the JSON Schema and the loader agree") {
    Strings texts = texts_of_files("slipway.yaml recipes/*/*.yaml");
    for (const char* line : {"version: 1.10",
                             "versio: 1",
                             "schema: 1",
                             "schema: 2",
                             "packages: {deb: }",
                             "packages: {deb: []}",
                             "packages: {packager: nfpm}",
                             "build: {timeout: 90}",
                             "build: {timeout: 1h30m}",
                             "build: {timeout: '${{ env.T }}'}",
                             "checks: {run: x}",
                             "checks: [{name: x}]",
                             "checks: [{run: x, once: maybe}]",
                             "source: {patches: a}",
                             "source: {submodules: a}",
                             "source: {submodules: [a]}",
                             "source: {submodules: true}",
                             "source: {epoch: -1}",
                             "environment: {packages: {apt: a}}",
                             "environment: {packages: {yum: a}}",
                             "environment: {packages: [{value: a, if: tag}]}",
                             "environment: {gpu: [[a]]}",
                             "summary: [a]",
                             "summary:",
                             "x-mine: {a: [b]}",
                             "packages: {x-mine: a}",
                             "needs: [a, {path: b, set: {c: d}}]",
                             "needs: [{set: {c: d}}]",
                             "verify: [{formats: msi}]",
                             "publish: {folder: [a, {path: b}]}"}) {
        texts.push_back(fmt::format("name: t\n{}\n", line));
    }
    const std::string verdicts = schema_verdicts("schema", texts);
    REQUIRE(verdicts.size() == texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) {
        INFO(texts[i]);
        CHECK(loads(texts[i]) == (verdicts[i] == '1'));
    }
    const Strings distros = texts_of_files("distros/[a-z]*.yaml");
    CHECK(schema_verdicts("distro-schema", distros) == std::string(distros.size(), '1'));
}

TEST_CASE("man, bash and zsh take what describe prints") {
    const Project project;
    for (const std::string kind : {"man", "bash", "zsh"})
        project.write(kind == "zsh" ? "_slipway" : kind, project.run("describe " + kind).out);
    CHECK_THAT(project.shell("MANWIDTH=200 man --warnings -l ./man 2>warnings; test ! -s warnings"),
               Contains("--shard I/N") && Contains("slipway clean --older-than 30d"));
    const auto in_bash = [&](const std::string& line) {
        return project.shell(fmt::format(
            R"(. ./bash; COMP_WORDS=({}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _slipway; echo "${{COMPREPLY[*]}}")",
            line));
    };
    CHECK(in_bash("slipway re") == "release repro\n");
    CHECK(in_bash("slipway build --sh") == "--shard --shared-cache --shared-cache-read-only\n");
    CHECK(in_bash("slipway build --engine d") == "docker\n");
    project.write("try.zsh", R"zsh(zmodload zsh/zpty
zpty shell TERM=xterm zsh -f -i
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; slipway() { echo "got:${*}:end" }'
zpty -w shell $'slipway bui\t--eng\tdo\t'
zpty -r shell seen '*got:b*:end*'
echo $seen)zsh");
    CHECK_THAT(project.shell("timeout 60 zsh -f try.zsh"), Contains("got:build --engine docker:end"));
}

TEST_CASE("a terminal gets colour, unless NO_COLOR is set") {
    const Project project{"name: t\nchecks: [{run: 'true'}]\n"};
    const auto on_terminal = [&](const std::string& setting) {
        return project.shell(fmt::format("TERM=xterm NO_COLOR={} script -qec '{} build --cache-dir c' /dev/null",
                                         setting, SLIPWAY_BINARY));
    };
    CHECK_THAT(on_terminal(""), Contains("\x1b[32m"));
    CHECK_THAT(on_terminal("1"), Contains("passed") && !Contains("\x1b[32m"));
}

}  // namespace slipway::test
