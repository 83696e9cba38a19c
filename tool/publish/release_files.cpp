#include "publish/release_files.hpp"

#include "support/cancel.hpp"
#include "support/error.hpp"
#include "support/hashing/file_digests.hpp"
#include "support/hashing/hash.hpp"
#include "support/parallel.hpp"

namespace slipway {

LocalFile local_file(const fs::path& path) {
    std::string sha256 = sha256_read_once(path);
    return {.name = path.filename(), .path = path, .size = fs::file_size(path), .sha256 = std::move(sha256)};
}

LocalFile index_file(const fs::path& folder, const std::string& name, std::string_view text) {
    write_file(folder / name, text);
    return {.name = name, .path = folder / name, .size = text.size(), .sha256 = sha256_of(text), .is_index = true};
}

void refuse_if_any(const std::string& what, const Strings& problems, const Strings& hints) {
    if (problems.empty()) return;
    Strings distinct;
    add_distinct(distinct, hints);
    throw Error{fmt::format("{}:\n  {}", what, join(problems, "\n  ")), join(distinct, "\nhint: ")};
}

void for_each_file(const std::vector<LocalFile>& files, int jobs, const std::function<void(std::size_t)>& work) {
    for (const bool indexes : {false, true}) {
        parallel_for(files.size(), indexes ? 1 : jobs, [&](std::size_t i) {
            if (files[i].is_index == indexes) work(i);
        });
    }
}

std::function<void(std::uint64_t)> upload_progress(const LocalFile& file, const PublishOptions& options) {
    using Clock = std::chrono::steady_clock;
    options.progress(fmt::format("uploading {} ({})", file.name, human_size(file.size)));
    return [&file, &options, last = Clock::now()](std::uint64_t sent) mutable {
        if (Clock::now() - last < Seconds{5} || file.size == 0) return;
        last = Clock::now();
        options.progress(fmt::format("uploading {}: {}%", file.name, sent * 100 / file.size));
    };
}

}  // namespace slipway
