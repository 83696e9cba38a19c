#include "harness/servers.hpp"
#include "publish/release_bench.hpp"

namespace slipway::test {
namespace {

struct InstallBench : ReleaseBench {
    FileServer server{dir / "site"};

    InstallBench() {
        begin("1.0");
        const std::string here = run(R"(. /etc/os-release; printf %s "$ID-$VERSION_ID")");
        for (const char* rocm : {"none", "6.2", "6.2.4", "6.10"}) pack(Format::stgz, here, rocm);
        pack(Format::stgz, "rocky-9", "6.2");
        spec.stores = {{dir / "site/it's"}};
        spec.install_script = {server.url() + "/it's"};
        release();
    }

    // As after `curl ... |`, on a machine with this ROCm.
    [[nodiscard]] ProcessResult install(const std::string& rocm, const std::string& flags = "") const {
        write_file(dir / "rocm/.info/version", rocm + "-66\n");
        return run_process({.argv = words("sh -s -- " + flags),
                            .env = {{"ROCM_PATH", dir / "rocm"}, {"no_proxy", "127.0.0.1"}},
                            .folder = dir.path(),
                            .input = read_file(dir / "site/it's/install.sh")});
    }
};

}  // namespace

TEST_CASE_METHOD(InstallBench, "install.sh picks the installer for the machine's distro and ROCm") {
    const auto installed = [&](const std::string& rocm, const std::string& flags = "") {
        const ProcessResult result = install(rocm, flags);
        CAPTURE(result.err);
        CHECK(result.ok());
        return trim(run("'usual prefix/bin/hello'"));
    };
    CHECK(installed("6.2.4").ends_with("rocm6.2.4"));
    CHECK(installed("6.2.0").ends_with("rocm6.2"));
    CHECK(installed("6.10.1").ends_with("rocm6.10"));
    CHECK(installed("6.2.0", "--rocm none").ends_with("rocmnone"));
    CHECK(installed("6.2.1", "--distro=rocky-9.4") == "1.0 rocky-9-rocm6.2");
    CHECK(run("sh dist/install.sh --prefix 'a  b' --rocm none >&2; 'a  b/bin/hello'").ends_with("rocmnone\n"));
    CHECK(run("shellcheck dist/install.sh").empty());
}

TEST_CASE_METHOD(InstallBench, "install.sh lists the choices when none fits, and refuses a changed installer") {
    CHECK_THAT(install("6.1.0").err, Contains("no installer fits") && Contains("(rocky-9, ROCm 6.2, noarch)"));
    CHECK_THAT(install("6.2.1").err, Contains("several installers fit"));
    CHECK(install("6.2.0", "--prefix").exit_code == 2);
    run("for file in site/*/hello*; do echo >> \"$file\"; done");
    CHECK_THAT(install("6.2.0").err, Contains("does not have the SHA-256"));
    CHECK_FALSE(fs::exists(dir / "usual prefix"));
}

}  // namespace slipway::test
