#include "package/compress/encoder.hpp"

#include <lzma.h>
#include <zstd.h>

#include "support/cancel.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

constexpr std::size_t encoder_buffer_size = std::size_t{128} << 10U;

class ZstdEncoder : public Encoder {
public:
    ZstdEncoder(int level, int jobs, Sink& sink) : sink_{&sink} {
        check(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level));
        check(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1));
        // Even a single job gets a worker thread, because zstd writes different bytes when it has none.
        check(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_nbWorkers, std::max(jobs, 1)));
    }

    void write(std::string_view bytes) override {
        for (ZSTD_inBuffer in{bytes.data(), bytes.size(), 0}; in.pos < in.size;) step(in, ZSTD_e_continue);
    }

    void finish() override {
        ZSTD_inBuffer nothing{};
        while (step(nothing, ZSTD_e_end) != 0) throw_if_cancelled();
    }

private:
    static std::size_t check(std::size_t result) {
        if (ZSTD_isError(result) == 0) return result;
        throw Error{fmt::format("zstd failed: {}", ZSTD_getErrorName(result)), "try a lower level, or gzip"};
    }

    std::size_t step(ZSTD_inBuffer& in, ZSTD_EndDirective directive) {
        ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
        const std::size_t left = check(ZSTD_compressStream2(context_.get(), &out, &in, directive));
        sink_->write({buffer_.data(), out.pos});
        return left;
    }

    Sink* sink_;
    std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
    std::string buffer_ = std::string(encoder_buffer_size, '\0');
};

class XzEncoder : public Encoder {
public:
    XzEncoder(int level, int jobs, Sink& sink) : sink_{&sink} {
        constexpr std::uint64_t memory_limit = std::uint64_t{2} << 30U;
        constexpr std::uint32_t milliseconds_between_cancel_checks = 200;
        lzma_mt options{};
        options.threads = static_cast<std::uint32_t>(std::max(jobs, 1));
        options.timeout = milliseconds_between_cancel_checks;
        options.preset = static_cast<std::uint32_t>(level);
        options.check = LZMA_CHECK_CRC64;
        while (options.threads > 1 && lzma_stream_encoder_mt_memusage(&options) > memory_limit) --options.threads;
        check(lzma_stream_encoder_mt(&stream_, &options));
    }
    ~XzEncoder() override { lzma_end(&stream_); }

    void write(std::string_view bytes) override {
        stream_.next_in = reinterpret_cast<const std::uint8_t*>(bytes.data());
        stream_.avail_in = bytes.size();
        while (stream_.avail_in > 0) step(LZMA_RUN);
    }

    void finish() override {
        while (step(LZMA_FINISH) != LZMA_STREAM_END) {
        }
    }

private:
    static lzma_ret check(lzma_ret result) {
        if (result == LZMA_OK || result == LZMA_STREAM_END) return result;
        throw Error{fmt::format("xz failed with code {}", static_cast<int>(result)), "try a lower level, or gzip"};
    }

    lzma_ret step(lzma_action action) {
        throw_if_cancelled();
        stream_.next_out = reinterpret_cast<std::uint8_t*>(buffer_.data());
        stream_.avail_out = buffer_.size();
        const lzma_ret result = check(lzma_code(&stream_, action));
        sink_->write({buffer_.data(), buffer_.size() - stream_.avail_out});
        return result;
    }

    Sink* sink_;
    lzma_stream stream_{};
    std::string buffer_ = std::string(encoder_buffer_size, '\0');
};

}  // namespace

int encoder_level(const Compression& compression) {
    return compression.level.value_or(compression.codec == Codec::zstd ? ZSTD_CLEVEL_DEFAULT : LZMA_PRESET_DEFAULT);
}

std::unique_ptr<Encoder> make_encoder(const Compression& compression, int jobs, Sink& sink) {
    if (compression.codec == Codec::zstd) return std::make_unique<ZstdEncoder>(encoder_level(compression), jobs, sink);
    return std::make_unique<XzEncoder>(encoder_level(compression), jobs, sink);
}

}  // namespace slipway
