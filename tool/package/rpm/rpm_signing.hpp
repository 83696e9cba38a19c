#pragma once

#include "sign/openpgp.hpp"

namespace slipway {

// Writes a copy of `file` with a signature by `key`, dated by the package's build time.
void sign_rpm(const fs::path& file, const fs::path& destination, const SigningKey& key);
bool is_rpm_signed_by(const SigningKey& key, const fs::path& file);

}  // namespace slipway
