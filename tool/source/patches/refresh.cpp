#include "source/patches/refresh.hpp"

#include "source/history.hpp"
#include "source/patches/snapshots.hpp"

namespace slipway {
namespace {

bool has_conflict(const AppliedChange& applied) {
    return std::ranges::count(applied.misfits, Misfit::conflict, &Misfit::kind) > 0;
}

// Keeps a plain diff plain, where git's lines say nothing more.
std::string in_style_of(const PatchChange& change, const std::string& diffs) {
    if (change.files.front().is_from_git()) return diffs;
    std::string text;
    for (const PatchChange& made : outline_of("", diffs, 0).changes) {
        for (FileDiff diff : made.files) {
            const bool needs_git = diff.hunks.empty() || diff.has_line("rename ") || diff.has_line("old mode ") ||
                                   (diff.has_line("new file mode ") && !diff.has_line("new file mode 100644"));
            if (!needs_git) diff.head.erase(0, diff.head.find("\n--- ") + 1);
            text += diff.text();
        }
    }
    return text;
}

// The source without its patches, which are then applied one change at a time.
class PatchSeries {
public:
    PatchSeries(const SourceSpec& spec, const SourceOptions& options, Log& log)
        : work_{options.scratch}, source_{write_unpatched(spec, options, tree(), log)} {}

    std::vector<PatchReport> check() {
        std::vector<PatchReport> reports;
        for (const Patch& patch : source_.patches) {
            PatchReport& report = reports.emplace_back(start_report(patch));
            for (std::size_t index = 0; index < patch.changes().size(); ++index) apply(patch, index, report);
        }
        return reports;
    }

    // Without `rewrites` it stops at any misfit, and takes no fix.
    std::vector<PatchReport> repair(const fs::path& out, bool rewrites) {
        const Snapshots snapshots{work_ / "snapshots", tree()};
        std::vector<PatchReport> reports;
        for (const Patch& patch : source_.patches) {
            reports.push_back(repair_patch(patch, snapshots, out, rewrites));
            if (!reports.back().conflict_folder.empty()) break;
        }
        return reports;
    }

private:
    [[nodiscard]] fs::path tree() const { return work_ / "source"; }

    static PatchReport start_report(const Patch& patch) {
        return {.name = patch.spec.name, .is_upstream = !patch.changes().empty(), .notes = patch.warnings};
    }

    AppliedChange apply(const Patch& patch, std::size_t index, PatchReport& report) const {
        AppliedChange applied = Patcher{patch, tree(), source_.has_repository}.apply_what_fits(index);
        report.has_moved |= applied.has_moved;
        append(report.misfits, applied.misfits);
        report.is_upstream &= applied.paths.empty() && !applied.misfits.empty() && !has_conflict(applied);
        report.fails = !report.misfits.empty();
        return applied;
    }

    PatchReport repair_patch(const Patch& patch, const Snapshots& snapshots, const fs::path& out, bool rewrites) const {
        PatchReport report = start_report(patch);
        std::string text;
        std::vector<fs::path> taken;
        bool changes_something = false;
        for (std::size_t index = 0; index < patch.changes().size(); ++index) {
            const PatchChange& change = patch.changes()[index];
            std::string diffs = change.diffs();
            if (report.conflict_folder.empty()) {
                const std::string before = snapshots.take();
                const AppliedChange applied = apply(patch, index, report);
                std::string after = snapshots.take(applied.paths);
                // Named after what it starts from, so that a fix is never taken for another source or another patch.
                const fs::path name = fs::path{patch.spec.name}.filename();
                const fs::path folder =
                    out / "conflicts" / fmt::format("{}-{:.8}", name.string(), fingerprint(before, diffs));
                const fs::path rejects = folder / "source" / (name.string() + ".rej");
                if (rewrites && !applied.misfits.empty() && fs::exists(folder) && !fs::exists(rejects)) {
                    after = take_fix(change, folder / "source", snapshots, report);
                    taken.push_back(folder);
                } else if (rewrites ? has_conflict(applied) : !applied.misfits.empty()) {
                    if (!fs::exists(folder)) make_conflict_folder(applied, folder, rejects.filename());
                    report.conflict_folder = folder;
                    if (fs::exists(rejects)) report.rejects = rejects;
                }
                if (applied.has_moved && report.conflict_folder.empty()) {
                    if (patch.spec.reverse) diffs = snapshots.diff(after, before, patch.spec.strip);
                    if (!patch.spec.reverse) diffs = snapshots.diff(before, after, patch.spec.strip);
                    diffs = in_style_of(change, diffs);
                    report.is_rewritten = rewrites;
                }
            }
            changes_something |= !diffs.empty();
            text += change.prose + diffs;
        }
        if (report.is_rewritten) report.is_upstream = !changes_something;
        if (report.is_rewritten) save(patch, text + patch.readings.front().tail, report);
        if (report.is_rewritten) std::ranges::for_each(taken, remove_tree);
        return report;
    }

    void make_conflict_folder(const AppliedChange& applied, const fs::path& folder, const fs::path& rejects) const {
        // It appears whole, since a folder without rejects counts as fixed.
        const TempDir pending{folder.parent_path()};
        const fs::path copy = pending / "folder/source";
        copy_tree(tree(), copy);
        if (source_.has_repository) index_working_tree(copy, [](const std::string& /*name*/) { return false; });
        std::string text;
        for (const Misfit& misfit : applied.misfits) {
            if (misfit.kind == Misfit::conflict) text += fmt::format("# {}\n{}", misfit.message, misfit.diff);
        }
        if (!text.empty()) write_file(copy / rejects, text);
        fs::rename(pending / "folder", folder);
    }

    static std::string take_fix(const PatchChange& change, const fs::path& edited, const Snapshots& snapshots,
                                PatchReport& report) {
        Strings named;
        for (const FileDiff& diff : change.files) {
            const fs::path path = fs::path{diff.path()}.lexically_normal();
            if (path.is_relative() && !path.string().starts_with("..")) named.push_back(path);
        }
        std::string after = snapshots.take_over(edited, named);
        report.is_fixed_by_hand = true;
        Strings unknown = snapshots.unknown_files(edited);
        if (unknown.empty()) return after;
        const std::size_t count = unknown.size();
        unknown.resize(std::min<std::size_t>(count, 5));
        report.notes.push_back(printable(fmt::format("left out {} that the patch does not name: {}",
                                                     counted(count, "new file"), join(unknown, ", "))));
        return after;
    }

    static void save(const Patch& patch, const std::string& text, PatchReport& report) {
        if (report.is_upstream || !patch.spec.url.empty() || patch.is_compressed) {
            report.is_rewritten = false;
            if (!report.is_upstream)
                report.notes.emplace_back("not rewritten; save it as a plain file, and name that in the recipe");
            return;
        }
        const fs::path file = fs::canonical(patch.spec.path);
        write_file(file, text, static_cast<unsigned>(fs::status(file).permissions()));
        report.fails = !report.conflict_folder.empty();
    }

    TempDir work_;
    UnpatchedSource source_;
};

}  // namespace

std::vector<PatchReport> check_patches(const SourceSpec& spec, const SourceOptions& options, Log& log) {
    return PatchSeries{spec, options, log}.check();
}

std::vector<PatchReport> refresh_patches(const SourceSpec& spec, const SourceOptions& options, const fs::path& out,
                                         Log& log) {
    return PatchSeries{spec, options, log}.repair(out, true);
}

std::vector<PatchReport> open_first_misfit(const SourceSpec& spec, const SourceOptions& options, const fs::path& out,
                                           Log& log) {
    return PatchSeries{spec, options, log}.repair(out, false);
}

}  // namespace slipway
