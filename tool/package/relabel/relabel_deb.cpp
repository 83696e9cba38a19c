// Of a deb's three members only control.tar is written anew. See deb/deb.cpp for the layout.
#include <fmt/format.h>

#include "package/archive/archive_reader.hpp"
#include "package/archive/tar.hpp"
#include "package/compress/deflate.hpp"
#include "package/mail_headers.hpp"
#include "package/reader.hpp"
#include "package/relabel/relabel.hpp"
#include "package/tree/bytes.hpp"

namespace slipway {

namespace {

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
    copy.write("!<arch>\n");
    for (const auto& [header, start, size] : read_deb_members(file)) {
        // Such a signature would be of the old control file.
        if (header.starts_with("_gpg")) continue;
        std::uint64_t new_size = size;
        if (header.starts_with("control.tar")) {
            ArchiveReader old{file, ArchiveReader::entries, start, size};
            const std::string control = relabeled_control_archive(old, relabeling);
            new_size = control.size();
            copy.write(fmt::format("{:<16}{}{:<10}`\n{}", "control.tar.gz", header.substr(16, 32), new_size, control));
        } else {
            copy.write(header);
            read_range(file, start, size, [&](std::string_view block) { copy.write(block); });
        }
        if (new_size % 2 != 0) copy.write("\n");
    }
    copy.commit();
}

}  // namespace slipway
