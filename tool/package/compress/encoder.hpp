#pragma once

#include <memory>

#include "model/specs/package_spec.hpp"
#include "package/compress/sink.hpp"

namespace slipway {

// Writes exactly one zstd frame or one xz stream. Given several, dpkg stops after the first and can still exit 0. Both
// libraries divide their work among threads in a way that does not depend on the number of threads.
class Encoder {
public:
    Encoder() = default;
    Encoder(const Encoder&) = delete;
    Encoder& operator=(const Encoder&) = delete;
    virtual ~Encoder() = default;

    virtual void write(std::string_view bytes) = 0;
    virtual void finish() = 0;
};

// The codec must be zstd or xz. gzip data comes from the chunk store.
std::unique_ptr<Encoder> make_encoder(const Compression& compression, int jobs, Sink& sink);
int encoder_level(const Compression& compression);

}  // namespace slipway
