#include "source/history.hpp"

#include "support/error.hpp"

namespace slipway {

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

void index_working_tree(const fs::path& tree) {
    const Git git{.folder = tree, .env = {{"GIT_LITERAL_PATHSPECS", "1"}}};
    fs::remove(tree / ".git/index");
    git.run({"read-tree", "HEAD"});
    std::string added;
    for (const std::string& name : git.entries({"ls-files", "-z", "--others", "--exclude-standard"})) {
        if (!name.ends_with('/')) added += name + '\0';
    }
    if (!added.empty()) git.run({"add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"}, added);
    git.run({"update-index", "-q", "--refresh"});
}

}  // namespace slipway
