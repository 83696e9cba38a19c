#include <fmt/format.h>

#include <list>

#include "harness/containers.hpp"
#include "harness/keyring.hpp"
#include "harness/project.hpp"
#include "harness/servers.hpp"

namespace slipway::test {

TEST_CASE(
    "the example's diamond installs from its repositories for two ROCm versions, and its promotion upgrades the "
    "candidate",
    "[slow]") {
    const Project project;
    const Keyring keyring;
    project.copy_saxpy();
    copy_tree(checkout() / "recipes/saxpy-stack", project / "recipes/saxpy-stack");
    remove_tree(project / "recipes/saxpy-stack/site");
    project.write("recipes/saxpy-stack/slipway.yaml",
                  read_file(project / "recipes/saxpy-stack/slipway.yaml") +
                      fmt::format("sign: {{key: {}}}\nattest: true\n", Keyring::name));
    project.succeeds("release recipes/saxpy-stack --tag v1.4.0-rc1 --out candidate");
    const FileServer server{project / "recipes/saxpy-stack/site"};

    struct Client {
        std::string distro;
        std::string install;
        std::string upgrade;
        // Prints the version of each of the four.
        std::string versions;
    };
    std::vector<Client> clients;
    for (const auto& [distro, rocm] : Variables{{"debian-12", "5.2"}, {"debian-13", "5.7"}}) {
        const std::string folder = fmt::format("{}-rocm{}", distro, rocm);
        clients.push_back({distro,
                           fmt::format("add_repository own {}/apt {}/ key.asc; run_apt update; run_apt install "
                                       "--no-install-recommends saxpy-blend",
                                       server.url(), folder),
                           "run_apt update; run_apt install --no-install-recommends saxpy-blend",
                           "dpkg-query -W -f '${Version}\\n' 'saxpy*'"});
        const std::string index = fmt::format("--index-url {}/pip/rocm{}/ saxpy-blend", server.url(), rocm);
        clients.push_back(
            {distro, "install_packages libamdhip64-5; python3 -m venv /venv; /venv/bin/pip install --pre " + index,
             "/venv/bin/pip install --upgrade " + index, "/venv/bin/pip freeze | cut -d= -f3"});
    }
    clients.push_back({"debian-12-dnf",
                       fmt::format(R"(# The stand-in's dnf has no distro to take ROCm from.
apt-get update; apt-get install -y --no-install-recommends libamdhip64-5
{{ printf '%s\n' 'Name: hip' 'Version: 1' 'Release: 1' 'Summary: s' 'License: none'
  ls /usr/lib/*/libamdhip64.so.5 | /usr/lib/rpm/elfdeps --provides | sed 's/^/Provides: /'; printf '%s\n' %description d %files; }} >hip.spec
rpmbuild -bb --quiet --define "_topdir /tmp/top" hip.spec; rpm -i /tmp/top/RPMS/*/*.rpm
add_repository own {}/rpm/debian-12-dnf-rocm5.2 '' key.asc; dnf -y install saxpy-blend)",
                                   server.url()),
                       "dnf -y --refresh upgrade saxpy-blend", "rpm -qa --qf '%{VERSION}-\\n' 'saxpy*'"});

    std::list<CleanContainer> containers;
    const auto check = [&](const Client& client, const CleanContainer& container, const std::string& command,
                           bool is_candidate) {
        INFO(command);
        REQUIRE_THAT(container.run(command), ExitedWithZero{});
        CHECK(container.shell("PATH=/venv/bin:/opt/saxpy-blend/bin:$PATH; blend 0.25 10 30") == "15\n");
        const Strings versions = words(container.shell(client.versions));
        CHECK(versions.size() == 4);
        for (const std::string& version : versions)
            CHECK((version.starts_with("1.4.0") && contains(version, "rc1") == is_candidate));
    };
    for (const Client& client : clients) {
        const CleanContainer& container = containers.emplace_back(client.distro, contains(client.install, "pip"));
        fs::copy_file(project / "recipes/saxpy-stack/site/apt/debian-12-rocm5.2/key.asc",
                      container.folder() / "key.asc");
        check(client, container, client.install, true);
    }

    const std::string said = project.succeeds("promote candidate recipes/saxpy-stack --tag v1.4.0 --cache-dir empty");
    CHECK_THAT(said, Contains("promote-package") && !Contains(" build ") && !Contains("+packages"));
    // Only the top one is asked for, so its relations must bring the others along.
    auto container = containers.begin();
    for (const Client& client : clients) check(client, *container++, client.upgrade, false);
}

}  // namespace slipway::test
