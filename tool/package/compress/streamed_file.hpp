#pragma once

#include <mutex>

#include "package/compress/chunking.hpp"
#include "package/compress/deflate.hpp"
#include "package/compress/sink.hpp"

namespace slipway {

// A file with enough chunks to occupy every thread. It needs no temporary file: it is compressed straight into the
// first package that reaches it, and the other packages copy it from there.
class StreamedFile {
public:
    // Files that share `turn` are compressed one at a time, so that no more than `jobs` threads do that work.
    StreamedFile(const Content& content, DeflateLevels levels, int jobs, std::mutex& turn)
        : content_{&content}, levels_{levels}, jobs_{jobs}, turn_{&turn} {}

    // Writes open chunks. The first sink's file must stay open until the last call.
    PlainSum write_to(Sink& sink);

private:
    PlainSum compress_into(Sink& sink) const;

    const Content* content_;
    DeflateLevels levels_;
    int jobs_;
    std::mutex* turn_;
    // This guards the two members after it, which are set once.
    std::mutex mutex_;
    std::optional<FileRange> written_;
    PlainSum sum_;
};

}  // namespace slipway
