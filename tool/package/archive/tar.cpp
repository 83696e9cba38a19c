// GNU tar, the only dialect with long names that dpkg reads. Each member is a 512-byte header, then its content padded
// to 512 bytes; two blocks of zeros end the stream.
//     0 name[100]    100 mode[8]       108 uid[8]     116 gid[8]        124 size[12]    136 mtime[12]
//   148 checksum[8]  156 type          157 link[100]  257 "ustar  \0"   265 user[32]    297 group[32]
// Numbers are octal text, or big-endian behind a byte 0x80 if too large. A longer name or link is the content of a
// member of type L or K before the real one.
#include "package/archive/tar.hpp"

#include <fmt/format.h>

#include <numeric>

namespace slipway {
namespace {

constexpr std::size_t tar_block = 512;
constexpr std::size_t tar_name_size = 100;

struct TarHeader {
    std::string_view name;
    char type = '0';
    unsigned mode = 0644;
    std::uint64_t size = 0;
    std::string_view link;
    std::int64_t time = 0;
    std::string_view user = "root";
    std::string_view group = "root";
};

void put_tar_number(char* field, std::size_t width, std::uint64_t value) {
    if (value >> (3 * (width - 1)) != 0) {
        field[0] = '\x80';
        for (std::size_t i = width - 1; i > 0; --i, value >>= 8U) field[i] = static_cast<char>(value);
    } else {
        for (std::size_t i = width - 1; i-- > 0; value >>= 3U) field[i] = static_cast<char>('0' + (value & 7U));
    }
}

void append_tar_block(std::string& out, const TarHeader& header) {
    out.append(tar_block, '\0');
    char* const block = &out[out.size() - tar_block];
    const auto put = [&](std::size_t offset, std::string_view text) { text.copy(block + offset, tar_name_size); };
    put(0, header.name);
    put_tar_number(block + 100, 8, header.mode);
    // dpkg goes by the names. Where one does not exist, the file must not fall to root.
    constexpr unsigned nobody = 65534;
    put_tar_number(block + 108, 8, header.user == "root" ? 0 : nobody);
    put_tar_number(block + 116, 8, header.group == "root" ? 0 : nobody);
    put_tar_number(block + 124, 12, header.size);
    put_tar_number(block + 136, 12, static_cast<std::uint64_t>(header.time));
    put(148, "        ");
    block[156] = header.type;
    put(157, header.link);
    put(257, "ustar  ");
    put(265, header.user.substr(0, 31));
    put(297, header.group.substr(0, 31));
    const auto* const bytes = reinterpret_cast<const unsigned char*>(block);
    put_tar_number(block + 148, 7, std::accumulate(bytes, bytes + tar_block, 0U));
    block[154] = '\0';
}

void append_tar_header(std::string& out, const TarHeader& header) {
    for (const auto& [type, text] : {std::pair{'K', header.link}, {'L', header.name}}) {
        if (text.size() <= tar_name_size) continue;
        append_tar_block(out, {.name = "././@LongLink", .type = type, .size = text.size() + 1});
        out.append(text).append(1 + padding_for(text.size() + 1, tar_block), '\0');
    }
    append_tar_block(out, header);
}

std::string tar_name(const Entry& entry, const TarLayout& layout) {
    std::string name = layout.is_relative ? std::string{path_below(entry.path, layout.prefix)} : "./" + entry.path;
    if (entry.type == EntryType::folder && !name.ends_with('/')) name += '/';
    return name;
}

void append_tar_member(std::string& out, const Member& member, const TarLayout& layout) {
    const Entry& entry = *member.entry;
    const std::string name = tar_name(entry, layout);
    const std::string link = member.linked_to != nullptr ? tar_name(*member.linked_to, layout) : entry.link_target;
    TarHeader header{.name = name,
                     .mode = entry.mode,
                     .link = link,
                     .time = layout.times.of(entry),
                     .user = ownership_of(entry).user,
                     .group = ownership_of(entry).group};
    switch (entry.type) {
        case EntryType::folder: header.type = '5'; break;
        case EntryType::symlink: header.type = '2'; break;
        case EntryType::file:
            header.type = member.linked_to != nullptr ? '1' : '0';
            header.size = member.linked_to != nullptr ? 0 : entry.size();
    }
    append_tar_header(out, header);
}

}  // namespace

std::vector<Section> tar_sections(const Listing& entries, const TarLayout& layout) {
    enum Part : std::uint8_t { outside, inside, links, part_count };
    std::vector<Section> sections(
        part_count,
        {.key = layout.is_relative ? "relative tar" : "tar",
         .append_header = [layout](std::string& out, const Member& member) { append_tar_member(out, member, layout); },
         .alignment = tar_block,
         .is_often_shared = true});
    for (const Entry* entry : entries) {
        const Part place = is_below(entry->path, layout.prefix) ? inside : outside;
        sections[entry->type == EntryType::symlink ? links : place].members.push_back({entry});
    }
    std::vector<const Entry*> content_holders;
    for (Section& section : sections) {
        for (Member& member : section.members) {
            const Content* content = member.entry->content;
            if (content == nullptr) continue;
            content_holders.resize(std::max(content_holders.size(), content->index + 1));
            member.linked_to = content_holders[content->index];
            if (member.linked_to == nullptr) content_holders[content->index] = member.entry;
        }
    }
    sections.back().key += " end";
    sections.back().trailer = tar_end();
    return sections;
}

std::optional<Compression> tar_compression(std::string_view file, const Compression& preferred) {
    if (file.ends_with(".tar")) return std::nullopt;
    Codec codec = Codec::gzip;
    if (file.ends_with(".zst")) codec = Codec::zstd;
    if (file.ends_with(".xz")) codec = Codec::xz;
    return codec == preferred.codec ? preferred : Compression{codec};
}

std::string tar_file_header(std::string_view name, unsigned mode, std::uint64_t size, std::int64_t epoch) {
    std::string header;
    append_tar_header(
        header, {.name = name, .type = name.ends_with('/') ? '5' : '0', .mode = mode, .size = size, .time = epoch});
    return header;
}

std::string tar_padding(std::uint64_t size) { return std::string(padding_for(size, tar_block), '\0'); }

std::string tar_end() { return std::string(2 * tar_block, '\0'); }

}  // namespace slipway
