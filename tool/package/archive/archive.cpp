// A plain tar or zip of the prefix's content, with names relative to the prefix. See tar.cpp and zip.cpp.
#include <sys/stat.h>

#include "package/archive/tar.hpp"
#include "package/archive/zip.hpp"
#include "package/compress/payload.hpp"
#include "package/job.hpp"

namespace slipway {
namespace {

// As in Info-ZIP, a symlink's content is its target, and a hard link is stored as a copy.
FinishPackage prepare_zip_archive(const PackageJob& job, Listing entries) {
    for (const Entry* entry : entries) {
        if (entry->content != nullptr) job.chunk_store.want(*entry->content, ChunkStore::deflated);
    }
    return [&job, entries = std::move(entries)](Sink& sink) {
        const std::string prefix = job.prefix();
        ZipWriter zip{sink, job.chunk_store, job.options.epoch};
        for (const Entry* entry : entries) {
            const std::string name{path_below(entry->path, prefix)};
            zip.set_time(job.times.of(*entry));
            switch (entry->type) {
                case EntryType::file: zip.add(name, S_IFREG | entry->mode, *entry->content); break;
                case EntryType::folder: zip.add(name + "/", S_IFDIR | entry->mode, ""); break;
                case EntryType::symlink: zip.add(name, S_IFLNK | entry->mode, entry->link_target); break;
            }
        }
        zip.finish();
    };
}

}  // namespace

FinishPackage prepare_archive(const PackageJob& job) {
    Listing entries = job.prefix_entries();
    if (job.output.file.ends_with(".zip")) return prepare_zip_archive(job, std::move(entries));
    Payload payload{tar_sections(entries, {.prefix = job.prefix(), .is_relative = true, .times = job.times}),
                    tar_compression(job.output.file, job.package.compression), job.chunk_store};
    return [&job, payload = std::move(payload)](Sink& sink) { payload.write(sink, job.options.jobs); };
}

}  // namespace slipway
