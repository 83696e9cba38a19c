#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "elf/elf_file.hpp"
#include "package/tree/bytes.hpp"
#include "package/tree/entry_type.hpp"
#include "support/files.hpp"

namespace slipway {

// The bytes of a file, which stay on disk. Hard links share one Content.
struct Content {
    std::size_t index = 0;
    std::uint64_t size = 0;
    // The modification time in nanoseconds, used to detect a file that changes while it is packed.
    std::int64_t modified = 0;
    // The file is `folder` + `name`; the tree owns both.
    std::string_view folder;
    std::string_view name;
    // This is set for programs and shared libraries.
    std::unique_ptr<const ElfFile> elf;

    [[nodiscard]] std::string source() const { return std::string{folder}.append(name); }
};

// Who a file belongs to once it is installed, and what more it may do.
struct Ownership {
    std::string user = "root";
    std::string group = "root";
    std::string capabilities;

    auto operator<=>(const Ownership&) const = default;
};

// One file, folder or symlink of a tree.
struct Entry {
    // The installed path without the leading slash, such as "opt/p/bin/tool". It is empty for the root.
    std::string path;
    EntryType type = EntryType::folder;
    unsigned mode = 0755;
    std::string link_target;
    const Content* content = nullptr;
    // Null for the default, which nearly all have.
    const Ownership* ownership = nullptr;

    [[nodiscard]] std::string_view name() const { return std::string_view{path}.substr(path.rfind('/') + 1); }
    [[nodiscard]] const ElfFile* elf() const { return content != nullptr ? content->elf.get() : nullptr; }
    [[nodiscard]] std::uint64_t size() const { return content != nullptr ? content->size : 0; }
};

const Ownership& ownership_of(const Entry& entry);

// Some entries of a tree, in tree order: by name, each folder directly before its content.
using Listing = std::vector<const Entry*>;

bool in_tree_order(std::string_view a, std::string_view b);
std::string_view parent_of(std::string_view path);
// Returns whether `path` is in `folder`, at any depth.
bool is_below(std::string_view path, std::string_view folder);
// Returns `path` relative to `folder`, which must contain it.
std::string_view path_below(std::string_view path, std::string_view folder);
const Entry* find_entry(const Listing& listing, std::string_view path);

// An installed tree as every writer sees it: sorted, and without times.
class Tree {
public:
    // `location` is where `root` is installed, without the leading slash. The folder `skipped` is left out.
    Tree(const fs::path& root, const std::string& location, const fs::path& skipped = {});

    // Returns the entries found on disk, with their parent folders.
    [[nodiscard]] const Listing& listing() const { return listing_; }
    // Returns the contents found on disk, followed by those added later.
    [[nodiscard]] const std::deque<Content>& contents() const { return contents_; }
    [[nodiscard]] bool was_added(const Content& content) const { return content.index >= scanned_contents_; }

    // The entries that belong to someone other than root and whoever made or packs the tree; for those the id is 0.
    struct ForeignOwner {
        const Entry* entry;
        unsigned user_id;
        unsigned group_id;
    };
    [[nodiscard]] const std::vector<ForeignOwner>& foreign_owners() const { return foreign_owners_; }
    // With each attribute's name. Those that a file system or a security module sets by itself are left out.
    [[nodiscard]] const std::vector<std::pair<const Entry*, std::string>>& extended_attributes() const {
        return extended_attributes_;
    }
    void set_attributes(const Entry& entry, unsigned mode, const Ownership& ownership);

    // If the tree was clearly made under a umask other than 022, gives it the usual modes and returns that umask.
    std::optional<unsigned> undo_umask();

    // Returns the path for a new temporary file, which is deleted with the tree.
    fs::path scratch_file();
    // These create entries that are not part of `listing()`.
    const Entry* add_file(const std::string& path, const fs::path& source);
    const Entry* add_text(const std::string& path, std::string_view text);
    const Entry* add_link(const std::string& path, const std::string& target);
    // For a format without owners. It does not run as its user or group, which would now be whoever installs it.
    const Entry* add_without_ownership(const Entry& entry);
    void replace_content(const Content& content, const fs::path& source);
    // Sorts the entries, and adds every folder above them.
    Listing with_parents(Listing entries);

private:
    class Scanner;
    const Entry* folder_at(std::string_view path);

    std::deque<std::string> sources_;
    std::deque<Entry> entries_;
    std::deque<Content> contents_;
    std::size_t scanned_contents_ = 0;
    Listing listing_;
    std::unordered_map<std::string_view, const Entry*> folders_;
    std::set<Ownership> ownerships_;
    std::vector<ForeignOwner> foreign_owners_;
    std::vector<std::pair<const Entry*, std::string>> extended_attributes_;
    std::string location_;
    unsigned root_mode_ = 0755;
    std::optional<TempDir> scratch_;
};

// Reads a content's file, and fails if the file has changed since the tree was scanned.
class ContentReader {
public:
    explicit ContentReader(const Content& content);
    void read(std::uint64_t offset, char* into, std::size_t size) const;
    // Reads the whole file, block by block.
    void read(const std::function<void(std::string_view)>& take) const;

private:
    [[noreturn]] void fail() const;

    const Content* content_;
    Descriptor file_;
};

}  // namespace slipway
