#include "package/inspect.hpp"
#include "publish/targets.hpp"
#include "remote/checkout.hpp"
#include "remote/git.hpp"
#include "remote/retry.hpp"
#include "remote/tokens.hpp"

namespace slipway {
namespace {

GitRemote branch_remote(const BranchTarget& target) {
    std::string url = target.repository.empty() ? origin_url(target.recipe_folder) : target.repository;
    if (url.empty()) url = environment_variable("GITHUB_REPOSITORY");
    if (url.empty()) {
        throw Error{fmt::format("the branch {} has no repository to go to", target.name),
                    "set `repository` under `publish.branch`"};
    }
    if (is_repository_name(url) && !fs::exists(target.recipe_folder / url)) {
        return GitRemote{fmt::format("{}/{}.git", github_server_url(), url)};
    }
    const bool is_path = GitRemote{url}.is_local() && !url.starts_with("file://");
    return GitRemote{is_path ? (target.recipe_folder / url).lexically_normal().string() : url};
}

fs::path branch_content(const BranchTarget& target, const Shipment& shipment, const fs::path& scratch) {
    std::vector<LocalFile> matches = shipment.files;
    std::erase_if(matches, [&](const LocalFile& file) { return !file.format || !glob_match(target.from, file.name); });
    if (matches.size() > 1) {
        throw Error{fmt::format("`from: {}` matches both {} and {}", target.from, matches[0].name, matches[1].name),
                    "make it name one artifact"};
    }
    if (!matches.empty()) unpack_package(matches[0].path, scratch);
    const fs::path folder = (matches.empty() ? target.recipe_folder / target.from : scratch) / target.folder;
    if (!fs::is_directory(folder) || fs::is_empty(folder)) {
        throw Error{fmt::format("there is nothing to put on the branch {}: '{}' is missing or empty", target.name,
                                (fs::path{target.from} / target.folder).string()),
                    "`from` names an artifact or a folder beside the recipe, and `folder` a part of it"};
    }
    return folder;
}

// A throwaway repository in which commits for the branch are made.
class BranchWork {
public:
    explicit BranchWork(const BranchTarget& target) : target_{target}, ref_{"refs/heads/" + target.name} {
        const Variables refs = remote_.list_refs({"/"});
        git_.init(true, refs.empty() ? "" : refs.begin()->second);
        // The bytes go up as they are, whatever a .gitattributes among them says.
        write_file(git_.folder / "info/attributes", "* -text -filter -ident -working-tree-encoding\n");
    }

    void require_push_access() {
        const std::string probe = git_output({"commit-tree", "-m", "probe", git_output({"mktree"})});
        const ProcessResult result =
            remote_.attempt(git_, "push", {"-q", "--dry-run"}, {probe + ":refs/heads/slipway-access-check"});
        if (!result.ok()) remote_.fail("push to", result);
    }

    Publication publish(const Shipment& shipment, const PublishOptions& options) {
        const std::string content = tree_of(branch_content(target_, shipment, work_ / "unpacked"));
        Publication result{.target = fmt::format("branch {} of {}", target_.name, remote_.url())};
        with_retries(options.progress, [&] {
            const std::string parent = fetch_tip(options.replace);
            const std::string tree = combined_tree(parent, content);
            result.files = changes(parent, tree);
            if (options.dry_run || (!parent.empty() && git_output({"rev-parse", parent + "^{tree}"}) == tree)) return;
            Strings commit{"commit-tree", "-m", fmt::format("Publish {} {}", shipment.name, shipment.build), tree};
            if (!parent.empty()) append(commit, {"-p", parent});
            push(git_output(commit));
        });
        return result;
    }

private:
    [[nodiscard]] std::string git_output(const Strings& arguments) const { return trim(git_.output(arguments)); }

    [[nodiscard]] std::string tree_of(const fs::path& folder) const {
        Git git = git_;
        git.folder = folder;
        git.env = {{"GIT_DIR", git_.folder}, {"GIT_WORK_TREE", "."}};
        git.run({"add", "--all", "--force", "."});
        return git_output({"write-tree"});
    }

    // Empty if the branch does not exist yet.
    std::string fetch_tip(bool replace) {
        const ProcessResult listing = remote_.attempt(git_, "ls-remote", {"--symref"}, {"HEAD", ref_});
        if (!listing.ok()) remote_.fail("read", listing);
        if (!contains(listing.out, "\t" + ref_ + "\n")) return {};
        if (contains(listing.out, "ref: " + ref_ + "\tHEAD") && target_.into.empty() && !replace) {
            throw Error{fmt::format("{} is the default branch of {}, and all of its files would be replaced",
                                    target_.name, remote_.url()),
                        "choose another branch, or a folder with `into`; if you mean it, add --replace"};
        }
        const ProcessResult result =
            remote_.attempt(git_, "fetch", {"-q", "--depth=1", "--no-tags"}, {"+" + ref_ + ":refs/tip"});
        if (!result.ok()) remote_.fail("fetch from", result);
        return git_.commit_of("refs/tip");
    }

    [[nodiscard]] Strings tree_entries(const std::string& tree) const {
        return tree.empty() ? Strings{} : git_.entries({"ls-tree", "-r", "-z", tree});
    }

    // An entry is "MODE TYPE ID<tab>PATH".
    static std::string path_of(const std::string& entry) { return entry.substr(entry.find('\t') + 1); }

    [[nodiscard]] std::string combined_tree(const std::string& parent, const std::string& content) const {
        const std::string prefix = target_.into.empty() ? "" : target_.into + "/";
        std::string entries;
        for (const std::string& entry : tree_entries(parent)) {
            // GitHub Pages keeps its settings in these two.
            const std::string path = path_of(entry);
            if (!path.starts_with(prefix) || path == "CNAME" || path == ".nojekyll") entries += entry + '\0';
        }
        for (std::string entry : tree_entries(content)) entries += entry.insert(entry.find('\t') + 1, prefix) + '\0';
        fs::remove(git_.folder / "index");
        git_.run({"update-index", "-z", "--index-info"}, entries);
        return git_output({"write-tree"});
    }

    [[nodiscard]] std::vector<PublishedFile> changes(const std::string& parent, const std::string& tree) const {
        Variables before;
        for (const std::string& entry : tree_entries(parent)) before[path_of(entry)] = entry;
        std::vector<PublishedFile> files;
        for (const std::string& entry : tree_entries(tree)) {
            const auto old = before.extract(path_of(entry));
            FileAction action = FileAction::uploaded;
            if (!old.empty()) action = old.mapped() == entry ? FileAction::unchanged : FileAction::replaced;
            files.push_back({path_of(entry), action});
        }
        for (const std::string& path : keys_of(before)) files.push_back({path, FileAction::removed});
        return files;
    }

    // Never forced: if someone else was quicker, we start again on top of their commit.
    void push(const std::string& commit) const {
        const ProcessResult result = remote_.attempt(git_, "push", {"-q"}, {commit + ":" + ref_});
        if (result.ok()) return;
        for (const char* sign : {"[rejected]", "cannot lock ref", "failed to update ref", "hung up unexpectedly"}) {
            if (contains(result.err, sign))
                throw TransientError{fmt::format("the push to {} did not go through", target_.name)};
        }
        remote_.fail("push to", result);
    }

    const BranchTarget& target_;
    std::string ref_;
    GitRemote remote_ = branch_remote(target_);
    TempDir work_;
    Git git_{.folder = work_ / "git", .config = {"user.name=Slipway", "user.email=slipway@localhost"}};
};

}  // namespace

void check_access(const BranchTarget& target) { BranchWork{target}.require_push_access(); }

Publication publish_to(const BranchTarget& target, const Shipment& shipment, const PublishOptions& options) {
    return BranchWork{target}.publish(shipment, options);
}

}  // namespace slipway
