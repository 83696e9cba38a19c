#include "support/hashing/hash.hpp"

#include <openssl/evp.h>

#include <array>

#include "support/cancel.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

// Fetched once: OpenSSL's look-up costs more than hashing a small file.
const EVP_MD* hash_algorithm(HashKind kind) {
    static const std::array<EVP_MD*, 3> algorithms{EVP_MD_fetch(nullptr, "SHA256", nullptr),
                                                   EVP_MD_fetch(nullptr, "SHA1", nullptr),
                                                   EVP_MD_fetch(nullptr, "MD5", "-fips")};
    return algorithms.at(static_cast<std::size_t>(kind));
}

}  // namespace

Hash::Hash(HashKind kind) : context_{EVP_MD_CTX_new(), EVP_MD_CTX_free} {
    if (!context_ || EVP_DigestInit_ex2(context_.get(), hash_algorithm(kind), nullptr) != 1) {
        throw Error{"OpenSSL refuses a hash that is needed", "enable its default provider in openssl.cnf"};
    }
}

Hash& Hash::update(std::string_view bytes) {
    EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
    return *this;
}

std::string Hash::raw() {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    EVP_DigestFinal_ex(context_.get(), digest.data(), &size);
    EVP_DigestInit_ex2(context_.get(), nullptr, nullptr);
    return {digest.begin(), digest.begin() + size};
}

std::string Hash::hex() { return to_hex(raw()); }

std::string to_hex(std::string_view bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text(bytes.size() * 2, '\0');
    char* next = text.data();
    for (const char c : bytes) {
        *next++ = digits[static_cast<unsigned char>(c) >> 4U];
        *next++ = digits[static_cast<unsigned char>(c) & 15U];
    }
    return text;
}

std::string sha256_of(std::string_view bytes) { return Hash{}.update(bytes).hex(); }

std::string sha256_of_file(const fs::path& path) {
    Hash hash;
    read_blocks(path, [&](std::string_view block) {
        throw_if_cancelled();
        hash.update(block);
    });
    return hash.hex();
}

}  // namespace slipway
