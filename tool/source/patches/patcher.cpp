#include "source/patches/patcher.hpp"

#include <set>

#include "remote/git.hpp"

namespace slipway {
namespace {

bool any_file(const PatchChange& change, const std::function<bool(const FileDiff&)>& holds) {
    return std::ranges::any_of(change.files, holds);
}

bool is_binary(const FileDiff& diff) { return diff.has_line("GIT binary patch"); }

bool has_context(const FileDiff& diff) {
    return std::ranges::any_of(diff.hunks, [](const Hunk& hunk) { return contains(hunk.text, "\n "); });
}

// The numbers of the hunks of which GNU patch said `what`, as in "Hunk #2 FAILED at 18."
std::set<int> hunks_said_to_have(const ProcessResult& result, std::string_view what) {
    std::set<int> numbers;
    for (const std::string& line : words(result.out, "\n")) {
        if (line.starts_with("Hunk #") && contains(line, what))
            numbers.insert(static_cast<int>(parse_number(words(line, "# ").at(1)).value_or(0)));
    }
    return numbers;
}

// From "patching file NAME" or "checking file NAME (renamed from OLD)".
Strings files_named_by_gnu_patch(const ProcessResult& result) {
    Strings paths;
    for (const std::string& line : words(result.out, "\n")) {
        for (const std::string_view start :
             {"patching file ", "checking file ", "patching symbolic link ", "checking symbolic link "}) {
            if (!line.starts_with(start)) continue;
            const std::size_t end = std::min({line.rfind(" (renamed from "), line.rfind(" (copied from "),
                                              line.rfind(" (already renamed from "), line.rfind(" (read from ")});
            paths.push_back(line.substr(start.size(), end - std::min(end, start.size())));
        }
    }
    return paths;
}

// git refuses such a path by itself. Slipway runs git in the tree, so a patch must not be able to configure it.
bool writes_into_git_folder(const ProcessResult& dry_run) {
    return std::ranges::any_of(files_named_by_gnu_patch(dry_run),
                               [](const std::string& path) { return has(split(lower(path), '/'), ".git"); });
}

std::string first_complaint(const ProcessResult& result) {
    for (const std::string& line : words(result.err, "\n")) {
        if (line.starts_with("error: ") && !line.starts_with("error: while searching")) return line.substr(7);
    }
    return trim(result.err);
}

// A dry run does not see everything, such as a link in place of a folder.
void require_success(const Patch& patch, const ProcessResult& result) {
    if (result.ok()) return;
    throw Error{
        printable(fmt::format("the patch {} does not apply: {}", patch.spec.name, trim(result.out + result.err))),
        "make it again against this source"};
}

FileDiff with_hunks(FileDiff diff, std::vector<Hunk> hunks) {
    diff.hunks = std::move(hunks);
    return diff;
}

Rejection rejection_of_hunk(Rejection::Kind kind, const FileDiff& diff, int number) {
    const Hunk& hunk = diff.hunks.at(number - 1);
    const std::map<Rejection::Kind, std::string> problems{{Rejection::fuzzy, "does not match in its outer context"},
                                                          {Rejection::upstream, "is already in the source"},
                                                          {Rejection::conflict, "does not match"}};
    return {kind, diff.path(), number,
            printable(fmt::format("{}: hunk {} ({}) {}", diff.path(), number, hunk.header, problems.at(kind))),
            diff.head + hunk.text};
}

std::string hint_for(const std::vector<Rejection>& rejections) {
    if (!has_conflict(rejections))
        return "`slipway patches refresh` rewrites it for this source; look at the result before you commit it";
    return "`slipway patches check` tries all patches, and `slipway patches refresh` lets you fix them by hand";
}

}  // namespace

bool has_conflict(const std::vector<Rejection>& rejections) {
    return std::ranges::count(rejections, Rejection::conflict, &Rejection::kind) > 0;
}

ProcessResult Patcher::git_apply(const PatchChange& change, Way how, const Strings& more) const {
    // Left to search, git might find a repository above the tree, and would then skip every file and report success.
    const Git git{.folder = tree_, .env = {{"GIT_DIR", own_repository_ ? ".git" : "/dev/null"}}};
    Strings arguments{"apply", "--whitespace=nowarn", fmt::format("-p{}", how.strip)};
    if (how.reverse) arguments.emplace_back("--reverse");
    // Without this, a hunk that only adds lines would go to the end of its file.
    if (!any_file(change, has_context)) arguments.emplace_back("--unidiff-zero");
    append(arguments, more);
    return git.attempt(arguments, change.diffs());
}

ProcessResult Patcher::gnu_patch(const PatchChange& change, Way how, const Strings& more) const {
    const std::optional<fs::path> program = find_program("patch");
    if (!program) {
        throw Error{fmt::format("the patch {} does not apply line for line, and GNU patch is needed to go on",
                                patch_.spec.name),
                    "install the package 'patch'"};
    }
    // Naming the style keeps it from taking anything for a script of ed.
    const std::map<DiffStyle, std::string> styles{
        {DiffStyle::unified, "--unified"}, {DiffStyle::context, "--context"}, {DiffStyle::normal, "--normal"}};
    Strings argv{*program, styles.at(change.files.front().style), fmt::format("-p{}", how.strip)};
    append(argv,
           {"--force", "--binary", "--get=0", "--no-backup-if-mismatch", "--reject-file=-", "--quoting-style=literal"});
    if (how.reverse) argv.emplace_back("--reverse");
    append(argv, more);
    return run_process(
        {.argv = argv, .env = {{"LC_ALL", "C"}}, .inherit_env = false, .folder = tree_, .input = change.diffs()});
}

// The two search differently for a hunk that has moved, and choose differently between a diff's two names.
bool Patcher::quilt_might_differ(const PatchChange& change, const ProcessResult& check) const {
    return contains(check.err, "(offset ") || any_file(change, [&](const FileDiff& diff) {
               return !diff.is_from_git() && !diff.old_path.empty() && diff.old_path != diff.path() &&
                      fs::exists(fs::symlink_status(tree_ / diff.old_path));
           });
}

std::optional<AppliedChange> Patcher::apply_whole(const PatchChange& whole) const {
    PatchChange change = whole;
    // Only a series gets this far with such a file, after a warning.
    std::erase_if(change.files, [](const FileDiff& diff) { return diff.has_line("Binary files "); });
    if (change.files.empty()) return AppliedChange{};
    ProcessResult check{.exit_code = 1};
    if (change.files.front().style == DiffStyle::unified) check = git_apply(change, way(), {"--check", "--verbose"});
    const bool asks_gnu_patch = !check.ok() || (patch_.spec.is_in_series && quilt_might_differ(change, check));
    if (asks_gnu_patch && !any_file(change, is_binary)) {
        const ProcessResult dry_run = gnu_patch(change, way(), {"--fuzz=0", "--dry-run"});
        if (dry_run.ok() && !writes_into_git_folder(dry_run)) {
            const ProcessResult result = gnu_patch(change, way(), {"--fuzz=0"});
            require_success(patch_, result);
            return AppliedChange{files_named_by_gnu_patch(result), contains(result.out, "(offset ")};
        }
    }
    if (!check.ok()) return std::nullopt;
    const ProcessResult result = git_apply(change, way(), {"--apply", "--numstat", "-z"});
    require_success(patch_, result);
    AppliedChange applied{.has_moved = contains(check.err, "(offset ")};
    // ADDED<tab>DELETED<tab>PATH
    for (const std::string& entry : words(result.out, nul))
        applied.paths.push_back(entry.substr(entry.find('\t', entry.find('\t') + 1) + 1));
    return applied;
}

// Both the patch and the source may have been given CRLF.
std::optional<AppliedChange> Patcher::apply_any_reading(std::size_t index) const {
    for (const PatchOutline& reading : patch_.readings) {
        if (std::optional<AppliedChange> applied = apply_whole(reading.changes.at(index))) return applied;
    }
    return std::nullopt;
}

void Patcher::apply_hunks_that_fit(const FileDiff& diff, AppliedChange& applied) const {
    const PatchChange change{.files = {diff}};
    const ProcessResult exact = is_binary(diff) ? ProcessResult{} : gnu_patch(change, way(), {"--fuzz=0", "--dry-run"});
    const std::set<int> failed = hunks_said_to_have(exact, "FAILED");
    // A file that is missing, binary, new or deleted fits whole or not at all.
    if (failed.empty() || diff.old_path.empty() != diff.new_path.empty() || writes_into_git_folder(exact)) {
        const bool is_upstream = git_apply(change, way(true), {"--check"}).ok();
        const std::string why = diff.style == DiffStyle::unified
                                    ? first_complaint(git_apply(change, way(), {"--check"}))
                                    : diff.path() + ": No such file or directory";
        applied.rejections.push_back(
            {is_upstream ? Rejection::upstream : Rejection::conflict, diff.path(), 0,
             printable(is_upstream ? diff.path() + ": the source already has this change" : why), diff.text()});
        return;
    }
    // These go first, since with fuzz a hunk that only adds lines would add them a second time.
    const ProcessResult undone = gnu_patch(change, way(true), {"--fuzz=0", "--dry-run", "--verbose"});
    const std::set<int> upstream = hunks_said_to_have(undone, "succeeded");
    std::vector<Hunk> left;
    std::vector<int> numbers;
    std::map<int, Rejection::Kind> kinds;
    for (int number = 1; number <= std::ssize(diff.hunks); ++number) {
        if (failed.contains(number) && upstream.contains(number)) {
            kinds[number] = Rejection::upstream;
            continue;
        }
        if (failed.contains(number)) kinds[number] = Rejection::fuzzy;
        left.push_back(diff.hunks[number - 1]);
        numbers.push_back(number);
    }
    if (!left.empty()) {
        const ProcessResult result = gnu_patch({.files = {with_hunks(diff, left)}}, way(), {"--fuzz=2"});
        for (const int place : hunks_said_to_have(result, "FAILED")) kinds[numbers.at(place - 1)] = Rejection::conflict;
        append(applied.paths, files_named_by_gnu_patch(result));
    }
    for (const auto& [number, kind] : kinds) {
        applied.rejections.push_back(rejection_of_hunk(kind, diff, number));
        // Another place may happen to look like the patched one.
        const std::string said = fmt::format("Hunk #{} succeeded at ", number);
        if (kind == Rejection::upstream && contains(undone.out, said))
            applied.rejections.back().message +=
                ", at line " + words(undone.out.substr(undone.out.find(said) + said.size(), 20), " .\n").front();
    }
}

AppliedChange Patcher::apply_what_fits(std::size_t index) const {
    if (std::optional<AppliedChange> whole = apply_any_reading(index)) return *whole;
    AppliedChange applied{.has_moved = true};
    for (const FileDiff& diff : patch_.changes().at(index).files) {
        if (const std::optional<AppliedChange> whole = apply_whole({.files = {diff}})) {
            append(applied.paths, whole->paths);
        } else {
            apply_hunks_that_fit(diff, applied);
        }
    }
    return applied;
}

// Empty unless something is wrong with the patch as a whole.
std::string Patcher::hint_before_trying(const PatchChange& change) const {
    if (patch_.changes().size() == 1 && git_apply(change, way(true), {"--check"}).ok())
        return "the source already has this change; drop the patch";
    for (const int strip : {0, 1, 2}) {
        if (git_apply(change, {strip, patch_.spec.reverse}, {"--check"}).ok())
            return fmt::format("it applies with `{}{}`", patch_.spec.is_in_series ? "-p" : "strip: ", strip);
    }
    return {};
}

std::vector<AppliedChange> Patcher::apply() const {
    std::vector<AppliedChange> changes;
    std::vector<Rejection> rejections;
    std::string hint;
    for (std::size_t index = 0; index < patch_.changes().size(); ++index) {
        if (std::optional<AppliedChange> whole = apply_any_reading(index)) {
            changes.push_back(std::move(*whole));
            continue;
        }
        if (index == 0) hint = hint_before_trying(patch_.changes().front());
        changes.push_back(apply_what_fits(index));
        append(rejections, changes.back().rejections);
    }
    if (rejections.empty()) return changes;
    Strings messages;
    for (const Rejection& rejection : rejections) messages.push_back(rejection.message);
    throw PatchDoesNotApply{fmt::format("the patch {} does not apply: {}", patch_.spec.name, join(messages, "\n  ")),
                            hint.empty() ? hint_for(rejections) : hint};
}

}  // namespace slipway
