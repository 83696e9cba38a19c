#include "source/patches/refresh.hpp"

#include "source/patches/hand_fix.hpp"

namespace slipway {
namespace {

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

    // Without `rewrites` it stops at any rejection, and takes no fix.
    std::vector<PatchReport> repair(const fs::path& out, bool rewrites) {
        out_ = out;
        rewrites_ = rewrites;
        const Snapshots snapshots{work_ / "snapshots", tree()};
        std::vector<PatchReport> reports;
        for (const Patch& patch : source_.patches) {
            reports.push_back(repair_patch(patch, snapshots));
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
        append(report.rejections, applied.rejections);
        report.is_upstream &= applied.paths.empty() && !applied.rejections.empty() && !has_conflict(applied.rejections);
        report.fails = !report.rejections.empty();
        return applied;
    }

    // Returns the change's diffs as they should now be.
    std::string repair_change(const Patch& patch, std::size_t index, const Snapshots& snapshots, PatchReport& report,
                              std::vector<fs::path>& used_fixes) const {
        const PatchChange& change = patch.changes()[index];
        std::string before = snapshots.take();
        const HandFix fix{out_, patch.spec.name, change, snapshots.files()};
        const AppliedChange applied = apply(patch, index, report);
        std::string after = snapshots.take(applied.paths);
        if (rewrites_ && !applied.rejections.empty() && fix.is_done()) {
            const Strings paths = fix.apply_to(tree(), snapshots);
            after = snapshots.take(paths);
            report.is_fixed_by_hand = true;
            report.notes.push_back(
                printable("took your changes to: " + (paths.empty() ? "no file" : join(paths, ", "))));
            used_fixes.push_back(fix.folder());
        } else if (rewrites_ ? has_conflict(applied.rejections) : !applied.rejections.empty()) {
            fix.create(tree(), source_.has_repository, snapshots.files(), applied.rejections);
            report.conflict_folder = fix.folder();
            if (fs::exists(fix.rejects())) report.rejects = fix.rejects();
            return change.diffs();
        }
        if (!applied.has_moved) return change.diffs();
        report.is_rewritten = rewrites_;
        if (patch.spec.reverse) std::swap(before, after);
        return in_style_of(change, snapshots.diff(before, after, patch.spec.strip));
    }

    PatchReport repair_patch(const Patch& patch, const Snapshots& snapshots) const {
        PatchReport report = start_report(patch);
        std::string text;
        std::vector<fs::path> used_fixes;
        bool changes_something = false;
        for (std::size_t index = 0; index < patch.changes().size(); ++index) {
            const PatchChange& change = patch.changes()[index];
            const std::string diffs = report.conflict_folder.empty()
                                          ? repair_change(patch, index, snapshots, report, used_fixes)
                                          : change.diffs();
            changes_something |= !diffs.empty();
            text += change.prose + diffs;
        }
        if (!report.is_rewritten) return report;
        report.is_upstream = !changes_something;
        save(patch, text + patch.readings.front().tail, report);
        if (report.is_rewritten) std::ranges::for_each(used_fixes, remove_tree);
        return report;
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
    fs::path out_;
    bool rewrites_ = false;
};

}  // namespace

std::vector<PatchReport> check_patches(const SourceSpec& spec, const SourceOptions& options, Log& log) {
    return PatchSeries{spec, options, log}.check();
}

std::vector<PatchReport> refresh_patches(const SourceSpec& spec, const SourceOptions& options, const fs::path& out,
                                         Log& log) {
    return PatchSeries{spec, options, log}.repair(out, true);
}

std::vector<PatchReport> open_first_rejection(const SourceSpec& spec, const SourceOptions& options, const fs::path& out,
                                              Log& log) {
    return PatchSeries{spec, options, log}.repair(out, false);
}

}  // namespace slipway
