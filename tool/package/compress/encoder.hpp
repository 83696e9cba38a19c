#pragma once

#include <memory>

#include "model/specs/package_spec.hpp"
#include "package/compress/sink.hpp"

namespace slipway {

// Writes one zstd frame or one xz stream: given several, dpkg stops after the first, and can still exit 0.
// Both libraries cut their own work among threads, in a way that does not depend on how many there are.
class Encoder {
public:
    Encoder() = default;
    Encoder(const Encoder&) = delete;
    Encoder& operator=(const Encoder&) = delete;
    virtual ~Encoder() = default;

    virtual void write(std::string_view bytes) = 0;
    virtual void finish() = 0;
};

// For zstd or xz; gzip comes from the store.
std::unique_ptr<Encoder> make_encoder(const Compression& compression, int jobs, Sink& sink);
int encoder_level(const Compression& compression);

}  // namespace slipway
