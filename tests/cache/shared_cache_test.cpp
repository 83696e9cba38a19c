#include <future>

#include "harness/bucket_server.hpp"
#include "harness/matrix_project.hpp"
#include "harness/run_summary.hpp"

namespace slipway::test {
namespace {

// Each release is on a new machine: it has an empty cache and an empty output folder.
struct Machines : MatrixProject {
    Machines() {
        edit("slipway.yaml", "{tone: [a, b, c, d], test: [one, two]}", "{tone: [a, b], test: [one]}");
        write(".gitignore", ".cache\ndist\nright\n");
        succeeds("release --out right --cache-dir .cache/right");
    }

    RunSummary release(const std::string& flags = {}) const {
        shell("rm -rf dist .cache");
        const RunSummary summary{*this, "release " + flags, env};
        if (!contains(flags, "--set")) CHECK(checksums("dist") == checksums("right"));
        return summary;
    }

    [[nodiscard]] std::string shared_files() const {
        return test::shell(folder.path(), "find . -type f -printf '%p %T@\\n' | sort");
    }

    TempDir folder;
    Variables env{{"SLIPWAY_SHARED_CACHE", folder.path()}};
};

// podman with a storage of its own, which has no images.
class EmptyEngine {
public:
    EmptyEngine() {
        write_file(home_ / "storage.conf", fmt::format(R"([storage]
driver = "overlay"
graphroot = "{0}/images"
rootless_storage_path = "{0}/images"
runroot = "{0}/run"
[storage.options.overlay]
skip_mount_home = "true"
)",
                                                       home_.path().string()));
    }

    [[nodiscard]] Variables with(Variables env) const {
        env["CONTAINERS_STORAGE_CONF"] = home_ / "storage.conf";
        return env;
    }
    [[nodiscard]] Strings images() const {
        return words(output_of({.argv = {"podman", "images", "-q"}, .env = with({})}));
    }

private:
    TempDir home_;
};

// A machine trusts for a day that the shared cache still has what it put there.
void let_a_day_pass(const Project& project) {
    project.shell("touch -d '-25 hours' .cache/steps/*/shared-* .cache/history/*");
}

}  // namespace

TEST_CASE("a new machine runs nothing that the shared cache has, and downloads no build that it does not need") {
    const Machines machines;
    CHECK(has(machines.release().ran, "build"));
    CHECK(machines.release().ran.empty());
    CHECK(machines.shell("find .cache -name stage").empty());
    CHECK(read_file(machines / "dist/kept/docs/.page") == "hi\n");

    machines.edit("slipway.yaml", "echo hi >.page", "cat $DESTDIR$PREFIX/bin/tone >.page");
    CHECK(machines.release().ran == Strings{"checks"});
    CHECK_THAT(read_file(machines / "dist/kept/docs/.page"), Contains("echo a"));
}

TEST_CASE("a read-only run and a pull request use the shared cache and leave it as it is") {
    Machines machines;
    machines.release();
    const std::string before = machines.shared_files();
    CHECK(machines.release("--shared-cache-read-only").ran.empty());
    CHECK(has(machines.release("--shared-cache-read-only --refresh --set extra=true").ran, "build"));
    machines.env["GITHUB_EVENT_NAME"] = "pull_request";
    CHECK(has(machines.release("--set extra=true").ran, "build"));
    CHECK(machines.shared_files() == before);
}

TEST_CASE("a damaged shared cache gives a warning and the right release, which repairs it") {
    const std::string damage = GENERATE("truncate -s -1 v1/blobs/*", "sed -i 2s/a/b/ v1/steps/*",
                                        "set -- v1/outputs/*; for f in \"${@:2}\"; do cp $1 $f; done",
                                        "set -- v1/blobs/*; for f in \"${@:2}\"; do cp $1 $f; done");
    INFO(damage);
    const Machines machines;
    machines.release();
    shell(machines.folder.path(), damage);
    CHECK_THAT(machines.release().messages, Contains("is damaged, so it is not used"));
    CHECK(machines.release().ran.empty());
}

TEST_CASE("any file of the shared cache may be deleted") {
    const Machines machines;
    machines.release();
    for (const char* every : {"2", "3"}) {
        shell(machines.folder.path(), fmt::format("find . -type f | sort | sed -n 1~{}p | xargs rm", every));
        machines.release();
    }
}

TEST_CASE("a warm machine puts back what has expired, on its next day") {
    const Machines machines;
    machines.release();
    shell(machines.folder.path(), GENERATE("rm -r v1", "rm v1/blobs/*"));
    let_a_day_pass(machines);
    CHECK(RunSummary{machines, "release", machines.env}.ran.empty());
    CHECK(machines.release().ran.empty());
}

TEST_CASE("the umask decides who may enter a shared folder") {
    const Machines machines;
    machines.shell(fmt::format("umask 077; {} build --cache-dir .cache/a --shared-cache {}", SLIPWAY_BINARY,
                               machines.folder.path().string()));
    CHECK(shell(machines.folder.path(), "stat -c %a v1") == "700\n");
}

TEST_CASE("a shared cache that is out of reach gives one warning") {
    Machines machines;
    machines.env["SLIPWAY_SHARED_CACHE"] =
        GENERATE_REF((machines.folder / "not/mounted").string(),
                     fmt::format("s3://cache/x?endpoint=http://127.0.0.1:{}", free_ports(1)[0]));
    const std::string said = machines.release().messages;
    CHECK_THAT(said, Contains("going on without the shared cache"));
    CHECK(said.find("warning") == said.rfind("warning"));
    CHECK(machines.shared_files().empty());
    CHECK(machines.run("build --shared-cache ftp://127.0.0.1/x").exit_code == 2);
}

TEST_CASE("machines that fill the shared cache at once leave it whole", "[slow]") {
    const Machines machines;
    std::vector<std::future<ProcessResult>> runs;
    for (const char* name : {"a", "b", "c"}) {
        runs.push_back(std::async(std::launch::async, [&, name] {
            return machines.run(fmt::format("release --out dist/{0} --cache-dir .cache/{0}", name), machines.env);
        }));
    }
    for (auto& run : runs) CHECK_THAT(run.get(), ExitedWithZero{});
    const RunSummary next = machines.release();
    CHECK(next.ran.empty());
    CHECK_THAT(next.messages, !Contains("warning"));
}

TEST_CASE("a shared cache on a full disk gives a warning, and holds nothing damaged", "[slow]") {
    if (!run_process({.argv = {"unshare", "--map-root-user", "--mount", "true"}}).ok())
        return skip("no mount namespace can be made for a small disk");
    const Machines machines;
    const std::string said = output_of({.argv = {"unshare", "--map-root-user", "--mount", "bash", "-euc", R"sh(
mount -t tmpfs -o size=40k tmpfs "$SLIPWAY_SHARED_CACHE"
for machine in one two; do
    "$0" release --cache-dir .cache/$machine 2>&1
    cmp dist/SHA256SUMS right/SHA256SUMS
done)sh",
                                                 SLIPWAY_BINARY},
                                        .env = machines.env,
                                        .folder = machines.path()});
    CHECK_THAT(said, Contains("No space left on device") && !Contains("damaged"));
}

TEST_CASE("the build tree of a step that was given a secret stays on its machine") {
    const TempDir shared;
    const Project project{R"(
name: t
version: 1.0.0
build: {env: {KEY: '${{ env.KEY }}'}, run: 'echo $KEY | tee $BUILD_DIR/settings; install -D /dev/null $DESTDIR$PREFIX/file'}
packages: {archive: {file: t.tar}}
ci: {secrets: [KEY]}
)"};
    const Variables env{{"SLIPWAY_SHARED_CACHE", shared.path()}, {"KEY", "made-up-secret"}};
    project.succeeds("build", env);
    CHECK_THAT(shell(shared.path(), "for file in v1/*/*; do zstd -dcf $file; done"),
               Contains("t.tar") && !Contains("made-up-secret"));
    CHECK(RunSummary{project, "build --cache-dir .cache/other", env}.ran.empty());
}

TEST_CASE("a real bucket serves as the shared cache, also to a key that cannot write", "[slow]") {
    const auto weed = conda_program("seaweedfs", "weed");
    if (!weed) return;
    const BucketServer bucket{*weed};
    Machines machines;
    const auto log_in = [&](const std::string& name) {
        machines.env = {{"SLIPWAY_SHARED_CACHE", "s3://releases/cache?endpoint=" + bucket.url},
                        {"SLIPWAY_CACHE_ACCESS_KEY_ID", name},
                        {"SLIPWAY_CACHE_SECRET_ACCESS_KEY", name + "-secret"}};
    };
    log_in("writer");
    CHECK_THAT(machines.release().messages, !Contains("warning"));
    log_in("reader");
    CHECK(machines.release().ran.empty());
    CHECK_THAT(machines.release("--set extra=true").messages, Contains("going on without writing to the shared cache"));
    log_in("stranger");
    CHECK_THAT(machines.release().messages, Contains("going on without the shared cache"));

    log_in("writer");
    const Strings listing =
        split(replace_all(bucket.send("GET", "?list-type=2&prefix=cache%2Fv1%2Fblobs").body, "<Key>", "<"), '<');
    for (const std::string& key : listing) {
        if (key.starts_with("cache/v1/blobs/")) REQUIRE(bucket.send("PUT", "/" + key, "damaged").ok());
    }
    CHECK_THAT(machines.release().messages, Contains("is damaged"));
    CHECK(machines.release().ran.empty());
}

TEST_CASE("an image is loaded from the shared cache when a step needs it, and made again if it is damaged", "[slow]") {
    const TempDir shared;
    const Variables env{{"SLIPWAY_SHARED_CACHE", shared.path()}};
    const Project project{fmt::format(R"(
name: t
version: 1.0.0
inputs: {{round: 1}}
environment: {{distro: debian-12, setup: 'head -c 2M /dev/urandom >/made # {}'}}
build: {{run: 'install -D /made $DESTDIR$PREFIX/made # ${{{{ inputs.round }}}}'}}
packages: {{archive: {{file: t.tar}}}}
)",
                                      random_name())};
    project.succeeds("build", env);
    const std::string sums = read_file(project / "dist/SHA256SUMS");
    const std::string image = project.manifest().images.at(0).id;
    // Its layer and the outputs expire, and a day later the machine that has them puts them back.
    shell(shared.path(), "find v1/blobs -size +2000k -size -3000k -print -delete | grep .");
    let_a_day_pass(project);
    project.succeeds("build", env);
    project.shell("podman rmi " + image);
    {
        const EmptyEngine engine;
        CHECK(RunSummary{project, "build --cache-dir .cache/b", engine.with(env)}.ran.empty());
        CHECK(engine.images().empty());
        CHECK(RunSummary{project, "build --cache-dir .cache/b --set round=2", engine.with(env)}.ran ==
              Strings{"build"});
        CHECK(engine.images().size() == 1);
        CHECK(read_file(project / "dist/SHA256SUMS") == sums);
    }
    shell(shared.path(), "find v1/blobs -size +2000k -size -3000k -exec truncate -s -1 {} +");
    const RunSummary after_damage{project, "build --cache-dir .cache/c --set round=3", EmptyEngine{}.with(env)};
    CHECK_THAT(after_damage.messages, Contains("in the shared cache is not used"));
    // The manifest names the image that the build really ran in.
    const std::string remade = project.manifest().images.at(0).id;
    CHECK(remade != image);
    CHECK(read_file(project / "dist/SHA256SUMS") != sums);
    const RunSummary repaired{project, "build --cache-dir .cache/d --set round=4", EmptyEngine{}.with(env)};
    CHECK(repaired.ran == Strings{"build"});
    CHECK(project.manifest().images.at(0).id == remade);
}

}  // namespace slipway::test
