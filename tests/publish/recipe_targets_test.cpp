#include <list>

#include "harness/containers.hpp"
#include "harness/keyring.hpp"
#include "harness/servers.hpp"
#include "publish/upload_bench.hpp"

// The recipe's `sign` and `publish` sections, through the program.
namespace slipway::test {
namespace {

constexpr const char* hello_recipe = R"(name: hello
version: 1.0.0
source: {path: src}
environment: {distro: debian-12}
build:
  run: |
    mkdir -p "$DESTDIR$PREFIX/bin"
    cp hello "$DESTDIR$PREFIX/bin"
    env
packages: {deb: {}, stgz: {}, archive: {file: docs.tar.gz}}
verify:
  - run: env && hello
)";

}  // namespace

TEST_CASE("mistakes in the publish section are reported together, each with its place") {
    const TempDir dir;
    write_file(dir / "src/hello", "");
    write_file(dir / "slipway.yaml", hello_recipe + std::string{R"(sign: {key: '${{ env.UNSET_KEY }}'}
publish:
  github: {repository: a/b, tag: 'a b'}
  gitea: {url: 'https://me:hunter2@example.org', repository: a/b}
  bucket: https://example.org/bucket
  folder: s3://bucket
  branch: {name: pages, from: docs, into: ../up}
  apt: {region: eu}
  pip: site
)"});
    const ProcessResult result = slipway_in(dir.path(), {"plan"});
    CHECK(result.exit_code == 2);
    CHECK_THAT(result.err, Contains("the signing key is empty") && Contains("cannot be the name of a tag") &&
                               Contains("without credentials") && Contains("is not a place in a bucket") &&
                               Contains("is not a folder") && Contains("cannot hold '..'") &&
                               Contains("one of 'folder' and 'url'") && Contains("needs wheel packages"));
    for (const int line : {13, 15, 16, 17, 18, 19, 20, 21})
        CHECK_THAT(result.err, Contains(fmt::format("slipway.yaml:{}:", line)));
}

TEST_CASE_METHOD(UploadBench, "a release reaches every target, and no token reaches a file, a container or a program") {
    const Keyring keyring{"ed25519", "secret-passphrase"};
    env.insert({{"SLIPWAY_SIGNING_PASSPHRASE", "secret-passphrase"},
                {"GITEA_TOKEN", "secret-gitea"},
                {"AWS_SECRET_ACCESS_KEY", "secret-aws"}});
    write_file(dir / "src/hello", "#!/bin/sh\necho hello\n", 0755);
    write_file(dir / "slipway.yaml", hello_recipe + std::string{R"(sign: {key: releases@example.org}
publish:
  github: {repository: example/saxpy, notes: generate}
  folder: site/${{ version }}
  apt: site/apt
  branch: {name: pages, from: docs.tar.gz, repository: pages.git}
  install-script: true
)"});
    // Each program that Slipway runs leaves its arguments and environment behind.
    git_shell(dir.path(), R"(git init -q --bare pages.git; mkdir spies
        for name in git gpg podman docker cp; do
            real=$(type -P $name) || continue
            printf '#!/bin/sh\n{ echo "%s $*"; env; } >> %s/seen\nexec %s "$@"\n' $name $PWD $real > spies/$name; chmod +x spies/$name
        done)");
    env["PATH"] = (dir / "spies").string() + ":" + environment_variable("PATH");
    github.fail(Fault::half_made_asset, 1);
    const ProcessResult first = slipway_in(dir.path(), {"release"}, env);
    CAPTURE(first.err);
    REQUIRE(first.ok());
    const Variables uploaded = github.only_release().contents();
    CHECK(uploaded.size() == 7);
    for (const auto& [name, content] : uploaded) {
        CHECK((read_file(dir / "dist" / name) == content));
        CHECK((read_file(dir / "site/1.0.0" / name) == content));
    }
    CHECK_THAT(uploaded.at("install.sh"), Contains("/example/saxpy/releases/download/v1.0.0"));
    CHECK(fs::exists(dir / "site/apt/debian-12/InRelease"));
    CHECK_THAT(git_shell(dir / "pages.git", "git ls-tree -r pages"), Contains("bin/hello"));

    const std::size_t writes = github.writes();
    const ProcessResult second = slipway_in(dir.path(), {"release", "--json"}, env);
    CHECK(github.writes() == writes);
    CHECK_THAT(second.out, Contains("\"unchanged\"") && !Contains("\"uploaded\"") && !Contains("\"replaced\""));

    write_file(dir / "printed", first.out + first.err + second.out + second.err + github.only_release().notes);
    CHECK_THAT(shell(dir.path(), "grep -hoE '^(git|gpg|podman|docker) ' seen | sort -u"),
               Contains("git") && Contains("gpg"));
    CHECK_THAT(shell(dir.path(), "cat dist/logs/*/build.log"), Contains("PATH="));
    CHECK(shell(dir.path(), "grep -rlE 'secret-(passphrase|gitea|aws)|" + env["GITHUB_TOKEN"] + "' . || true").empty());
}

TEST_CASE("apt, dnf, zypper and pip install and upgrade saxpy from its signed repositories, and refuse tampering",
          "[slow]") {
    const TempDir dir;
    const Keyring keyring;
    const FileServer server{dir / "site"};
    copy_tree(checkout() / "recipes/saxpy", dir / "recipes/saxpy");
    copy_tree(checkout() / "patches", dir / "patches");
    const fs::path recipe = dir / "recipes/saxpy/slipway.yaml";
    write_file(recipe,
               read_file(recipe) +
                   "sign: {key: releases@example.org}\npublish: {apt: ../../site, rpm: ../../site, pip: ../../site}\n");
    const auto release = [&](const std::string& version) {
        shell(dir.path(), R"(grep -rl '1\.4\.[0-9]' recipes | xargs sed -i 's/1\.4\.[0-9]/)" + version + "/'");
        output_of(
            slipway_command(dir.path(), {"release", recipe, "--only", "debian-12-py3.11", "--only", "debian-12-dnf"}));
    };

    struct Client {
        std::string distro, set_up, install, upgrade, remove, version, refusal;
    };
    const std::string rpm_repository = fmt::format(
        "rpm --import key.asc; mkdir -p $folder; printf '%s\\n' [saxpy] name=saxpy baseurl={0}/debian-12-dnf "
        "gpgcheck=1 "
        "repo_gpgcheck=1 pkg_gpgcheck=1 gpgkey={0}/debian-12-dnf/key.asc > $folder/saxpy.repo",
        server.url());
    const std::string pip = fmt::format("/venv/bin/pip --isolated install --no-cache-dir -i {}/cpu/ ", server.url());
    const std::string version = "/opt/saxpy/bin/saxpy --version";
    const std::vector<Client> clients{
        {"debian-12",
         fmt::format("cp key.asc /etc/apt/saxpy.asc; rm -f /etc/apt/sources.list /etc/apt/sources.list.d/*; "
                     "echo 'deb [signed-by=/etc/apt/saxpy.asc] {} debian-12/' > /etc/apt/sources.list",
                     server.url()),
         "apt-get update --error-on=any; apt-get install -y saxpy", "apt-get update; apt-get upgrade -y",
         "apt-get purge -y saxpy; apt-get clean", version, "Hash Sum mismatch"},
        {"debian-12-dnf", "folder=/etc/yum.repos.d; " + rpm_repository, "dnf -y install saxpy",
         "dnf -y --refresh upgrade saxpy", "dnf -y remove saxpy; dnf clean all", version, "checksum"},
        {"debian-12-zypper", "folder=/etc/zypp/repos.d; " + rpm_repository,
         "zypper -n refresh; zypper -n install saxpy", "zypper -n refresh; zypper -n update saxpy",
         "zypper -n remove saxpy; zypper clean --all", version, "Signature verification failed"},
        {"debian-12", "python3 -m venv /venv", pip + "saxpy", pip + "-U saxpy", "/venv/bin/pip uninstall -y saxpy",
         "/venv/bin/python -c 'import saxpy'; /venv/bin/pip freeze", "DO NOT MATCH THE HASHES"}};
    std::list<CleanContainer> containers;
    const auto for_each_client = [&](const std::function<void(const Client&, const CleanContainer&)>& check) {
        auto container = containers.begin();
        for (const Client& client : clients) {
            CAPTURE(client.install);
            check(client, *container++);
        }
    };
    for (const Client& client : clients) containers.emplace_back(client.distro, client.install.starts_with("/venv"));

    release("1.4.0");
    for_each_client([&](const Client& client, const CleanContainer& container) {
        fs::copy(dir / "site/debian-12/key.asc", container.folder());
        CHECK_THAT(container.shell(fmt::format("{{ {}; {}; }} >&2; {}", client.set_up, client.install, client.version)),
                   Contains("1.4.0"));
    });
    release("1.4.1");
    for_each_client([&](const Client& client, const CleanContainer& container) {
        CHECK_THAT(container.shell(
                       fmt::format("{{ {}; }} >&2; {}; {{ {}; }} >&2", client.upgrade, client.version, client.remove)),
                   Contains("1.4.1"));
    });
    CHECK(shell(dir / "site", "ls */*1.4.0*.{deb,rpm} */*/*1.4.0*.whl | wc -l") == "3\n");

    shell(dir / "site",
          "for file in */*.{deb,rpm} */*/*.whl; do printf XX | dd of=$file bs=1 seek=3000 conv=notrunc; done");
    for_each_client([&](const Client& client, const CleanContainer& container) {
        const ProcessResult result = container.run(client.install);
        CHECK_FALSE(result.ok());
        CHECK_THAT(result.out + result.err, Contains(client.refusal));
    });

    shell(dir / "site",
          "sed -i 's/^Suite:/Label: x\\n&/' debian-12/InRelease; echo >> debian-12-dnf/repodata/repomd.xml");
    const Strings refreshes{"apt-get update --error-on=any", "dnf clean all; dnf -y install saxpy",
                            "zypper -n refresh --force"};
    auto container = containers.begin();
    for (const std::string& refresh : refreshes) {
        const ProcessResult result = (container++)->run(refresh);
        CHECK_FALSE(result.ok());
        CHECK_THAT(lower(result.out + result.err), Contains("signature"));
    }
}

}  // namespace slipway::test
