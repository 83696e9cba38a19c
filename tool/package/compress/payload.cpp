#include "package/compress/payload.hpp"

#include "package/compress/deflate.hpp"
#include "package/compress/encoder.hpp"

namespace slipway {

Payload::Payload(std::vector<Section> sections, std::optional<Compression> compression, ChunkStore& chunk_store)
    : chunk_store_{&chunk_store}, compression_{compression} {
    if (compression && compression->codec == Codec::gzip) {
        for (Section& section : sections) stored_sections_.push_back(chunk_store.want(std::move(section)));
    } else {
        sections_ = std::move(sections);
    }
}

std::uint64_t Payload::write(Sink& sink, int jobs) const {
    if (!compression_) return read_plain([&](std::string_view bytes) { sink.write(bytes); });
    if (compression_->codec == Codec::gzip) return write_gzip(sink);
    const std::unique_ptr<Encoder> encoder = make_encoder(*compression_, jobs, sink);
    const std::uint64_t size = read_plain([&](std::string_view bytes) { encoder->write(bytes); });
    encoder->finish();
    return size;
}

// Writes one gzip member, spliced together from chunks.
std::uint64_t Payload::write_gzip(Sink& sink) const {
    PlainSum sum;
    sink.write(gzip_header);
    for (const std::size_t section : stored_sections_) sum.append(chunk_store_->write_section(section, sink));
    sink.write(deflate_end);
    sink.write(gzip_trailer(sum.crc, sum.size));
    return sum.size;
}

std::uint64_t Payload::read_plain(const std::function<void(std::string_view)>& take) const {
    std::uint64_t size = 0;
    const auto counted_take = [&](std::string_view bytes) {
        size += bytes.size();
        take(bytes);
    };
    for (const Section& section : sections_) {
        for (const Member& member : section.members) {
            std::string header;
            section.append_header(header, member);
            counted_take(header);
            if (const Content* content = member.content()) {
                ContentReader{*content}.read(counted_take);
                counted_take(std::string(padding_for(content->size, section.alignment), '\0'));
            }
        }
        counted_take(section.trailer);
    }
    return size;
}

}  // namespace slipway
