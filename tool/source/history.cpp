#include "source/history.hpp"

#include "model/records/step_record.hpp"
#include "source/lfs.hpp"
#include "support/error.hpp"

namespace slipway {

namespace {

// Git's index, in version 2 or 3:
//   "DIRC", the version and the number of entries, 4 bytes each
//   for each entry: ctime (8 bytes), mtime (8), device, inode, mode, uid, gid, size (4 each), the object's id,
//     flags (2), more flags (2) if bit 14 is set, and the name, padded with 1 to 8 zeros to a multiple of 8
//   extensions, then the hash of all that came before
// With `checkStat = minimal` git compares only the mtime, the mode and the size, so the rest can be zero.
void clear_machine_facts(const fs::path& file, std::size_t id_size) {
    std::string index = read_file(file);
    const auto byte = [&](std::size_t at) -> std::size_t { return static_cast<unsigned char>(index.at(at)); };
    const std::size_t count = byte(8) << 24U | byte(9) << 16U | byte(10) << 8U | byte(11);
    for (std::size_t entry = 0, at = 12; entry < count; ++entry) {
        for (const std::size_t field : {0, 16, 28}) {
            for (std::size_t i = 0; i < 8; ++i) index.at(at + field + i) = '\0';
        }
        const std::size_t flags = at + 40 + id_size;
        const std::size_t name_end = index.find('\0', flags + ((byte(flags) & 0x40U) != 0 ? 4 : 2));
        at += (name_end - at + 8) / 8 * 8;
    }
    index = index.substr(0, index.size() - id_size);
    write_file(file, index + Hash{id_size == 20 ? HashKind::sha1 : HashKind::sha256}.update(index).raw());
}

}  // namespace

void History::describe(const std::string& folder, Variables& files, Variables& observed) const {
    const std::string of_folder = folder.empty() ? "" : " of " + recorded_name(folder);
    files[commit_name + of_folder] = commit;
    if (!tags.empty()) observed[tags_name + of_folder] = fingerprint(tags);
    if (!shallow.empty()) observed["the shallow history" + of_folder] = fingerprint(shallow);
}

History read_history(const Git& repository, const std::string& commit) {
    const Strings header = words(repository.output({"rev-list", "--timestamp", "--max-count=1", commit, "--"}));
    const fs::path shallow = repository.folder / trim(repository.output({"rev-parse", "--git-path", "shallow"}));
    History history{.commit = commit,
                    .time = static_cast<std::int64_t>(parse_number(header.at(0)).value_or(0)),
                    .shallow = fs::exists(shallow) ? read_file(shallow) : ""};
    const Strings tags = words(
        repository.output({"for-each-ref", "--merged=" + commit, "--format=%(refname) %(objectname)", "refs/tags"}));
    for (std::size_t i = 0; i + 1 < tags.size(); i += 2) history.tags[tags[i]] = tags[i + 1];
    return history;
}

void write_history(const History& history, const Git& repository, const fs::path& tree) {
    const Git git{.folder = tree, .timeout = repository.timeout};
    git.init(false, history.commit);
    std::string wanted = history.commit + "\n";
    std::string refs;
    for (const auto& [name, id] : history.tags) {
        wanted += id + "\n";
        refs += fmt::format("{} {}\n", id, name);
    }
    // The new repository borrows the objects for this one command, which so writes nothing to the old one.
    const fs::path alternates = tree / ".git/objects/info/alternates";
    const fs::path objects = repository.folder / trim(repository.output({"rev-parse", "--git-path", "objects"}));
    write_file(alternates, fs::canonical(objects).string() + "\n");
    if (!history.shallow.empty()) write_file(tree / ".git/shallow", history.shallow);
    // A partial clone lacks old files, which `git describe` does not need.
    git.run({"pack-objects", "-q", "--revs", "--delta-base-offset", "--missing=allow-any", ".git/objects/pack/pack"},
            wanted);
    fs::remove(alternates);

    write_file(tree / ".git/packed-refs", refs);
    write_file(tree / ".git/HEAD", history.commit + "\n");
    // Inodes and change times do not survive the copy into a build; without this every file would look modified.
    write_file(tree / ".git/config",
               read_file(tree / ".git/config") + "[core]\n\tcheckStat = minimal\n\ttrustctime = false\n");
}

void index_working_tree(const fs::path& tree, const std::function<bool(const std::string&)>& is_left_out) {
    const Git git{.folder = tree, .env = {{"GIT_LITERAL_PATHSPECS", "1"}}};
    fs::remove(tree / ".git/index");
    git.run({"read-tree", "HEAD"});
    std::string added;
    for (const std::string& name : git.entries({"ls-files", "-z", "--others", "--exclude-standard"})) {
        if (!name.ends_with('/')) added += name + '\0';
    }
    if (!added.empty()) git.run({"add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"}, added);
    std::string left_out;
    for (const std::string& name : git.entries({"ls-files", "-z", "--deleted"})) {
        if (is_left_out(name)) left_out += name + '\0';
    }
    // The build has no LFS filter, so git would take each file's content for a change to its pointer.
    for (const std::string& name : lfs_files(Git{tree})) left_out += name + '\0';
    if (!left_out.empty()) git.run({"update-index", "--skip-worktree", "-z", "--stdin"}, left_out);
    git.run({"update-index", "-q", "--refresh"});
    clear_machine_facts(tree / ".git/index", trim(read_file(tree / ".git/HEAD")).size() / 2);
}

}  // namespace slipway
