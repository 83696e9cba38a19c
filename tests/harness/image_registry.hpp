#pragma once

#include "harness/servers.hpp"
#include "support/web/http.hpp"

namespace slipway::test {

// A real image registry on loopback, which wants a login.
class ImageRegistry {
public:
    ImageRegistry() {
        write_file(
            home_ / "registry.yml",
            fmt::format("version: 0.1\nstorage: {{filesystem: {{rootdirectory: '{0}/data'}}}}\nhttp: {{addr: '{1}'}}\n"
                        "auth: {{htpasswd: {{realm: test, path: '{0}/users'}}}}\n",
                        home_.path().string(), address));
        shell(home_.path(), R"sh(echo "ci:$(perl -e 'print crypt("open-sesame", q($2b$05$) . "." x 22)')" >users)sh");
        daemon_.emplace(Command{.argv = {"docker-registry", "serve", home_ / "registry.yml"}},
                        [&] { return http_send({.url = "http://" + address + "/v2/"}).status == 401; });
    }

    const std::string address = fmt::format("127.0.0.1:{}", free_ports(1).at(0));
    const Variables login{{"SLIPWAY_REGISTRY_USER", "ci"}, {"SLIPWAY_REGISTRY_PASSWORD", "open-sesame"}};

private:
    TempDir home_;
    std::optional<Daemon> daemon_;
};

}  // namespace slipway::test
