#pragma once

#include "package/openpgp.hpp"

namespace slipway {

// Writes a copy of `file` with a signature by `key`, dated by the package's build time.
void sign_rpm(const fs::path& file, const fs::path& destination, const SigningKey& key);
// Does not check the signature.
bool is_signed_rpm(const fs::path& file);

}  // namespace slipway
