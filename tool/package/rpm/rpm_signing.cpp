// The signature is over the main header, which holds the digest of the payload. It goes into the signature header;
// all that follows stays byte for byte as it was. See rpm.cpp for the layout.
#include "package/rpm/rpm_signing.hpp"

#include <fcntl.h>

#include "package/rpm/rpm_header.hpp"
#include "package/tree/bytes.hpp"
#include "support/cancel.hpp"

namespace slipway {

void sign_rpm(const fs::path& file, const fs::path& destination, const SigningKey& key) {
    RpmHeaders headers = read_rpm_headers(file);
    const Descriptor source = open_file(file, O_RDONLY);
    const auto read_range = [&](std::uint64_t offset, std::size_t size) {
        std::string bytes(size, '\0');
        bytes.resize(read_at(source.get(), offset, bytes.data(), size));
        return bytes;
    };
    const std::vector<std::uint64_t> built = headers.main.numbers(RpmTag::build_time);
    const std::string signature =
        openpgp_sign(key, read_range(headers.main_start, headers.main_end - headers.main_start), SignatureForm::binary,
                     built.empty() ? 0 : static_cast<std::int64_t>(built[0]));
    for (const RpmTag tag : {RpmTag::signature_region, RpmTag::rsa_signature, RpmTag::dsa_signature})
        headers.signature.erase(tag);
    headers.signature.set_binary(key.is_rsa ? RpmTag::rsa_signature : RpmTag::dsa_signature, signature);
    const std::string table = headers.signature.bytes(RpmTag::signature_region);

    PendingFile copy{destination};
    copy.write(read_range(0, rpm_lead_size) + table + std::string(padding_for(table.size(), 8), '\0'));
    constexpr std::size_t block_size = std::size_t{1} << 20U;
    const std::uint64_t size = fs::file_size(file);
    for (std::uint64_t offset = headers.main_start; offset < size; offset += block_size) {
        throw_if_cancelled();
        copy.write(read_range(offset, block_size));
    }
    copy.commit();
}

bool is_rpm_signed_by(const SigningKey& key, const fs::path& file) {
    const RpmHeaders headers = read_rpm_headers(file);
    const std::string signature = headers.signature.raw(key.is_rsa ? RpmTag::rsa_signature : RpmTag::dsa_signature);
    std::string header(headers.main_end - headers.main_start, '\0');
    read_at(open_file(file, O_RDONLY).get(), headers.main_start, header.data(), header.size());
    return !signature.empty() && is_signed_by(key, header, signature);
}

}  // namespace slipway
