#include "remote/tokens.hpp"

#include "support/web/url.hpp"

namespace slipway {

std::string first_variable(const Strings& names) {
    for (const std::string& name : names) {
        if (std::string value = trim(environment_variable(name)); !value.empty()) return value;
    }
    return {};
}

std::string github_token() { return first_variable({"GITHUB_TOKEN", "GH_TOKEN"}); }

std::string github_api_url() {
    const std::string url = first_variable({"GITHUB_API_URL"});
    return url.empty() ? "https://api.github.com" : without_final_slashes(url);
}

std::string github_server_url() {
    const std::string url = first_variable({"GITHUB_SERVER_URL"});
    // api.github.com serves github.com; HOST/api/v3 serves HOST.
    return url.empty() ? replace_all(url_origin(github_api_url()), "://api.", "://") : without_final_slashes(url);
}

}  // namespace slipway
