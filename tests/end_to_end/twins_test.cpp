#include <nlohmann/json.hpp>

#include "harness/bucket_server.hpp"
#include "harness/containers.hpp"
#include "harness/github.hpp"
#include "harness/image_registry.hpp"
#include "harness/project.hpp"
#include "harness/sources.hpp"

namespace slipway::test {

// The recipes of recipes/ themselves, with small sources, Debian's images and servers on loopback. The project's
// scripts are stand-ins that say how they were called.
namespace {

struct Twin : Project {
    GithubStandIn github;
    Variables env = github.env();

    // It prints its name, its arguments and the named variables, and then runs `body`.
    void write_script(const fs::path& file, const std::string& variables, const std::string& body = {}) const {
        std::string call = "${0##*/}$(for word; do printf ' <%s>' \"$word\"; done)";
        for (const std::string& name : words(variables)) call += fmt::format(" {0}=${{{0}-unset}}", name);
        write_file(*this / file, fmt::format("#!/bin/bash -e\necho \"called {}\"\n{}\n", call, body), 0755);
    }

    // What they printed in those logs, up to where a log repeats a failure.
    [[nodiscard]] Strings calls(const std::string& logs) const {
        return words(shell("sed -n '/that failed, again/q; s/^called //p' " + logs), "\n");
    }

    // Makes this folder a checkout, with an origin of its own.
    void commit_project() const {
        git_shell(path(), R"(git init -q --bare .origin; git init -q -b main; git remote add origin "$PWD/.origin"
printf '.*\n!.gitmodules\ndist*\n' >.gitignore; commit)");
    }

    // Gives each image that the recipe pins by digest the digest of Debian's.
    void pin_debian_image(const std::string& file) const {
        const std::string digest =
            trim(shell("podman image inspect --format '{{.Digest}}' " + CleanContainer{"debian-12"}.image()));
        shell("sed -i -E 's#[a-z.]+/[a-z0-9_/-]+@sha256:[0-9a-f]+#localhost/slipway@" + digest + "#' " + file);
    }

    void build_on_this_machine(const std::string& file) const {
        edit(file, "machine: x86_64", "machine: " + host_architecture());
    }
};

}  // namespace

TEST_CASE_METHOD(Twin, "the twin of omnitrace: its scripts make and test the installers, and the docs go to a branch",
                 "[slow]") {
    use_recipe("omnitrace/slipway.yaml");
    build_on_this_machine("slipway.yaml");
    const std::string overlay = "\nvars: {python: 3.11}\nsetup: {}\nrocm: [{from: 4.5, prefix: /usr}]\n";
    write("distros/ubuntu-18.04.yaml", "extends: debian-12" + overlay);
    write("distros/opensuse-15.4.yaml", "extends: debian-12-zypper" + overlay);
    write_script("docker/build-docker.sh", "GIT_DISCOVERY_ACROSS_FILESYSTEM");
    write_script("docker/build-docker-release.sh", "", R"sh(cd ..; cmake -S . -B build-release; cd build-release
cpack -G STGZ -B stgz -D CPACK_PACKAGE_FILE_NAME="omnitrace-1.7.3-$2-$4-$6"
if [[ $2 == ubuntu ]]; then
    cpack -G DEB -B deb -D CPACK_PACKAGE_FILE_NAME="omnitrace_1.7.3-$2-$4-$6"
else
    cpack -G RPM -B rpm -D CPACK_PACKAGE_FILE_NAME="omnitrace-1.7.3-$2-$4-$6"
fi
rm -r ./*/_CPack_Packages)sh");
    write_script("docker/test-docker-release.sh", "", R"(test -s "${!#}" -a ! -e build-release)");
    write_script("source/docs/update-docs.sh", "", "mkdir ../../docs; echo manual >../../docs/index.html");
    write_script(".bin/conda", "", R"(if [[ $1 == run ]]; then "${@:4}"; fi)");
    write_script(".bin/sudo", "", R"("$@")");
    write("omnitrace", "#!/bin/sh\n");
    write("CMakeLists.txt", R"cmake(cmake_minimum_required(VERSION 3.18)
project(omnitrace VERSION 1.7.3 LANGUAGES NONE)
install(PROGRAMS omnitrace DESTINATION bin)
set(CPACK_PACKAGING_INSTALL_PREFIX /opt/omnitrace)
set(CPACK_PACKAGE_CONTACT "Twin <twin@example.org>")
include(CPack)
)cmake");
    commit_project();
    github.edit([](GithubState& state) { state.repository = "AMDResearch/omnitrace"; });
    env["GITHUB_REPOSITORY"] = "AMDResearch/omnitrace";
    env["PATH"] = (*this / ".bin:").string() + environment_variable("PATH");
    succeeds("release --tag v1.7.3 --only ubuntu-18.04 --only ubuntu-18.04-rocm5.1 --only opensuse-15.4", env);

    const std::string ubuntu = " <--distro> <ubuntu> <--versions> <18.04> <--rocm-versions> <5.1>";
    CHECK(calls("dist/logs/ubuntu-18.04-rocm5.1/{build,checks}.log") ==
          Strings{"build-docker.sh" + ubuntu + " GIT_DISCOVERY_ACROSS_FILESYSTEM=1",
                  "build-docker-release.sh" + ubuntu + " <--> <--rocm> <+python>", "sudo <rm> <-rf> <build-release>",
                  "test-docker-release.sh" + ubuntu + " <--> <--stgz> <omnitrace-1.7.3-ubuntu-18.04-5.1.sh>",
                  "test-docker-release.sh" + ubuntu + " <--> <--deb> <omnitrace_1.7.3-ubuntu-18.04-5.1.deb>"});
    const std::string suse = " <--distro> <opensuse> <--versions> <15.4> <--rocm-versions> <0.0>";
    const Strings on_suse = calls("dist/logs/opensuse-15.4/{build,checks}.log");
    CHECK(has(on_suse, "build-docker-release.sh" + suse + " <--> <--core> <+python>"));
    CHECK(on_suse.back() == "test-docker-release.sh" + suse + " <--> <--rpm> <omnitrace-1.7.3-opensuse-15.4-0.0.rpm>");
    CHECK_THAT(join(calls("dist/logs/ubuntu-18.04/checks.log"), "\n"),
               Contains("conda <env> <create> <-n> <omnitrace-docs> <-f> <environment.yml>\n") &&
                   Contains("\nupdate-docs.sh"));
    CHECK(github.only_release().draft);
    CHECK(github.only_release().notes == "## What's Changed");
    CHECK(
        join(keys_of(github.only_release().contents()), " ") ==
        "SHA256SUMS omnitrace-1.7.3-opensuse-15.4-0.0.rpm omnitrace-1.7.3-opensuse-15.4-0.0.sh "
        "omnitrace-1.7.3-ubuntu-18.04-0.0.sh omnitrace-1.7.3-ubuntu-18.04-5.1.sh omnitrace_1.7.3-ubuntu-18.04-0.0.deb "
        "omnitrace_1.7.3-ubuntu-18.04-5.1.deb");
    CHECK(shell("git -C .origin show gh-pages:docs/index.html") == "manual\n");
}

TEST_CASE_METHOD(Twin, "the twin of triton: patches by URL, and wheels on a draft in another repository", "[slow]") {
    if (!find_program("micromamba")) return skip("micromamba is not on PATH");
    use_recipe("triton/slipway.yaml");
    build_on_this_machine("slipway.yaml");
    edit("slipway.yaml", "[37, 38, 39, 310, 311, 312]", "[311, 314]");
    edit("slipway.yaml", "distro: manylinux2014", "distro: debian-12");
    write("triton-lang/triton/python/setup.py", R"py(import os
from setuptools import *
open('triton/seen', 'w').write('{CIBUILDWHEEL} {SOURCE_DATE_EPOCH}'.format(**os.environ))
setup(name='triton', version='2.3.1', packages=['triton'], package_data={'triton': ['seen', 'patched']},
      ext_modules=[Extension('triton._c', ['c.c'])])
)py");
    write("triton-lang/triton/python/c.c",
          "#include <Python.h>\nstatic PyModuleDef m = {PyModuleDef_HEAD_INIT, \"_c\"};\nPyMODINIT_FUNC "
          "PyInit__c(void) { return PyModule_Create(&m); }\n");
    write("triton-lang/triton/python/triton/__init__.py", "from . import _c\n");
    git_shell(*this / "triton-lang/triton",
              "git init -q -b release/2.3.x; commit; git checkout -q -b main; git rm -qr .; commit");
    const fs::path patches = "www/example/saxpy/0abc/patches/triton";
    write(patches / "0000-add-support-for-conversion-fp16-to-fp32.patch",
          "--- /dev/null\n+++ b/python/triton/patched\n@@ -0,0 +1 @@\n+first\n");
    write(patches / "0000-fix-max-ptx-version.patch",
          "--- a/python/triton/patched\n+++ b/python/triton/patched\n@@ -1 +1,2 @@\n first\n+second\n");
    const FileServer server{*this / "www"};
    edit("slipway.yaml", "https://raw.githubusercontent.com", server.url());
    env.insert({{"GITHUB_SERVER_URL", "file://" + path().string()},
                {"GITHUB_REPOSITORY", "example/saxpy"},
                {"GITHUB_SHA", "0abc"}});
    succeeds("release --set tag_name=v2.3.1", env);
    CHECK(github.only_release().tag == "v2.3.1");
    CHECK(github.only_release().draft);
    CHECK(github.only_release().assets.size() == 3);
    CHECK(shell("unzip -p dist/triton-2.3.1-cp311-*.whl triton/patched triton/seen") ==
          fmt::format("first\nsecond\n1 {}", git_shell_time));
}

TEST_CASE_METHOD(Twin, "the twin of rocm-wheels: its scripts install in two stages, in an image and natively",
                 "[slow]") {
    use_recipe("rocm-wheels/slipway.yaml");
    pin_debian_image("slipway.yaml");
    edit("slipway.yaml", "[/dev/kfd, /dev/dri]", "['/dev/zero:/dev/kfd']");
    edit("slipway.yaml", "/etc/podinfo/gha-gpu-isolation-settings", "settings");
    edit("slipway.yaml", "  python: ${{",
         "  distro: ${{ inputs.container_image_url && 'debian-12' || '' }}\n  python: ${{");
    write("settings", "FROM_FILE=yes\n");
    const std::string start =
        "import os, subprocess, sys\nprint('called', os.path.basename(sys.argv[0]), *(f'<{word}>' for word in "
        "sys.argv[1:]), flush=True)\n";
    write("build_tools/github_actions/expand_amdgpu_families.py",
          start + "print('device_extras=device-gfx942', file=open(os.environ['GITHUB_OUTPUT'], 'a'))\n");
    write("build_tools/setup_venv.py",
          start + "subprocess.check_call([sys.argv[1] + '/bin/pip', 'install', sys.argv[3], sys.argv[4]])\n");
    // It passes only with `devel`, so the first stage fails.
    write_script("tree/bin/rocm-sdk", "FROM_FILE", "echo \"sees $(ls /dev/kfd) $(id -G)\"; pip show -q sdk-devel");
    const std::string pack = shell_quote(SLIPWAY_BINARY) + " pack --version 7.1 --format wheel ";
    shell(fmt::format(R"(mkdir other; touch other/file
for name in libraries devel device-gfx942; do {0} other --name sdk-$name --out www/sdk-$name; extras+=(--extra $name=sdk-$name); done
{0} tree --name rocm --out www/rocm "${{extras[@]}}"
for folder in www/*; do (cd $folder; printf '<a href="%s">wheel</a>' *.whl >index.html); done)",
                      pack));
    const FileServer server{*this / "www"};
    const std::string verify = "verify --set python_version=3.11 --set package_index_url=" + server.url();
    CHECK_THAT(fails(verify + " --set rocm_version=7.1"),
               Contains("error: rocm[libraries]: exit 1") && !Contains("error: rocm[libraries,devel]"));
    const std::string log = "dist/logs/debian-12-py3.11/verify.log";
    const auto setup = [&](const std::string& extras) {
        return fmt::format(
            "setup_venv.py </slipway/venv> <--packages> <rocm[{},device-gfx942]==7.1> <--index-url={}> <--find-links=>",
            extras, server.url());
    };
    CHECK(calls(log) ==
          Strings{"expand_amdgpu_families.py <--amdgpu-families> <gfx94X-dcgpu> <--output-mode=device-extras>",
                  setup("libraries") + " <--activate-in-future-github-actions-steps>", "rocm-sdk <test> FROM_FILE=yes",
                  setup("libraries,devel"), "rocm-sdk <test> FROM_FILE=yes"});
    CHECK_THAT(read_file(*this / log), Contains("\nsdk-device-gfx942==7.1\n") && Contains("\nsdk-devel==7.1\n") &&
                                           Contains("sees /dev/kfd 0 ") && Contains(" 992"));

    fails(verify + " --set rocm_version=9");
    CHECK(calls(log).size() == 2);

    fails(verify + " --set rocm_version=7.1 --set container_image_url=");
    CHECK(calls("dist/logs/rocm-wheels-py3.11/verify.log").back() == "rocm-sdk <test> FROM_FILE=unset");
}

TEST_CASE_METHOD(Twin, "the twins of iree: archives from a bucket in, what its scripts build and the URLs out",
                 "[slow]") {
    const auto weed = conda_program("seaweedfs", "weed");
    if (!weed) return;
    const std::string name = "iree-github-actions-presubmit-artifacts";
    const BucketServer bucket{*weed, name};
    const TempDir earlier;
    git_shell(earlier.path(),
              R"(mkdir -p host/install/bin tf; echo compiled >host/install/bin/iree-compile; echo imported >tf/import
touch host/large.o; tar -caf host.tar.zst host; tar -cf tf.tar tf
git init -q part; cd part; echo 'int part = 1;' >part.h; commit; git update-server-info)");
    REQUIRE(bucket.send("PUT", "/77/1/host%2B1.tar.zst", read_file(earlier / "host.tar.zst")).ok());
    REQUIRE(bucket.send("PUT", "/77/1/tf.tar", read_file(earlier / "tf.tar")).ok());
    const FileServer submodules{earlier.path()};
    for (const char* file : {"common.yaml", "suites.yaml", "tools.yaml"}) {
        write(file, read_file(checkout() / "recipes/iree" / file));
        pin_debian_image(file);
    }
    build_on_this_machine("common.yaml");
    edit("common.yaml", "  runner:", "  packages: [git, gcc-riscv64-linux-gnu, libc6-dev-riscv64-cross]\n  runner:");
    write_script("build_tools/scripts/git/update_runtime_submodules.sh", "",
                 "git submodule update --init third_party/tracy");
    const std::string start =
        "test ! -e host/large.o -a ! -e third_party/llvm/part.h -a -e $IREE_HOST_BINARY_ROOT/bin/iree-compile\n";
    write_script("build_tools/cmake/build_benchmarks.sh",
                 "IREE_TF_BINARIES_DIR IREE_HOST_BINARY_ROOT BUILD_BENCHMARKS_DIR",
                 start + R"(test -e $IREE_TF_BINARIES_DIR/import
mkdir -p $BUILD_BENCHMARKS_DIR/benchmark_suites/{models,iree,TF/a-tf-model}; cd $BUILD_BENCHMARKS_DIR; touch log
cd benchmark_suites; touch models/a iree/a TF/{a.vmfb,a.tflite,a.mlir,a-tf-model/a})");
    write_script("build_tools/cmake/build_riscv.sh", "RISCV_ARCH BUILD_RISCV_DIR BUILD_PRESET IREE_HOST_BINARY_ROOT CC",
                 start + R"(mkdir -p $BUILD_RISCV_DIR/tools; touch $BUILD_RISCV_DIR/tools/other
echo 'int main(void) { return part; }' | riscv64-linux-gnu-gcc -include third_party/tracy/part.h -xc - -o $BUILD_RISCV_DIR/tools/iree-benchmark-module)");
    commit_project();
    git_shell(path(),
              fmt::format("for name in tracy llvm; do git submodule -q add {}/part/.git third_party/$name; done\n"
                          "commit; git submodule -q deinit --all",
                          submodules.url()));
    env = {{"AWS_ENDPOINT_URL_S3", bucket.url},
           {"GS_ACCESS_KEY_ID", "writer"},
           {"GS_SECRET_ACCESS_KEY", "writer-secret"},
           {"GITHUB_OUTPUT", earlier / "outputs"},
           {"GITHUB_EVENT_NAME", "pull_request"},
           {"GITHUB_RUN_ID", "77"},
           {"GITHUB_RUN_ATTEMPT", "2"}};
    const std::string inputs = fmt::format(
        " --set runner-group=g --set runner-env=e --set build-dir=host --set "
        "build-dir-gcs-artifact=gs://{}/77/1/host+1.tar.zst",
        name);
    const auto files_in_upload = [&](const std::string& file) {
        const auto output = [&](const std::string& key) {
            return nlohmann::json::parse(test::shell(earlier.path(), "sed -n 's/^" + key + "=//p' outputs | tail -n 1"))
                .at(file)
                .get<std::string>();
        };
        CHECK(output("uris") == fmt::format("gs://{}/77/2/{}", name, file));
        return words(shell("curl -fsS " + output("urls") + " | tar -t | grep -v '/$' | LC_ALL=C sort"));
    };

    const std::string suites = fmt::format(
        " suites.yaml{} --set tf-binaries-dir=tf --set tf-binaries-gcs-artifact=gs://{}/77/1/tf.tar", inputs, name);
    // A public bucket needs no key.
    succeeds("build" + suites, {{"AWS_ENDPOINT_URL_S3", bucket.url}});
    CHECK(calls("dist/logs/iree-suites/build.log") ==
          Strings{"update_runtime_submodules.sh",
                  "build_benchmarks.sh IREE_TF_BINARIES_DIR=tf IREE_HOST_BINARY_ROOT=host/install "
                  "BUILD_BENCHMARKS_DIR=build-benchmarks"});
    succeeds("release" + suites, env);
    CHECK(files_in_upload("benchmarks.tar") == Strings{"build-benchmarks/benchmark_suites/TF/a.vmfb"});

    succeeds("release tools.yaml --out dist-tools" + inputs, env);
    const auto tools = [](const std::string& folder, const std::string& preset) {
        return fmt::format(
            "build_riscv.sh RISCV_ARCH=rv64 BUILD_RISCV_DIR=riscv-rv64-benchmark-tools-dir/{} BUILD_PRESET={} "
            "IREE_HOST_BINARY_ROOT=host/install CC=unset",
            folder, preset);
    };
    CHECK(calls("dist-tools/logs/riscv-rv64/build.log") == Strings{"update_runtime_submodules.sh",
                                                                   tools("build", "benchmark"),
                                                                   tools("build-traced", "benchmark-with-tracing")});
    CHECK(files_in_upload("riscv-rv64-benchmarks-tools.tar") ==
          Strings{"riscv-rv64-benchmark-tools-dir/build-traced/tools/iree-benchmark-module",
                  "riscv-rv64-benchmark-tools-dir/build/tools/iree-benchmark-module"});
}

TEST_CASE_METHOD(Twin, "the twin of tripy: docs, tests and a benchmark gate at /tripy, in an image from a registry",
                 "[slow]") {
    const ImageRegistry registry;
    for (const char* file : {"slipway.yaml", "Dockerfile", "pyproject.toml"})
        write(fs::path{"tripy"} / file, read_file(checkout() / "recipes/tripy" / file));
    edit("tripy/Dockerfile", "docker.io/library/debian:12", CleanContainer{"debian-12"}.image());
    edit("tripy/Dockerfile", "ENV ", "ENV PATH=/tripy/bin:$PATH\nENV ");
    edit("tripy/pyproject.toml", "[project]", "# " + random_name() + "\n[project]");
    edit("tripy/slipway.yaml", "gpus: all, ", "");
    edit("tripy/slipway.yaml", "repository: ghcr.io", "insecure: true, repository: " + registry.address);
    for (const char* program : {"pytest", "sphinx-build"})
        write_script(fs::path{"tripy/bin"} / program, "PWD", R"(exec "/usr/bin/${0##*/}" "$@")");
    write("tripy/tripy/__init__.py", "import time\ndef work():\n    time.sleep(0.05)\n");
    write("tripy/.coveragerc", "");
    write("tripy/tests/test_work.py",
          "import pytest, tripy\ndef test_work():\n    assert tripy.__file__ == '/tripy/tripy/__init__.py'\n"
          "@pytest.mark.l1\ndef test_long():\n    assert False\n");
    write("tripy/tests/performance/test_speed.py",
          "import tripy\ndef test_speed(benchmark):\n    benchmark(tripy.work)\n");
    write("tripy/docs/conf.py", "");
    write("tripy/docs/generate_rsts.py",
          "import os\nos.makedirs('build/doc_sources')\nopen('build/doc_sources/index.rst', "
          "'w').write('Tripy\\n=====\\n')\n");
    commit_project();
    git_shell(path(), "git add -f tripy/.coveragerc; commit");
    env.insert(registry.login.begin(), registry.login.end());
    env["GITHUB_REPOSITORY"] = "example/saxpy";
    succeeds("release tripy --set push-image=true", env);
    CHECK(calls("dist/logs/tripy/checks.log") ==
          Strings{"sphinx-build <build/doc_sources> <build/docs> <-c> <docs/> <-j> <4> <-W> <-n> PWD=/tripy",
                  "pytest <--cov=tripy/> <--cov-config=.coveragerc> <tests/> <-v> <-m> <not l1> <-n> <4> "
                  "<--durations=15> <--ignore> "
                  "<tests/performance> PWD=/tripy",
                  "pytest <tests/performance> <-v> <-m> <not l1> <--benchmark-warmup=on> <--benchmark-json> "
                  "<benchmark.json> PWD=/tripy"});

    shell("podman rmi \"localhost/slipway:$(grep -oP '^pushed .*:\\K.*' dist/logs/tripy/Dockerfile.log)\"");
    git_shell(path(), "sed -i s/0.05/0.5/ tripy/tripy/__init__.py; commit");
    env["GITHUB_EVENT_NAME"] = "pull_request";
    CHECK_THAT(fails("release tripy", env), Contains("tests/performance/test_speed.py::test_speed takes"));
    CHECK_THAT(read_file(*this / "dist/logs/tripy/Dockerfile.log"), Contains("pulled "));
    CHECK(github.comments_on(trim(shell("git rev-parse HEAD"))).size() == 1);
    CHECK(shell("git -C .origin rev-list --count benchmarks") == "1\n");
}

}  // namespace slipway::test
