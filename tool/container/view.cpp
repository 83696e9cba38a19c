#include "container/view.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <deque>

#include "support/cancel.hpp"
#include "support/error.hpp"
#include "support/hashing/hash.hpp"

namespace slipway {
namespace {

// Its time is that of the end of the copy.
const fs::path copy_marker = ".copied";

// An overlay keeps its notes in extended attributes: root's in the first namespace, and others' in the second.
const Strings overlay_namespaces{"trusted", "user"};

std::optional<struct stat> facts_of(const fs::path& path) {
    struct stat facts{};
    return ::lstat(path.c_str(), &facts) == 0 ? std::optional{facts} : std::nullopt;
}

// How an overlay marks a deleted file.
bool is_whiteout(const struct stat& facts) { return S_ISCHR(facts.st_mode) && facts.st_rdev == 0; }

// An opaque folder has replaced the one below it. The mark is taken off, since a stored output has no attributes.
bool take_opaque_mark(const fs::path& folder) {
    return std::ranges::any_of(overlay_namespaces, [&](const std::string& space) {
        const std::string name = space + ".overlay.opaque";
        char value = 0;
        return ::lgetxattr(folder.c_str(), name.c_str(), &value, 1) == 1 && value == 'y' &&
               ::lremovexattr(folder.c_str(), name.c_str()) == 0;
    });
}

auto nanoseconds_of(const timespec& time) { return std::pair{time.tv_sec, time.tv_nsec}; }

class Reduction {
public:
    Reduction(fs::path tree, fs::path workspace)
        : tree_{std::move(tree)}, workspace_{std::move(workspace)}, copied_{facts_of(workspace_ / copy_marker)} {}

    std::vector<fs::path> run() {
        fs::remove(workspace_ / copy_marker);
        for (const auto& top : fs::directory_iterator{tree_}) reduce(top.path().filename(), copied_.has_value(), true);
        std::ranges::sort(removed_);
        return removed_;
    }

private:
    // `is_whole` says that what the workspace lacks here was deleted. In an overlay it was usually left alone.
    void reduce(const fs::path& name, bool is_whole, bool is_top = false) {
        throw_if_cancelled();
        const std::optional<struct stat> ours = facts_of(workspace_ / name);
        if (!ours) {
            if (is_whole) removed_.push_back(name);
            return;
        }
        const struct stat stored = facts_of(tree_ / name).value();
        if (S_ISDIR(ours->st_mode) && S_ISDIR(stored.st_mode)) {
            reduce_folder(name, *ours, is_whole, !is_top && ours->st_mode == stored.st_mode);
        } else if (is_unchanged(name, *ours, stored)) {
            fs::remove(workspace_ / name);
        } else if (!S_ISREG(ours->st_mode) || !S_ISREG(stored.st_mode)) {
            if (is_whiteout(*ours)) fs::remove(workspace_ / name);
            removed_.push_back(name);
        }
    }

    void reduce_folder(const fs::path& name, const struct stat& facts, bool is_whole, bool may_go) {
        const fs::path folder = workspace_ / name;
        const std::size_t removed_before = removed_.size();
        ::chmod(folder.c_str(), facts.st_mode | S_IRWXU);
        is_whole = take_opaque_mark(folder) || is_whole;
        // Only one of the two lists is needed, and that of an overlay is short.
        const std::vector<fs::path> children{fs::directory_iterator{is_whole ? tree_ / name : folder}, {}};
        for (const fs::path& child : children) {
            if (is_whole || facts_of(tree_ / name / child.filename())) reduce(name / child.filename(), is_whole);
        }
        if (may_go && removed_.size() == removed_before && fs::is_empty(folder)) {
            fs::remove(folder);
            return;
        }
        const std::array<timespec, 2> times{facts.st_atim, facts.st_mtim};
        ::chmod(folder.c_str(), facts.st_mode);
        ::utimensat(AT_FDCWD, folder.c_str(), times.data(), 0);
    }

    [[nodiscard]] bool is_unchanged(const fs::path& name, const struct stat& ours, const struct stat& stored) const {
        if (ours.st_mode != stored.st_mode || ours.st_size != stored.st_size ||
            nanoseconds_of(ours.st_mtim) != nanoseconds_of(stored.st_mtim))
            return false;
        if (S_ISLNK(ours.st_mode)) return fs::read_symlink(workspace_ / name) == fs::read_symlink(tree_ / name);
        // No program can set back the time of an inode's last change.
        if (copied_ && nanoseconds_of(ours.st_ctim) < nanoseconds_of(copied_->st_mtim)) return true;
        return sha256_of_file(workspace_ / name) == sha256_of_file(tree_ / name);
    }

    fs::path tree_;
    fs::path workspace_;
    std::optional<struct stat> copied_;
    std::vector<fs::path> removed_;
};

// The engines split options at commas, and the kernel splits folders at colons.
bool fits_in_options(const fs::path& path) { return path.native().find_first_of(",:\\\"\n") == std::string::npos; }

bool make_whiteouts(const std::vector<fs::path>& removed, const fs::path& layer) {
    return std::ranges::all_of(removed, [&](const fs::path& name) {
        fs::create_directories((layer / name).parent_path());
        return ::mknod((layer / name).c_str(), S_IFCHR, 0) == 0;
    });
}

}  // namespace

fs::path ViewBase::entry(const fs::path& relative) const {
    if (!changes.empty() && facts_of(changes / relative)) return changes / relative;
    const auto hides = [&](const fs::path& name) { return is_within(relative, name); };
    if (tree.empty() || std::ranges::any_of(removed, hides) || !facts_of(tree / relative)) return {};
    return tree / relative;
}

fs::path ViewBase::resolve(const fs::path& within, const fs::path& relative) const {
    constexpr int most_links = 40;
    std::deque<fs::path> parts{relative.begin(), relative.end()};
    fs::path here = within;
    for (int links = 0; !parts.empty();) {
        const fs::path part = parts.front();
        parts.pop_front();
        if (part.empty() || part == ".") continue;
        here = part == ".." ? here.parent_path() : here / part;
        const fs::path stored = is_within(here, within) ? entry(here) : "";
        if (stored.empty()) return {};
        if (!fs::is_symlink(stored)) continue;
        if (++links > most_links) return {};
        const fs::path target = fs::read_symlink(stored);
        parts.insert(parts.begin(), target.begin(), target.end());
        here = here.parent_path();
    }
    return entry(here);
}

void copy_view(const ViewBase& base, const fs::path& workspace) {
    if (base.empty() || is_copied_view(workspace)) return;
    const fs::perms mode = fs::status(workspace).permissions();
    if (!base.tree.empty()) copy_tree(base.tree, workspace);
    for (const fs::path& name : base.removed) remove_tree(workspace / name);
    if (!base.changes.empty()) copy_tree(base.changes, workspace);
    fs::permissions(workspace, mode);
    write_file(workspace / copy_marker, "");
}

bool is_copied_view(const fs::path& workspace) { return fs::exists(workspace / copy_marker); }

std::optional<Strings> overlay_options(const ViewBase& base, const fs::path& workspace, const fs::path& scratch) {
    const fs::path work = scratch / "work";
    fs::create_directories(work);
    // Without attributes an overlay still mounts, but then cannot replace a folder.
    const auto space = std::ranges::find_if(overlay_namespaces, [&](const std::string& each) {
        return ::setxattr(scratch.c_str(), (each + ".slipway").c_str(), "y", 1, 0) == 0;
    });
    if (space == overlay_namespaces.end() || !make_whiteouts(base.removed, scratch / "removed")) return std::nullopt;

    Strings lower;
    for (const fs::path& layer : {base.changes, base.removed.empty() ? "" : scratch / "removed", base.tree}) {
        if (!layer.empty()) lower.push_back(layer);
    }
    if (!std::ranges::all_of(lower, fits_in_options) || !fits_in_options(workspace) || !fits_in_options(work))
        return std::nullopt;
    // With the last three, the workspace has whole files under their own names, whatever the kernel's defaults.
    Strings options{"lowerdir=" + join(lower, ":"),
                    "upperdir=" + workspace.string(),
                    "workdir=" + work.string(),
                    "redirect_dir=nofollow",
                    "index=off",
                    "metacopy=off"};
    if (*space == "user") options.emplace_back("userxattr");
    return options;
}

std::vector<fs::path> reduce_to_changes(const fs::path& tree, const fs::path& workspace) {
    return tree.empty() ? std::vector<fs::path>{} : Reduction{tree, workspace}.run();
}

}  // namespace slipway
