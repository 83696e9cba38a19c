#include <csignal>
#include <random>
#include <thread>

#include "harness/project.hpp"
#include "harness/sources.hpp"

namespace slipway::test {
namespace {

// The cells a-one and a-two share a build and its files, but each has its own check. The build is reproducible except
// for the file `nonce`, which is packed apart and tells whether the build that ships is one that was checked.
const std::string sequence_recipe = R"yaml(
name: t
version: 1.0.0
inputs: {flavour: x, failing: none}
source: {path: FOLDER, patches: fix.patch}
matrix:
  include: [{v: a, test: one}, {v: a, test: two}, {v: b, test: one}]
cell-id: ${{ matrix.v }}-${{ matrix.test }}
build:
  run: |
    mkdir -p $DESTDIR$PREFIX
    echo "$(<FILES/data) $(<FILES/patched) ${{ matrix.v }} ${{ inputs.flavour }} script0" >$DESTDIR$PREFIX/data
    echo $RANDOM$RANDOM$RANDOM >$DESTDIR$PREFIX/nonce
checks:
  - run: |
      test ${{ cell }} != ${{ inputs.failing }}
      echo "${{ cell }} $(<$DESTDIR$PREFIX/nonce)" >>$TMPDIR/checked
packages:
  archive:
    - {file: '${{ matrix.v }}.tar', include: data}
    - {if: matrix.v == 'a', file: nonce.tar, include: nonce}
publish: {folder: ../site}
# comment0
)yaml";

// All that decides the bytes of a release, and the comment, which does not.
struct SequenceState {
    bool is_subfolder = false;
    int data = 0;
    int patch = 0;
    int script = 0;
    int comment = 0;
    int commits = 0;
    // Whether there is a shared cache, which decides nothing either.
    bool shares = false;
};

// A host with no compilers to wrap and no library database to copy, which would take most of a sequence's time.
const fs::path& few_programs() {
    static const TempDir folder;
    if (!fs::is_empty(folder.path())) return folder.path();
    shell(folder.path(),
          "for name in bash cat chmod cp find git grep mkdir readlink rm sed sha256sum sort timeout; do ln -s "
          "$(PATH=/usr/bin type -P "
          "$name); done");
    write_file(folder / "xargs", "#!/bin/sh\nexec cat >/dev/null\n", 0755);
    return folder.path();
}

class Sequence {
public:
    explicit Sequence(const SequenceState& state) : state_{state} {
        write_files();
        git_shell(project(), "git init -q --template=");
        commit();
    }

    // A copy of one that has been released, which saves most of a sequence's time.
    Sequence(const Sequence& other, unsigned seed) : state_{other.state_}, random_{seed} {
        shell(dir_.path(), "cp -a " + shell_quote(other.dir_.path().string()) + "/. .");
    }

    std::string history;

    ProcessResult run(const std::string& arguments, int kill_after_ms = -1) {
        history += "slipway " + arguments + (kill_after_ms < 0 ? "\n" : " (killed)\n");
        remove_tree(dir_ / "site");
        Command command =
            slipway_command(project(), words(arguments),
                            {{"SLIPWAY_CACHE_DIR", dir_ / "cache"}, {"TMPDIR", dir_.path()}, {"PATH", few_programs()}});
        if (state_.shares) command.env["SLIPWAY_SHARED_CACHE"] = dir_ / "shared";
        if (kill_after_ms >= 0) {
            command.on_start = [&](pid_t id) {
                std::this_thread::sleep_for(std::chrono::milliseconds{kill_after_ms});
                ::kill(id, SIGKILL);
            };
        }
        return run_process(command);
    }

    // Returns how many of its commands published something.
    int play() {
        int published = 0;
        for (int step = 0; step < 5; ++step) {
            if (state_.shares) disturb_caches();
            const unsigned choice = pick(20);
            if (choice < 8) {
                change();
            } else if (choice < 9) {
                shard_and_merge();
            } else {
                published +=
                    command(one_of({"build", "build", "build", "verify", "verify", "publish", "publish", "release"}));
            }
        }
        published += command("publish");
        const ProcessResult last = run("release");
        INFO(history << last.err);
        REQUIRE(last.ok());
        REQUIRE(check_site("x", "none") == 3);
        return published;
    }

private:
    [[nodiscard]] fs::path project() const { return dir_ / "project"; }
    unsigned pick(unsigned count) { return random_() % count; }
    std::string one_of(const Strings& choices) { return choices[pick(choices.size())]; }

    void write_files() const {
        const std::string files = state_.is_subfolder ? "." : "src";
        std::string recipe =
            replace_all(replace_all(sequence_recipe, "FOLDER", state_.is_subfolder ? "src" : "."), "FILES", files);
        recipe = replace_all(recipe, "script0", fmt::format("script{}", state_.script));
        write_file(project() / "slipway.yaml",
                   replace_all(recipe, "comment0", fmt::format("comment{}", state_.comment)));
        write_file(project() / "src/data", fmt::format("data{}\n", state_.data));
        write_file(project() / "src/patched", "plain\n");
        write_file(project() / "fix.patch", fmt::format("--- a/{0}\n+++ b/{0}\n@@ -1 +1 @@\n-plain\n+patch{1}\n",
                                                        state_.is_subfolder ? "patched" : "src/patched", state_.patch));
    }

    // Each commit has a later time, which is that of every file in an artifact.
    void commit() const {
        git_shell(project(), fmt::format("git add src fix.patch slipway.yaml; GIT_COMMITTER_DATE='{} +0000' git commit "
                                         "-q --allow-empty -m change",
                                         git_shell_time + state_.commits));
    }

    void change() {
        const std::vector<std::pair<std::string, int*>> parts{
            {"data", &state_.data}, {"patch", &state_.patch}, {"script", &state_.script}, {"comment", &state_.comment}};
        const unsigned choice = pick(parts.size() + 1);
        if (choice == parts.size()) {
            history += "commit\n";
            ++state_.commits;
            commit();
            return;
        }
        history += "edit the " + parts[choice].first + "\n";
        *parts[choice].second ^= 1;
        write_files();
    }

    void disturb_caches() {
        const unsigned choice = pick(6);
        if (choice < 3) {
            history += "move to a new machine\n";
            remove_tree(dir_ / "cache");
        }
        if (choice > 1) return;
        for (const fs::path& name : regular_files_in(dir_ / "shared")) {
            if (pick(8) != 0) continue;
            history += (choice == 0 ? "delete " : "damage ") + name.string() + "\n";
            fs::remove(dir_ / "shared" / name);
            if (choice == 1) write_file(dir_ / "shared" / name, "damaged\n");
        }
    }

    void shard_and_merge() {
        run("release --shard 1/2 --out shards/1");
        if (pick(2) == 0) change();
        run("release --shard 2/2 --out shards/2" + std::string{pick(4) == 0 ? " --set flavour=y" : ""});
        run("merge shards");
    }

    int command(std::string arguments) {
        const std::string flavour = pick(6) == 0 ? "y" : "x";
        const std::string failing = pick(6) == 0 ? one_of({"a-one", "a-two", "b-one"}) : "none";
        if (flavour != "x") arguments += " --set flavour=" + flavour;
        if (failing != "none") arguments += " --set failing=" + failing;
        if (pick(3) == 0) arguments += " --only " + one_of({"a-one", "a-two", "b-one"});
        if (pick(4) == 0) arguments += " --refresh";
        const bool is_killed = pick(6) == 0;
        const ProcessResult result = run(arguments, is_killed ? static_cast<int>(pick(250)) : -1);
        INFO(history << result.err);
        REQUIRE((result.exit_code <= 1 || (is_killed && result.exit_code == 128 + SIGKILL)));
        return check_site(flavour, failing) > 0 ? 1 : 0;
    }

    // What a first release of these files makes, with a new cache. Sequences often meet the same state.
    [[nodiscard]] const Variables& clean_release(const std::string& flavour) const {
        static std::map<std::string, Variables> releases;
        Variables& files = releases[fingerprint(state_.is_subfolder, state_.data, state_.patch, state_.script,
                                                state_.commits, flavour)];
        if (!files.empty()) return files;
        SequenceState alone = state_;
        alone.shares = false;
        Sequence clean{alone};
        REQUIRE_THAT(clean.run("release --set flavour=" + flavour), ExitedWithZero{});
        for (const char* name : {"a.tar", "b.tar"}) files[name] = sha256_of_file(clean.dir_ / "site" / name);
        return files;
    }

    // Returns the number of artifacts that are there.
    [[nodiscard]] int check_site(const std::string& flavour, const std::string& failing) const {
        int count = 0;
        for (const std::string name : {"a.tar", "b.tar", "nonce.tar"}) {
            const fs::path file = dir_ / "site" / name;
            if (!fs::exists(file)) continue;
            ++count;
            INFO(name << " was published");
            REQUIRE_FALSE(failing.starts_with(name == "b.tar" ? "b" : "a"));
            if (name != "nonce.tar") {
                REQUIRE(sha256_of_file(file) == clean_release(flavour).at(name));
                continue;
            }
            const std::string nonce = output_of({.argv = {"tar", "-xOf", file}});
            REQUIRE_THAT(read_file(dir_ / "checked"), Contains("a-one " + nonce) && Contains("a-two " + nonce));
        }
        return count;
    }

    TempDir dir_;
    SequenceState state_;
    std::mt19937 random_;
};

}  // namespace

// SLIPWAY_TEST_SEED is the seed of the first sequence, and SLIPWAY_TEST_SEQUENCES their number.
TEST_CASE("whatever a random sequence of commands publishes is a clean release of the current source") {
    const auto first = static_cast<unsigned>(parse_number(environment_variable("SLIPWAY_TEST_SEED")).value_or(1));
    const auto count = static_cast<unsigned>(parse_number(environment_variable("SLIPWAY_TEST_SEQUENCES")).value_or(20));
    const bool shares = GENERATE(false, true);
    INFO("with a shared cache: " << shares);
    Sequence in_root{{.is_subfolder = false, .shares = shares}};
    Sequence in_subfolder{{.is_subfolder = true, .shares = shares}};
    REQUIRE_THAT(in_root.run("release"), ExitedWithZero{});
    REQUIRE_THAT(in_subfolder.run("release"), ExitedWithZero{});
    int published = 0;
    for (unsigned seed = first; seed < first + count; ++seed) {
        INFO("seed " << seed);
        published += Sequence{seed % 2 == 0 ? in_root : in_subfolder, seed}.play();
    }
    // A gate that refuses everything would pass the rest.
    CHECK((count < 10 || published > 0));
    fmt::print("{} sequences; before their last release, {} commands published\n", count, published);
}

}  // namespace slipway::test
