#pragma once

#include <cstdint>
#include <string>

#include "support/hashing/fingerprint.hpp"
#include "support/text.hpp"

// OpenPGP signatures, made by gpg with the user's keyring. A passphrase comes from SLIPWAY_SIGNING_PASSPHRASE.
namespace slipway {

// Identifies a secret key in the user's keyring. It holds no secret itself.
struct SigningKey {
    // This is the fingerprint of the key or subkey that signs.
    std::string fingerprint;
    std::int64_t created = 0;
    bool is_rsa = false;
    SLIPWAY_FIELDS(fingerprint, created, is_rsa)
};

enum class SignatureForm : std::uint8_t { binary, armored, clear_text };

// `name` must match exactly one secret key. Returns the newest of that key and its subkeys that can sign, and throws if
// none can.
SigningKey find_signing_key(const std::string& name);

// The signature is dated `time`, or the key's creation if that is later. An RSA or Ed25519 key gives the same bytes
// every time.
std::string openpgp_sign(const SigningKey& key, std::string_view data, SignatureForm form, std::int64_t time);
bool is_signed_by(const SigningKey& key, std::string_view data, std::string_view detached_signature);
enum class SignatureState : std::uint8_t { good, bad, unknown_key };
// By any key that gpg has.
SignatureState check_signature(const fs::path& file, const fs::path& detached_signature);
// Returns the signed text, or nothing if the message has no valid signature by `key`.
std::optional<std::string> clear_text_signed_by(const SigningKey& key, std::string_view message);
// Returns the public key in ASCII armor.
std::string public_key_of(const SigningKey& key);
// Returns the armored public keys in the text, by the fingerprint of their primary key.
Variables public_keys_in(const std::string& armored);

}  // namespace slipway
