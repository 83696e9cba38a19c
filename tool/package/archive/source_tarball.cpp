#include "package/archive/source_tarball.hpp"

#include "package/archive/tar.hpp"
#include "package/compress/payload.hpp"

namespace slipway {

Artifact write_source_tarball(const fs::path& source, const SourceTarball& tarball, const WriteOptions& options) {
    Tree tree{source, tarball.folder};
    Listing entries = tree.listing();
    std::erase_if(entries,
                  [](const Entry* entry) { return entry->path.empty() || has(split(entry->path, '/'), ".git"); });
    ChunkStore chunk_store{tree, std::nullopt};
    const Payload payload{tar_sections(entries, {.is_relative = true, .times = {options.epoch, options.epoch}}),
                          tar_compression(tarball.file), chunk_store};
    chunk_store.fill(options.out, options.jobs);
    PendingFile pending{options.out / tarball.file};
    Sink sink{pending};
    payload.write(sink, options.jobs);
    Artifact artifact{.file = tarball.file, .format = Format::archive, .sha256 = sink.sha256_of_all()};
    artifact.size = sink.position();
    pending.commit();
    return artifact;
}

}  // namespace slipway
