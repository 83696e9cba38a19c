// An rpm's payload is a cpio stream. Each member is a header, padded to 4 bytes, then its content, padded likewise.
//   usual      "070701", then as 8 hexadecimal digits each: inode, mode, uid, gid, links, mtime, size, four device
//              numbers, the name's size and a checksum of 0; then "./path" and NUL
//   stripped   "07070X" and the file's place in the header's list; used throughout if a file has 4 GiB or more
// A symlink's content is its target. Hard links come last, a set at a time, and the last name has the content.
#include "package/rpm/rpm_files.hpp"

#include <fmt/compile.h>
#include <sys/stat.h>

#include "package/rpm/rpm_folders.hpp"

namespace slipway {
namespace {

constexpr std::uint64_t rpm_32_bit_limit = 0xffffffff;
constexpr std::size_t cpio_alignment = 4;

unsigned rpm_mode(const Entry& entry) {
    if (entry.type == EntryType::file) return S_IFREG | entry.mode;
    return (entry.type == EntryType::folder ? S_IFDIR : S_IFLNK) | entry.mode;
}

struct CpioHeader {
    std::string_view name;
    std::uint32_t inode = 0;
    unsigned mode = 0;
    std::uint32_t links = 1;
    std::int64_t time = 0;
    std::uint64_t size = 0;
};

void append_cpio_header(std::string& out, const CpioHeader& header) {
    const std::string text =
        fmt::format(FMT_COMPILE("070701{:08x}{:08x}{:016x}{:08x}{:08x}{:08x}{:032x}{:08x}{:08x}{}"), header.inode,
                    header.mode, 0, header.links, header.time, header.size, 0, header.name.size() + 1, 0, header.name);
    out.append(text).append(1 + padding_for(text.size() + 1, cpio_alignment), '\0');
}

}  // namespace

RpmFiles::RpmFiles(const PackageJob& job, Listing entries)
    : job_{&job}, in_tree_order_{std::move(entries)}, links_(job.tree.contents().size()) {
    drop_shared_folders(job, in_tree_order_);
    sorted_ = in_tree_order_;
    std::ranges::sort(sorted_, {}, &Entry::path);
    for (std::uint32_t index = 0; index < sorted_.size(); ++index) {
        total_size_ += sorted_[index]->link_target.size();
        const Content* content = sorted_[index]->content;
        if (content == nullptr) continue;
        Links& links = links_[content->index];
        links.last = index;
        if (links.count++ > 0) continue;
        links.first = index;
        total_size_ += content->size;
        has_large_files_ = has_large_files_ || content->size >= rpm_32_bit_limit;
        job.chunk_store.want(*content, ChunkStore::sha256);
    }
}

bool RpmFiles::has_capabilities() const {
    return std::ranges::any_of(sorted_, [](const Entry* entry) { return !ownership_of(*entry).capabilities.empty(); });
}

std::uint64_t RpmFiles::payload_bound() const {
    constexpr std::uint64_t allowance_per_file = 1024;
    std::uint64_t bound = total_size_ + allowance_per_file;
    for (const Entry* entry : sorted_) bound += allowance_per_file + entry->path.size();
    return bound + bound / 64;
}

std::uint32_t RpmFiles::index_of(const Entry& entry) const {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(sorted_, entry.path, {}, &Entry::path) -
                                      sorted_.begin());
}

std::uint32_t RpmFiles::inode_of(const Entry& entry, std::uint32_t index) const {
    return 1 + (entry.content != nullptr ? links_[entry.content->index].first : index);
}

Section RpmFiles::cpio_section() const {
    Section section{
        .key = "cpio of " + job_->output.file,
        .append_header = [this](std::string& out, const Member& member) { append_cpio_member(out, member); },
        .alignment = cpio_alignment};
    std::map<std::pair<std::uint32_t, std::uint32_t>, Member> hard_links;
    for (const Entry* entry : in_tree_order_) {
        const Links links = entry->content != nullptr ? links_[entry->content->index] : Links{};
        if (links.count > 1) {
            const Entry* content_holder = sorted_[links.last];
            hard_links[{links.first, index_of(*entry)}] = {entry, content_holder == entry ? nullptr : content_holder};
        } else {
            section.members.push_back({entry});
        }
    }
    for (const auto& [order, member] : hard_links) section.members.push_back(member);
    append_cpio_header(section.trailer, {.name = "TRAILER!!!"});
    return section;
}

void RpmFiles::append_cpio_member(std::string& out, const Member& member) const {
    const Entry& entry = *member.entry;
    if (has_large_files_) {
        out.append(fmt::format("07070X{:08x}", index_of(entry))).append(2, '\0');
    } else {
        const bool is_file = entry.content != nullptr;
        append_cpio_header(out, {.name = "./" + entry.path,
                                 .inode = inode_of(entry, is_file ? 0 : index_of(entry)),
                                 .mode = rpm_mode(entry),
                                 .links = is_file ? links_[entry.content->index].count : 1,
                                 .time = job_->times.of(entry),
                                 .size = member.content() != nullptr ? entry.size() : entry.link_target.size()});
    }
    out.append(entry.link_target).append(padding_for(entry.link_target.size(), cpio_alignment), '\0');
}

std::uint32_t RpmFiles::flags_of(const Entry& entry) const {
    constexpr std::uint32_t config_not_replaced = 1U | 16U;
    constexpr std::uint32_t documentation = 2;
    constexpr std::uint32_t license = 128;
    if (job_->is_config_file(entry)) return config_not_replaced;
    if (entry.type == EntryType::folder || !is_below(entry.path, "usr/share")) return 0;
    if (is_below(entry.path, "usr/share/licenses")) return license;
    return matches_any({"doc", "man", "info"}, entry.path, "usr/share") ? documentation : 0;
}

void RpmFiles::describe_in(RpmHeader& header) const {
    constexpr std::uint32_t verify_everything = 0xffffffff;
    using enum RpmHeader::Type;
    const bool is_large = total_size_ >= rpm_32_bit_limit;
    header.add(is_large ? RpmTag::long_size : RpmTag::size, is_large ? int64 : int32, total_size_);
    std::unordered_map<std::string_view, std::size_t> folders;
    for (const Entry* entry : sorted_) {
        const auto [folder, is_new] = folders.emplace(parent_of(entry->path), folders.size());
        if (is_new) {
            header.add(RpmTag::folder_names, strings, folder->first.empty() ? "/" : fmt::format("/{}/", folder->first));
        }
        header.add(RpmTag::folder_indexes, int32, folder->second);
    }

    const auto count = static_cast<std::uint32_t>(sorted_.size());
    const auto always = [](auto value) { return [value](std::uint32_t) { return value; }; };
    header.set_texts(RpmTag::base_names, count, [this](std::uint32_t i) { return std::string{sorted_[i]->name()}; });
    header.set_numbers(has_large_files_ ? RpmTag::long_file_sizes : RpmTag::file_sizes,
                       has_large_files_ ? int64 : int32, count,
                       [this](std::uint32_t i) { return sorted_[i]->size() + sorted_[i]->link_target.size(); });
    header.set_numbers(RpmTag::file_modes, int16, count, [this](std::uint32_t i) { return rpm_mode(*sorted_[i]); });
    header.set_numbers(RpmTag::file_rdevs, int16, count, always(0U));
    header.set_numbers(RpmTag::file_times, int32, count,
                       [this](std::uint32_t i) { return static_cast<std::uint64_t>(job_->times.of(*sorted_[i])); });
    header.set_texts(RpmTag::file_digests, count, [this](std::uint32_t i) {
        const Content* content = sorted_[i]->content;
        return content != nullptr ? to_hex(job_->chunk_store.sha256_of(*content)) : "";
    });
    header.set_texts(RpmTag::file_links, count, [this](std::uint32_t i) { return sorted_[i]->link_target; });
    header.set_numbers(RpmTag::file_flags, int32, count, [this](std::uint32_t i) { return flags_of(*sorted_[i]); });
    header.set_texts(RpmTag::file_users, count, [this](std::uint32_t i) { return ownership_of(*sorted_[i]).user; });
    header.set_texts(RpmTag::file_groups, count, [this](std::uint32_t i) { return ownership_of(*sorted_[i]).group; });
    if (has_capabilities()) {
        header.set_texts(RpmTag::file_capabilities, count,
                         [this](std::uint32_t i) { return ownership_of(*sorted_[i]).capabilities; });
    }
    header.set_numbers(RpmTag::file_verify_flags, int32, count, always(verify_everything));
    header.set_numbers(RpmTag::file_devices, int32, count, always(1U));
    header.set_numbers(RpmTag::file_inodes, int32, count, [this](std::uint32_t i) { return inode_of(*sorted_[i], i); });
    header.set_texts(RpmTag::file_languages, count, always(""));
}

}  // namespace slipway
