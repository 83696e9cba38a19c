// A .deb is an ar archive of three members, and dpkg requires this order:
//   debian-binary    the format version
//   control.tar.gz   metadata, checksums and maintainer scripts
//   data.tar.*       the files to install, with every folder above them
// After "!<arch>\n" each member has a header of padded text, then its bytes, then a newline if their count is odd:
//   name[16] mtime[12] uid[6] gid[6] mode[8] size[10] "`\n"
#include "package/archive/tar.hpp"
#include "package/compress/deflate.hpp"
#include "package/compress/payload.hpp"
#include "package/deb/deb_control.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

void write_ar_member(const PackageJob& job, Sink& sink, std::string_view name, const std::function<void()>& write) {
    const auto header = [&](std::uint64_t size) {
        return fmt::format("{:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", name, job.options.epoch, 0, 0, 100644, size);
    };
    const std::uint64_t header_start = sink.position();
    sink.write(header(0));
    const std::uint64_t start = sink.position();
    write();
    const std::uint64_t size = sink.position() - start;
    if (size > job.options.deb_member_limit) {
        throw Error{fmt::format("{} would hold {} bytes of {}, but a deb's limit is {} bytes", job.output.file,
                                fmt::group_digits(size), name, fmt::group_digits(job.options.deb_member_limit)),
                    "split it into components, or compress it harder"};
    }
    sink.patch(header_start, header(size));
    if (size % 2 != 0) sink.write("\n");
}

void append_md5sums(DeflatedText& tar, const PackageJob& job, Listing entries) {
    constexpr std::size_t digest_and_spacing = 32 + 2 + 1;
    // dpkg keeps the checksums of configuration files itself.
    std::erase_if(entries, [&](const Entry* entry) { return entry->content == nullptr || job.is_config_file(*entry); });
    if (entries.empty()) return;
    std::uint64_t size = 0;
    for (const Entry* entry : entries) size += digest_and_spacing + entry->path.size();
    tar.append(tar_file_header("./md5sums", 0644, size, job.options.epoch));
    for (const Entry* entry : entries)
        tar.append(to_hex(job.chunk_store.md5_of(*entry->content)) + "  " + entry->path + "\n");
    tar.append(tar_padding(size));
}

void write_control_archive(const PackageJob& job, const Listing& entries, const Variables& files, Sink& sink) {
    DeflatedText tar{job.chunk_store.level()};
    tar.append(tar_file_header("./", 0755, 0, job.options.epoch));
    for (const auto& [name, text] : files) {
        const bool is_script = name.starts_with("pre") || name.starts_with("post");
        tar.append(tar_file_header("./" + name, is_script ? 0755 : 0644, text.size(), job.options.epoch));
        tar.append(text + tar_padding(text.size()));
    }
    append_md5sums(tar, job, entries);
    tar.append(tar_end());
    sink.write(gzip_header);
    for (const std::string& piece : tar.finish()) sink.write(piece);
    sink.write(gzip_trailer(tar.crc(), tar.plain_size()));
}

}  // namespace

FinishPackage prepare_deb(const PackageJob& job) {
    Part part = job.part();
    add_deb_documents(job, part);
    for (const Entry* entry : part.entries) {
        if (contains(entry->path, "\n")) job.refuse(*entry, "dpkg allows no line break in a name", "rename it");
        if (entry->content != nullptr) job.chunk_store.want(*entry->content, ChunkStore::md5);
    }
    Variables control = deb_control_files(job, part);
    Payload data{tar_sections(part.entries, {.prefix = job.prefix(), .times = job.times}), job.package.compression,
                 job.chunk_store};

    return [&job, entries = std::move(part.entries), control = std::move(control), data = std::move(data)](Sink& sink) {
        const Strings data_names{"data.tar.gz", "data.tar.zst", "data.tar.xz"};
        sink.write("!<arch>\n");
        write_ar_member(job, sink, "debian-binary", [&] { sink.write("2.0\n"); });
        write_ar_member(job, sink, "control.tar.gz", [&] { write_control_archive(job, entries, control, sink); });
        write_ar_member(job, sink, data_names.at(static_cast<std::size_t>(job.package.compression.codec)),
                        [&] { data.write(sink, job.options.jobs); });
    };
}

}  // namespace slipway
