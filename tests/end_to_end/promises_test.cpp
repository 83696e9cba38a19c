#include <nlohmann/json.hpp>

#include "harness/project.hpp"
#include "harness/sources.hpp"
#include "publish/releases/build_ledger.hpp"

namespace slipway::test {

// tests/stored holds what released versions offered and wrote. To add a version, run these cases with
// SLIPWAY_TEST_BINARY set to its program and STORE_AS to its commit.
namespace {

const std::string stored_recipe = R"(
schema: 1
name: kept
version: ${{ inputs.version }}
inputs: {version: 1.0.0, word: hello}
source: {path: ., patches: fix.patch}
matrix: {v: [a, b]}
cell-id: kept-${{ matrix.v }}
environment: {distro: 'mine-${{ matrix.v }}', arch: noarch, python: 3.11}
build:
  env: {WORD: '${{ inputs.word }} ${{ matrix.v }}'}
  run: install -D program $DESTDIR$PREFIX/bin/kept; echo "echo $WORD" >>$DESTDIR$PREFIX/bin/kept
checks:
  - name: speed
    run: cp speed.json results.json
    benchmark: {file: results.json, repository: ../history.git}
packages:
  label: ${{ matrix.v }}
  stgz: {}
  deb: {}
  rpm: {}
  wheel: {if: matrix.v == 'a' && version == '1.0.0', project: ., isolation: false, platform: any}
verify: [{formats: stgz, run: kept | grep hello}]
publish: {allow-unverified: ['*.deb', '*.rpm', '*.whl'], folder: '../site/${{ version }}', apt: ../apt, rpm: ../rpm, pip: ../pip}
)";

// The same commit each time.
struct StoredProject {
    TempDir dir;

    StoredProject() {
        write_file(dir / "p/slipway.yaml", stored_recipe);
        write_file(dir / "p/distros/mine-a.yaml",
                   "image: localhost/none\npackage-manager: apt\npython: [{version: 3.11}]\n");
        write_file(dir / "p/distros/mine-b.yaml", "extends: mine-a\npackage-manager: dnf\n");
        write_file(dir / "p/program", "#!/bin/sh\necho plain\n", 0755);
        write_file(dir / "p/fix.patch",
                   "--- a/program\n+++ b/program\n@@ -1,2 +1,2 @@\n #!/bin/sh\n-echo plain\n+echo patched\n");
        write_file(dir / "p/setup.py",
                   "import setuptools\nsetuptools.setup(name='kept', version='1.0.0', py_modules=[])\n");
        write_file(dir / "p/speed.json", R"({"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "ms"}]})");
        git_shell(dir.path(), "git init -q --bare --template= history.git; cd p; git init -q; commit");
    }

    [[nodiscard]] ProcessResult run(const std::string& arguments) const {
        return slipway_in(dir / "p", words(arguments),
                          {{"SLIPWAY_CACHE_DIR", dir / "cache"}, {"PATH", "/usr/bin:/bin"}});
    }

    std::string succeeds(const std::string& arguments) const {
        const ProcessResult result = run(arguments);
        INFO(arguments << "\n" << result.err);
        REQUIRE(result.ok());
        return result.out;
    }

    void store(const fs::path& archive) const {
        succeeds("release --engine host --out ../dist");
        for (const char* shard : {"1", "2"})
            succeeds(fmt::format("build --engine host --shard {0}/2 --out ../shards/{0}", shard));
        // Without the logs, and with only the first of the host's packages.
        shell(dir.path(), R"(rm -r {dist,shards/*}/{logs,report.html,junit.xml}
            python3 -c 'import json, sys
for name in sys.argv[1:]:
    data = json.load(open(name))
    for image in data["images"]: image["packages"] = dict(list(image["packages"].items())[:1])
    json.dump(data, open(name, "w"), indent=2)' {dist,shards/*}/manifest.json
            tar --owner=0 --group=0 -czf )" +
                              shell_quote(archive.string()) + " dist shards apt rpm pip history.git");
    }
};

void add_fields(std::set<std::string>& lines, const std::string& path, const nlohmann::json& json) {
    // The keys of these are data.
    const bool has_own_keys = path.ends_with(".packages") || (path.ends_with(".tests") && json.is_object()) ||
                              path.ends_with(".records") || path.ends_with(".check_records");
    lines.insert(fmt::format("{}: {}", path, json.type_name()));
    if (!json.is_structured()) return;
    for (const auto& item : json.items())
        add_fields(lines, path + (json.is_array() || has_own_keys ? "[]" : "." + item.key()), item.value());
}

void add_keys(std::set<std::string>& lines, const std::string& path, const nlohmann::json& schema,
              const nlohmann::json& root) {
    if (schema.is_object() && schema.contains("$ref"))
        add_keys(lines, path, root.at(nlohmann::json::json_pointer{schema.at("$ref").get<std::string>().substr(1)}),
                 root);
    if (!schema.is_structured()) return;
    for (const auto& item : schema.items()) {
        if (item.key() == "properties") {
            for (const auto& key : item.value().items()) {
                lines.insert(path + "." + key.key());
                add_keys(lines, path + "." + key.key(), key.value(), root);
            }
        } else if (item.key() != "$defs" && item.key() != "definitions") {
            add_keys(lines, path, item.value(), root);
        }
    }
}

// Each command and flag, recipe and distro key, JSON field and exit code.
std::set<std::string> offered_interface() {
    const StoredProject project;
    std::set<std::string> lines;
    for (const std::string& line : words(project.succeeds("describe bash"), "\n")) {
        if (!contains(line, "words='--help")) continue;
        const Strings parts = words(replace_all(line, "words=", ""), " )';");
        for (std::size_t i = 1; i < parts.size(); ++i) lines.insert(fmt::format("flag {} {}", parts[0], parts[i]));
    }
    for (const std::string kind : {"schema", "distro-schema"}) {
        const nlohmann::json schema = nlohmann::json::parse(project.succeeds("describe " + kind));
        add_keys(lines, "key " + kind, schema, schema);
    }
    for (const std::string command :
         {"plan", "build --dry-run --engine host", "build --engine host --shard 1/1 --out ../shard", "merge ../shard",
          "verify --engine host --only *-b", "publish --only *-b", "inspect dist/kept_1.0.0-1+a_all.deb",
          "pack distros --name a --version 1 --format deb --out ../packed", "clean --engine host",
          "doctor --engine host"}) {
        const ProcessResult result = project.run(command + " --json");
        INFO(command << "\n" << result.err);
        add_fields(lines, "json " + words(command).front(), nlohmann::json::parse(result.out));
    }
    for (const std::string file : {"p/dist/manifest.json", "shard/shard.json"}) {
        nlohmann::json json = nlohmann::json::parse(read_file(project.dir / file));
        add_fields(lines, "file " + fs::path{file}.filename().string(), json);
    }
    for (const std::string command : {"plan", "plan --set none=1", "no-such-command", "publish --out none"})
        lines.insert(fmt::format("exit {}: {}", command, project.run(command).exit_code));
    return lines;
}

fs::path stored_file(const std::string& name) { return checkout() / "tests/stored" / name; }

Strings stored_versions(const std::string& extension) {
    Strings names;
    for (const auto& entry : fs::directory_iterator{stored_file("")}) {
        if (entry.path().extension() == extension) names.push_back(entry.path().filename());
    }
    return names;
}

}  // namespace

TEST_CASE("every command, flag, key, JSON field and exit code of a released version is still there") {
    const std::set<std::string> offered = offered_interface();
    if (const std::string name = environment_variable("STORE_AS"); !name.empty())
        write_file(stored_file(name + ".txt"), join({offered.begin(), offered.end()}, "\n") + "\n");
    REQUIRE(has(stored_versions(".txt"), "6d0f602.txt"));
    for (const std::string& name : stored_versions(".txt")) {
        Strings lost = words(read_file(stored_file(name)), "\n");
        std::erase_if(lost, [&](const std::string& line) { return offered.contains(line); });
        CAPTURE(lost);
        CHECK(lost.empty());
    }
}

TEST_CASE("what a released version stored still verifies, merges, publishes and takes more") {
    if (const std::string name = environment_variable("STORE_AS"); !name.empty())
        return StoredProject{}.store(stored_file(name + ".tgz"));
    REQUIRE(has(stored_versions(".tgz"), "6d0f602.tgz"));
    const std::string archive = GENERATE(from_range(stored_versions(".tgz")));
    INFO(archive);
    const StoredProject project;
    shell(project.dir.path(), "tar --no-same-owner -xf " + shell_quote(stored_file(archive).string()));
    const std::string sums = read_file(project.dir / "dist/SHA256SUMS");
    const auto in_top = [&](const std::string& script) { return shell(project.dir.path(), script); };

    SECTION("its output folder, unless the source or the recipe has changed") {
        CHECK_THAT(project.run("publish --out ../dist --set word=other").err, Contains("was built with other inputs"));
        in_top("echo '#' >>p/program");
        CHECK_THAT(project.run("publish --out ../dist").err, Contains("was built with other inputs: source: the "));
        in_top("git -C p checkout -q program; git -C p tag v1.0.0");
        project.succeeds("publish --out ../dist");
        CHECK(read_file(project.dir / "site/1.0.0/SHA256SUMS") == sums);
        project.succeeds("verify --out ../dist --engine host --only *-b");
        project.succeeds("publish --out ../dist");
    }
    SECTION("its shards") {
        project.succeeds("verify --shard 2/2 --out ../shards/2 --engine host");
        project.succeeds("merge ../shards");
        CHECK_THAT(project.run("publish").err, Contains("-a-noarch.sh is not verified") && !Contains("-b-noarch.sh"));
        project.succeeds("verify --engine host");
        project.succeeds("publish");
        CHECK(read_file(project.dir / "site/1.0.0/SHA256SUMS") == sums);
    }
    SECTION("its repositories and its benchmark history") {
        project.succeeds("release --engine host --set version=1.1.0");
        CHECK(in_top("grep ^Version apt/mine-a/Packages | xargs") == "Version: 1.0.0-1+a Version: 1.1.0-1+a\n");
        CHECK(in_top("zcat rpm/mine-b/$(grep -o 'repodata/.*primary.xml.gz' rpm/mine-b/repodata/repomd.xml) | grep -c "
                     "'<package '") == "2\n");
        CHECK_THAT(read_file(project.dir / "pip/cpu/kept/index.html"), Contains("kept-1.0.0"));
        CHECK_THAT(read_file(project.dir / "p/dist/logs/kept-b/checks.log"), Contains("100.00% of its earlier time"));
        CHECK(in_top("git -C history.git show benchmarks:dev/bench/data.js | grep -c '\"benches\"'") == "4\n");
    }
}

TEST_CASE("the notes of a rolling release of format 1 still tell its builds") {
    const std::string notes =
        "Text\n\n<!-- slipway builds, oldest first\n1.dev1 a%20b.sh SHA256SUMS\n?1.dev2 c.sh\n-->";
    const BuildLedger ledger{notes};
    CHECK(ledger.owns("a b.sh"));
    CHECK(ledger.newest() == "1.dev1");
    CHECK(ledger.written_into(notes) == notes);
}

}  // namespace slipway::test
