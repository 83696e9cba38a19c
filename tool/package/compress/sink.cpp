#include "package/compress/sink.hpp"

#include "support/cancel.hpp"

namespace slipway {
namespace {
constexpr std::size_t sink_buffer_size = std::size_t{512} << 10U;
}

Sink::Sink(PendingFile& file) : file_{&file}, buffer_(sink_buffer_size, '\0') {}

char* Sink::claim(std::size_t size) {
    if (used_ + size > buffer_.size()) flush();
    if (size > buffer_.size()) buffer_.resize(size);
    return &buffer_[std::exchange(used_, used_ + size)];
}

void Sink::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const std::size_t size = std::min(bytes.size(), sink_buffer_size);
        bytes.remove_prefix(bytes.copy(claim(size), size));
    }
}

void Sink::copy(const ChunkStore& chunk_store, const Chunk& chunk) { chunk_store.read(chunk, claim(chunk.size)); }

void Sink::patch(std::uint64_t offset, std::string_view bytes) {
    flush();
    file_->write_at(offset, bytes);
}

std::string Sink::sha256_while(const std::function<void()>& work) {
    flush();
    Hash& hash = hash_.emplace();
    work();
    flush();
    std::string digest = hash.hex();
    hash_.reset();
    return digest;
}

void Sink::flush() {
    throw_if_cancelled();
    const std::string_view bytes{buffer_.data(), std::exchange(used_, 0)};
    if (hash_) hash_->update(bytes);
    file_->write(bytes);
    flushed_ += bytes.size();
}

}  // namespace slipway
