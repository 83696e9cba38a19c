// Of a deb's three members only control.tar is written anew. See deb/deb.cpp for the layout.
#include <fmt/format.h>

#include "package/archive/archive_reader.hpp"
#include "package/archive/tar.hpp"
#include "package/compress/deflate.hpp"
#include "package/mail_headers.hpp"
#include "package/relabel/relabel.hpp"

namespace slipway {

namespace {

constexpr std::size_t ar_header_size = 60;

// For any text in which relations are spelt "NAME (OPERATOR VERSION)".
std::string relabeled_relations(const std::string& text, const Relabeling& relabeling) {
    std::string result;
    std::size_t done = 0;
    for (std::size_t open = text.find('('); open != std::string::npos; open = text.find('(', done)) {
        const std::size_t close = text.find(')', open);
        const std::size_t start = text.find_first_not_of("<>= ", open + 1);
        const Strings before = words(text.substr(done, open - done), " ,|\n");
        if (close == std::string::npos || before.empty()) break;
        result += text.substr(done, start - done);
        result += relabeling.version_for(split(before.back(), ':').front(), trim(text.substr(start, close - start)));
        done = close;
    }
    return result + text.substr(done);
}

std::string relabeled_control(const std::string& text, const Relabeling& relabeling) {
    MailHeaders control{text};
    control.set("Version", relabeling.package_version);
    for (const std::string& key :
         words("Source Pre-Depends Depends Recommends Suggests Enhances Provides Conflicts Breaks Replaces")) {
        if (const std::string value = control.first(key); !value.empty())
            control.set(key, relabeled_relations(value, relabeling));
    }
    control.set("Description", relabeling.description(control.first("Description")));
    return trim(control.text()) + "\n";
}

std::string relabeled_control_archive(ArchiveReader& old, const Relabeling& relabeling) {
    constexpr int level = 9;
    const std::int64_t epoch = relabeling.options.epoch;
    std::string tar = tar_file_header("./", 0755, 0, epoch);
    old.for_each([&](const ReadEntry& entry, const ReadBytes& read) {
        if (entry.file.type != EntryType::file) return;
        std::string text;
        read_rest(read, [&](std::string_view block) { text += block; });
        if (entry.file.path == "control") text = relabeled_control(text, relabeling);
        if (entry.file.path == "shlibs") text = relabeled_relations(text, relabeling);
        tar += tar_file_header("./" + entry.file.path, entry.file.mode, text.size(), epoch) + text +
               tar_padding(text.size());
    });
    return gzip_of(tar + tar_end(), level);
}

}  // namespace

void relabel_deb(const fs::path& file, const std::string& name, const Relabeling& relabeling) {
    PendingFile copy{relabeling.options.out / name};
    const auto pass_on = [&](std::string_view block) { copy.write(block); };
    constexpr std::string_view magic = "!<arch>\n";
    copy.write(magic);
    for (std::uint64_t offset = magic.size(); offset < fs::file_size(file);) {
        std::string header;
        read_range(file, offset, ar_header_size, [&](std::string_view block) { header += block; });
        const std::uint64_t size = parse_number(trim(header.substr(48, 10))).value_or(0);
        if (header.starts_with("control.tar")) {
            ArchiveReader old{file, ArchiveReader::entries, offset + ar_header_size, size};
            const std::string member = relabeled_control_archive(old, relabeling);
            copy.write(fmt::format("{:<16}{}{:<10}`\n{}{}", "control.tar.gz", header.substr(16, 32), member.size(),
                                   member, member.size() % 2 == 0 ? "" : "\n"));
        } else if (!header.starts_with("_gpg")) {
            // Such a signature would be of the old control file.
            read_range(file, offset, ar_header_size + size + size % 2, pass_on);
        }
        offset += ar_header_size + size + size % 2;
    }
    copy.commit();
}

}  // namespace slipway
