#include <nlohmann/json.hpp>

#include "harness/bucket_server.hpp"
#include "harness/containers.hpp"
#include "harness/github.hpp"
#include "harness/image_registry.hpp"
#include "harness/project.hpp"
#include "harness/sources.hpp"
#include "package/inspect.hpp"

namespace slipway::test {

// The recipes of recipes/ themselves, with small sources, Debian's images and servers on loopback.
namespace {

struct Twin : Project {
    GithubStandIn github;
    Variables env = github.env();

    // Commits the folder, with a submodule at each of the paths.
    void commit_upstream(const std::string& submodules, const std::string& tag) const {
        git_shell(path(), fmt::format(R"(git init -q part; (cd part; echo 'int part = 1;' >part.h; commit)
cd upstream; git init -q -b main; find . -name '*.sh' -exec chmod +x {{}} +
for path in {}; do git -c protocol.file.allow=always submodule -q add ../part $path; done
commit; git tag {})",
                                      submodules, tag));
    }

    // Gives each image that the recipe pins by digest the digest of Debian's.
    void pin_debian_image() const {
        const std::string digest =
            trim(shell("podman image inspect --format '{{.Digest}}' " + CleanContainer{"debian-12"}.image()));
        shell("sed -i -E 's#[a-z.]+/[a-z0-9_/-]+@sha256:[0-9a-f]+#localhost/slipway@" + digest + "#' slipway.yaml");
    }
};

bool has_micromamba() {
    if (!find_program("micromamba")) skip("micromamba is not on PATH");
    return find_program("micromamba").has_value();
}

}  // namespace

TEST_CASE_METHOD(Twin,
                 "the twin of omnitrace: CPack's installers with several Pythons on a draft, and the docs on a branch",
                 "[slow]") {
    if (!has_micromamba()) return;
    use_recipe("omnitrace/slipway.yaml");
    edit("slipway.yaml", "autoconf, automake, bison, bzip2, doxygen, flex, git, libtool, texinfo",
         "dpkg-dev, file, rpm");
    // The docs are built in the first cell.
    edit("slipway.yaml", "[ubuntu-18.04, ubuntu-20.04,", "[ubuntu-20.04, ubuntu-18.04,");
    edit("slipway.yaml", "[3.6, 3.7, 3.8, 3.9, 3.10]", "[3.6, 3.11]");
    edit("slipway.yaml", "{0}3.7;{0}3.8;{0}3.9;{0}3.10", "{0}3.11");
    const std::string overlay = "\nvars: {python: 3.11}\nsetup: {}\nrocm: [{from: 4.5, prefix: /usr}]\n";
    write("distros/ubuntu-20.04.yaml", "extends: debian-12" + overlay);
    write("distros/opensuse-15.4.yaml", "extends: debian-12-zypper" + overlay);
    write("upstream/main.c", "#include \"external/part/part.h\"\nint main(void) { return part - 1; }\n");
    write("upstream/source/docs/update-docs.sh", "#!/bin/sh\nmkdir docs; echo manual >docs/index.html\n");
    write("upstream/CMakeLists.txt", R"cmake(cmake_minimum_required(VERSION 3.18)
project(omnitrace C)
foreach(name omnitrace omnitrace-avail)
  add_executable(${name} main.c)
  install(TARGETS ${name})
endforeach()
foreach(root IN LISTS OMNITRACE_PYTHON_ROOT_DIRS)
  get_filename_component(python ${root} NAME)
  execute_process(COMMAND ${root}/bin/${python} -c "import sys; print(sys.version_info[1])" OUTPUT_FILE ${CMAKE_BINARY_DIR}/${python}-hip-${OMNITRACE_USE_HIP})
  install(FILES ${CMAKE_BINARY_DIR}/${python}-hip-${OMNITRACE_USE_HIP} DESTINATION lib)
endforeach()
set(CPACK_PACKAGE_CONTACT "Twin <twin@example.org>")
include(CPack)
)cmake");
    commit_upstream("external/part", "v1.7.3");
    github.edit([](GithubState& state) { state.repository = "ROCm/omnitrace"; });
    succeeds(
        "release --tag v1.7.3 --set repository=upstream --only ubuntu-20.04 --only ubuntu-20.04-rocm5.1 --only "
        "opensuse-15.4",
        env);
    CHECK(github.only_release().draft);
    CHECK(github.only_release().notes == "## What's Changed");
    CHECK(github.only_release().assets.size() == 7);
    CHECK(shell("git -C upstream show gh-pages:index.html") == "manual\n");
    CHECK(shell("sh dist/omnitrace-1.7.3-ubuntu-20.04-ROCm-50100-PAPI-OMPT-Python3.sh --skip-license >/dev/null; grep "
                ". lib/*") == "lib/python3.11-hip-true:11\nlib/python3.6-hip-true:6\n");
}

TEST_CASE_METHOD(Twin, "the twin of triton: patches by URL, and wheels on a draft in another repository", "[slow]") {
    if (!has_micromamba()) return;
    use_recipe("triton/slipway.yaml");
    edit("slipway.yaml", "[37, 38, 39, 310, 311, 312]", "[311, 314]");
    edit("slipway.yaml", "distro: manylinux2014, arch: x86_64", "distro: debian-12, packages: [cmake]");
    write("upstream/python/setup.py",
          "from setuptools import *\nsetup(name='triton', version='2.1.0', packages=['triton'], "
          "ext_modules=[Extension('triton._c', ['c.c'])])\n");
    write("upstream/python/c.c",
          "#include <Python.h>\nstatic PyModuleDef m = {PyModuleDef_HEAD_INIT, \"_c\"};\nPyMODINIT_FUNC "
          "PyInit__c(void) { return PyModule_Create(&m); }\n");
    write("upstream/python/triton/__init__.py", "from . import _c, first, second\n");
    for (const char* name : {"first", "second"})
        write(fmt::format("www/{}.patch", name),
              fmt::format("--- /dev/null\n+++ b/python/triton/{}.py\n@@ -0,0 +1 @@\n+pass\n", name));
    commit_upstream("", "v2.1.0");
    const FileServer server{*this / "www"};
    github.edit([](GithubState& state) { state.repository = "example/triton-wheels"; });
    succeeds("release --set repository=upstream --set patches=" + server.url(), env);
    CHECK(github.only_release().tag == "v2.1.0");
    CHECK(github.only_release().assets.size() == 3);
    CHECK(manifest().cells.at(0).source.epoch == git_shell_time);
}

TEST_CASE_METHOD(Twin, "the twin of rocm-wheels: two stages from an index that lags, in an image and natively",
                 "[slow]") {
    use_recipe("rocm-wheels/slipway.yaml");
    pin_debian_image();
    edit("slipway.yaml", "[/dev/kfd, /dev/dri]", "['/dev/zero:/dev/kfd']");
    edit("slipway.yaml", "/etc/podinfo/gha-gpu-isolation-settings", "settings");
    edit("slipway.yaml", "retry-wait: 30s", "retry-wait: 2s");
    edit("slipway.yaml", "  python: ${{",
         "  distro: ${{ inputs.image != 'none' && 'debian-12' || '' }}\n  python: ${{");
    write("settings", "FROM_FILE=yes\n");
    // It passes only with `devel`, so the first stage fails.
    write_file(*this / "tree/bin/rocm-sdk",
               "#!/bin/sh\necho \"sees ${FROM_FILE:-no} $(ls /dev/kfd) $(id -G)\"; pip show -q sdk-devel\n", 0755);
    const std::string pack = shell_quote(SLIPWAY_BINARY) + " pack --version 7.1 --format wheel ";
    shell(fmt::format(R"(mkdir other; touch other/file
for name in libraries devel device-gfx942; do {0} other --name sdk-$name --out late/sdk-$name; extras+=(--extra $name=sdk-$name); done
{0} tree --name rocm --out late/rocm "${{extras[@]}}"
for folder in late/*; do (cd $folder; printf '<a href="%s">wheel</a>' *.whl >index.html); done)",
                      pack));
    const FileServer server{*this / "www"};
    const std::jthread uploader{[&](const std::stop_token& stop) {
        const fs::path log = *this / "dist/logs/debian-12-py3.11/verify.log";
        while (!stop.stop_requested() && !(fs::exists(log) && contains(read_file(log), "Trying again")))
            std::this_thread::sleep_for(std::chrono::milliseconds{100});
        fs::rename(*this / "late", *this / "www/simple");
    }};
    const std::string verify =
        "verify --set python=3.11 --set rocm-version=7.1 --set index-url=" + server.url() + "/simple/";
    CHECK_THAT(fails(verify), Contains("error: rocm-sdk test with libraries: exit 1") &&
                                  !Contains("error: rocm-sdk test with libraries,devel"));
    CHECK_THAT(read_file(*this / "dist/logs/debian-12-py3.11/verify.log"),
               Contains("Trying again") && Contains("sdk-device-gfx942==7.1") && Contains("sdk-devel==7.1") &&
                   Contains("sees yes /dev/kfd 0 ") && Contains(" 992"));
    fails(verify + " --set image=none");
    CHECK_THAT(read_file(*this / "dist/logs/rocm-wheels-py3.11/verify.log"),
               Contains("sdk-devel==7.1") && Contains("sees no"));
}

TEST_CASE_METHOD(Twin,
                 "the twins of iree: part of an archive from a bucket in, cross-built archives and their URLs out",
                 "[slow]") {
    const auto weed = conda_program("seaweedfs", "weed");
    if (!weed) return;
    const std::string name = "iree-github-actions-presubmit-artifacts";
    const BucketServer bucket{*weed, name};
    shell(
        "mkdir -p build-dir/install/bin; echo compiled >build-dir/install/bin/iree-compile; touch build-dir/large.o; "
        "tar -caf host.tar.zst build-dir");
    REQUIRE(bucket.send("PUT", "/77/1/host%2B1.tar.zst", read_file(*this / "host.tar.zst")).ok());
    const std::string start = "#!/bin/bash -e\ntest ! -e build-dir/large.o -a ! -e third_party/llvm/part.h\n";
    const std::string tools =
        start +
        R"sh(mkdir $1/tools; echo "$IREE_TARGET_ARCH $BUILD_PRESET $(cat $IREE_HOST_BIN_DIR/*)" | tee $1/tools/{build_config.txt,other}
echo 'int main(void) { return part; }' | ${CC:-gcc} -include third_party/tracy/part.h -xc - -o $1/tools/iree-benchmark-module)sh";
    for (const char* script : {"build_runtime.sh", "build_riscv.sh"})
        write(fs::path{"upstream/build_tools/cmake"} / script, tools);
    write("upstream/build_tools/cmake/build_e2e_test_artifacts.sh",
          start + "mkdir $1/e2e_test_artifacts; touch $1/.ninja_log $1/e2e_test_artifacts/{a.vmfb,a.tflite}");
    commit_upstream("third_party/{benchmark,cpuinfo,flatcc,tracy,llvm}", "any");
    env = {{"AWS_ENDPOINT_URL_S3", bucket.url},
           {"GS_ACCESS_KEY_ID", "writer"},
           {"GS_SECRET_ACCESS_KEY", "writer-secret"},
           {"GITHUB_OUTPUT", *this / "outputs"},
           {"GITHUB_EVENT_NAME", "pull_request"},
           {"GITHUB_RUN_ID", "77"},
           {"GITHUB_RUN_ATTEMPT", "2"}};
    const std::string inputs =
        fmt::format(" --set repository=upstream --set host-build=gs://{}/77/1/host+1.tar.zst", name);
    const auto download = [&](const std::string& file) {
        const auto urls = nlohmann::json::parse(shell("sed -n 's/^urls=//p' outputs | tail -n 1"));
        shell("curl -fsSO " + urls.at(file).get<std::string>());
        return *this / file;
    };

    use_recipe("iree/suites.yaml");
    pin_debian_image();
    // A public bucket needs no key.
    succeeds("build" + inputs, {{"AWS_ENDPOINT_URL_S3", bucket.url}});
    succeeds("release" + inputs, env);
    CHECK_THAT(shell("tar -tf " + download("e2e-test-artifacts.tar").string()),
               Contains("a.vmfb") && !Contains("tflite") && !Contains("ninja"));
    CHECK_THAT(read_file(*this / "outputs"), Contains("gs://" + name + "/77/2/suites/build-log.tar.gz"));

    use_recipe("iree/tools.yaml");
    pin_debian_image();
    edit("slipway.yaml",
         "  runner:", "  packages: [gcc, libc6-dev, gcc-riscv64-linux-gnu, libc6-dev-riscv64-cross]\n  runner:");
    succeeds("release --out tools --only *riscv* --only *-" + host_architecture() + "-*" + inputs, env);
    CHECK_THAT(
        shell("mkdir got; tar -C got -xf " + download("linux-riscv_64-benchmark-with-tracing-tools.tar").string() +
              "; find got -type f -exec file {} + -exec grep -ha '^riscv_64' {} +"),
        Contains("RISC-V") && Contains("riscv_64 benchmark-with-tracing compiled") && !Contains("other"));
}

TEST_CASE_METHOD(Twin, "the twin of tripy: docs, coverage and a benchmark gate, in an image from a registry",
                 "[slow]") {
    const ImageRegistry registry;
    for (const char* file : {"slipway.yaml", "Dockerfile", "pyproject.toml"})
        write(file, read_file(checkout() / "recipes/tripy" / file));
    edit("Dockerfile", "docker.io/library/debian:12", CleanContainer{"debian-12"}.image());
    edit("pyproject.toml", "[project]", "# " + random_name() + "\n[project]");
    edit("slipway.yaml", "  container: {gpus: all}\n", "");
    edit("slipway.yaml", "registry: {repository:", "registry: {insecure: true, repository:");
    write("tripy/__init__.py", "import time\ndef work():\n    time.sleep(0.05)\n");
    write("tests/test_work.py", "import tripy\ndef test_work():\n    tripy.work()\n");
    write("tests/performance/test_speed.py", "import tripy\ndef test_speed(benchmark):\n    benchmark(tripy.work)\n");
    write("docs/conf.py", "");
    write("docs/generate_rsts.py",
          "import os\nos.makedirs('build/doc_sources')\nopen('build/doc_sources/index.rst', "
          "'w').write('Tripy\\n=====\\n')\n");
    git_shell(
        path(),
        R"(git init -q --bare .origin; git init -q; git remote add origin "$PWD/.origin"; printf '.*\ndist\n' >.gitignore; commit)");
    env.insert(registry.login.begin(), registry.login.end());
    env["GITHUB_REPOSITORY"] = "example/saxpy";
    const std::string release = "release --set registry=" + registry.address + "/team/tripy";
    succeeds(release, env);
    CHECK_THAT(shell("cat dist/kept/docs/build/docs/index.html dist/kept/tests/coverage.xml"),
               Contains("<h1>Tripy") && Contains("<coverage"));

    shell("podman rmi \"localhost/slipway:$(grep -oP '^pushed .*:\\K.*' dist/logs/tripy/Dockerfile.log)\"");
    git_shell(path(), "sed -i s/0.05/0.5/ tripy/__init__.py; commit");
    CHECK_THAT(fails(release, env), Contains("tests/performance/test_speed.py::test_speed takes"));
    CHECK_THAT(read_file(*this / "dist/logs/tripy/Dockerfile.log"), Contains("pulled "));
    CHECK(github.comments_on(trim(shell("git rev-parse HEAD"))).size() == 1);
    CHECK(shell("git -C .origin rev-list --count benchmarks") == "1\n");
}

}  // namespace slipway::test
