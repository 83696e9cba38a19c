#pragma once

#include <cstdint>
#include <string>

#include "support/fingerprint.hpp"
#include "support/text.hpp"

// OpenPGP signatures, made by gpg with the user's keyring. A passphrase comes from SLIPWAY_SIGNING_PASSPHRASE.
namespace slipway {

struct SigningKey {
    // Of the key or subkey that signs.
    std::string fingerprint;
    std::int64_t created = 0;
    bool is_rsa = false;
    SLIPWAY_FIELDS(fingerprint, created, is_rsa)
};

enum class SignatureForm : std::uint8_t { binary, armored, clear_text };

// The newest usable signing key of the one secret key that `name` means. Throws if there is none.
SigningKey find_signing_key(const std::string& name);

// Dated `time`, or by the key's creation if that is later. With an RSA or Ed25519 key, the same bytes every time.
std::string openpgp_sign(const SigningKey& key, std::string_view data, SignatureForm form, std::int64_t time);
bool is_signed_by(const SigningKey& key, std::string_view data, std::string_view detached_signature);
// The signed text, or nothing if the signature is not a good one by `key`.
std::optional<std::string> clear_text_signed_by(const SigningKey& key, std::string_view message);
// Armored.
std::string public_key_of(const SigningKey& key);
// The armored public keys of a file, by the fingerprint of their primary key.
Variables public_keys_in(const std::string& armored);

}  // namespace slipway
