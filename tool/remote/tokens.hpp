#pragma once

#include <string>

#include "support/text.hpp"

// Credentials and service addresses come from the environment only.
namespace slipway {

// The first of the variables that is set, without the white space that pasting a secret tends to add.
std::string first_variable(const Strings& names);

std::string github_token();
// Neither has a final slash.
std::string github_api_url();
std::string github_server_url();

}  // namespace slipway
