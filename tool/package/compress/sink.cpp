#include "package/compress/sink.hpp"

#include <unistd.h>

#include "package/tree/bytes.hpp"
#include "support/cancel.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

constexpr std::size_t sink_buffer_size = std::size_t{512} << 10U;
// From this size on, a system call costs less than a copy through the buffer.
constexpr std::size_t unbuffered_size = std::size_t{128} << 10U;

}  // namespace

Sink::Sink(PendingFile& file) : file_{&file}, buffer_(sink_buffer_size, '\0') {}

char* Sink::claim(std::size_t size) {
    if (used_ + size > buffer_.size()) flush();
    return &buffer_[std::exchange(used_, used_ + size)];
}

void Sink::write(std::string_view bytes) {
    if (bytes.size() < unbuffered_size) {
        bytes.copy(claim(bytes.size()), bytes.size());
    } else {
        flush();
        write_through(bytes);
    }
}

void Sink::copy(FileRange range) {
    if (!hash_ && range.size >= unbuffered_size) copy_in_kernel(range);
    while (range.size > 0) {
        const std::size_t size = std::min<std::uint64_t>(range.size, sink_buffer_size);
        if (read_at(range.descriptor, range.offset, claim(size), size) != size) {
            throw Error{"a temporary file in the output folder was cut short", "check the disk, and run it again"};
        }
        range.offset += size;
        range.size -= size;
    }
}

// Not every file system can do this. What is left of the range then goes through the buffer, which reports real errors.
void Sink::copy_in_kernel(FileRange& range) {
    constexpr std::uint64_t size_between_cancel_checks = std::uint64_t{64} << 20U;
    while (range.size > 0) {
        flush();
        auto from = static_cast<off64_t>(range.offset);
        auto to = static_cast<off64_t>(flushed_);
        const ssize_t size = ::copy_file_range(range.descriptor, &from, file_->descriptor(), &to,
                                               std::min(range.size, size_between_cancel_checks), 0);
        if (size <= 0) return;
        flushed_ += size;
        range.offset += size;
        range.size -= size;
    }
}

void Sink::skip(std::size_t size) {
    if (size < unbuffered_size) {
        std::fill_n(claim(size), size, '\0');
    } else {
        flush();
        flushed_ += size;
    }
}

void Sink::patch(std::uint64_t offset, std::string_view bytes) {
    if (offset >= flushed_) {
        bytes.copy(&buffer_[offset - flushed_], bytes.size());
    } else {
        flush();
        file_->write_at(offset, bytes);
    }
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

std::string Sink::sha256_of_all() {
    flush();
    Hash hash;
    std::uint64_t offset = 0;
    while (const std::size_t size = read_at(file_->descriptor(), offset, buffer_.data(), buffer_.size())) {
        throw_if_cancelled();
        hash.update({buffer_.data(), size});
        offset += size;
    }
    return hash.hex();
}

FileRange Sink::range_from(std::uint64_t offset) {
    flush();
    return {file_->descriptor(), offset, flushed_ - offset};
}

void Sink::flush() { write_through({buffer_.data(), std::exchange(used_, 0)}); }

void Sink::write_through(std::string_view bytes) {
    throw_if_cancelled();
    if (hash_) hash_->update(bytes);
    file_->write_at(flushed_, bytes);
    flushed_ += bytes.size();
}

}  // namespace slipway
