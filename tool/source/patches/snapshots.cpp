#include "source/patches/snapshots.hpp"

#include <set>

namespace slipway {
namespace {

// git's own listing would stop at a submodule.
Strings files_outside_git(const fs::path& tree) {
    Strings paths;
    for (fs::recursive_directory_iterator entry{tree}; entry != fs::recursive_directory_iterator{}; ++entry) {
        if (entry->path().filename() == ".git") {
            entry.disable_recursion_pending();
        } else if (entry->is_symlink() || entry->is_regular_file()) {
            paths.push_back(entry->path().lexically_relative(tree));
        }
    }
    return paths;
}

}  // namespace

Snapshots::Snapshots(const fs::path& repository, fs::path tree) : repository_{repository}, tree_{std::move(tree)} {
    Git{repository}.init(true, "");
    write_file(repository / "info/attributes", "* -text -eol -ident -filter !diff !working-tree-encoding\n");
    std::ignore = take(files_outside_git(tree_));
}

Git Snapshots::git_for(const fs::path& folder) const {
    return {.folder = folder,
            .config = {"core.compression=0"},
            .env = {{"GIT_DIR", repository_}, {"GIT_WORK_TREE", fs::absolute(folder)}}};
}

std::string Snapshots::take_of(const fs::path& folder, const Strings& added) const {
    const Git git = git_for(folder);
    std::string paths = git.output({"ls-files", "-z", "--modified"});
    for (const std::string& path : added) {
        const fs::file_status status = fs::symlink_status(folder / path);
        if (fs::is_regular_file(status) || fs::is_symlink(status)) paths += path + '\0';
    }
    git.run({"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}, paths);
    return trim(git.output({"write-tree"}));
}

std::string Snapshots::take(const Strings& added) const { return take_of(tree_, added); }

std::string Snapshots::take_over(const fs::path& edited, const Strings& added) const {
    const std::string before = take(added);
    std::string after = take_of(edited, added);
    git_for(tree_).run({"read-tree", before});
    git_for(tree_).run({"update-index", "-q", "--refresh"});
    git_for(tree_).run({"read-tree", "--reset", "-u", after});
    return after;
}

Strings Snapshots::unknown_files(const fs::path& edited) const {
    const Strings listed = git_for(tree_).entries({"ls-files", "-z"});
    const std::set<std::string> known{listed.begin(), listed.end()};
    Strings paths = files_outside_git(edited);
    std::erase_if(paths, [&](const std::string& path) { return known.contains(path); });
    std::ranges::sort(paths);
    return paths;
}

std::string Snapshots::diff(const std::string& from, const std::string& to, int strip) const {
    Strings arguments{"diff-tree", "-r", "--patch", "--binary", "--find-renames"};
    for (const auto& [option, letter] : {std::pair{"--src-prefix=", "a/"}, {"--dst-prefix=", "b/"}}) {
        arguments.emplace_back(option);
        for (int level = 0; level < strip; ++level) arguments.back() += letter;
    }
    // git reads the names of a rename as if they had lost one level.
    if (strip > 1) arguments.emplace_back("--no-renames");
    append(arguments, {from, to});
    return git_for(tree_).output(arguments);
}

}  // namespace slipway
