#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "support/files.hpp"

struct evp_md_ctx_st;

namespace slipway {

enum class HashKind : std::uint8_t { sha256, sha1, md5 };

class Hash {
public:
    explicit Hash(HashKind kind = HashKind::sha256);

    Hash& update(std::string_view bytes);
    // Each of these ends the hash and starts a new one.
    std::string raw();
    std::string hex();

private:
    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string to_hex(std::string_view bytes);
std::string sha256_of(std::string_view bytes);
std::string sha256_of_file(const fs::path& path);

}  // namespace slipway
