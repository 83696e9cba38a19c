#include "container/images/logins.hpp"

#include "harness/harness.hpp"
#include "support/web/url.hpp"

namespace slipway::test {

TEST_CASE("a login with white space anywhere in it is refused for apt, and kept whole for dnf") {
    const std::string login = GENERATE("%20builder:opensesame", "builder%20:opensesame", "builder:open%09sesame",
                                       "builder:opensesame%20", "builder:opensesame%0A");
    const std::string url = "http://" + login + "@127.0.0.1:9/packages";
    CAPTURE(url);
    ImageSpec image{.layers = {{.manager = PackageManager::apt, .repositories = {{.name = "own", .url = url}}}}};
    CHECK_THROWS_WITH(RepositoryLogins{image}, Catch::Contains("has white space in it"));

    image.layers.front().manager = PackageManager::dnf;
    const RepositoryLogins logins{image};
    const auto variable = [&](const std::string& name) {
        const fs::path target = "/etc/dnf/vars/" + login_name(url) + name;
        return read_file(std::ranges::find(logins.mounts(), target, &Mount::target)->source);
    };
    const Strings parts = split(login, ':');
    CHECK(variable("_user") == url_decode(parts[0]) + "\n");
    CHECK(variable("_password") == url_decode(parts[1]) + "\n");
}

}  // namespace slipway::test
