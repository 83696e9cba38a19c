#include "source/patch.hpp"

#include "remote/git.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

struct Hunk {
    // The "+++" line above it.
    std::string file_line;
    // Within its file, from 1.
    int number = 0;
    std::string header;
    std::string old_start;
};

struct PatchOutline {
    std::vector<Hunk> hunks;
    bool has_context = false;
};

// `git apply` passes over these without a word.
void refuse_unsupported(const Patch& patch, const std::string& line) {
    const auto refuse = [&](std::string_view what, const std::string& hint) {
        throw Error{printable(fmt::format("the patch {} {}: {}", patch.name, what, line)), hint};
    };
    if (line.starts_with("Binary files ") && line.ends_with(" differ")) {
        refuse("leaves out a binary change", "make it with `git diff --binary`");
    }
    if (line.starts_with("*** ") && line.ends_with(" ****") && made_of(line, "*, ")) {
        refuse("is a context diff", "make it with `diff -u` or `git diff`");
    }
    if (line.starts_with("Only in ") && contains(line, ": ")) refuse("leaves out a file", "make it with `diff -ruN`");
    if (line.starts_with("+Subproject commit ")) {
        refuse("moves a submodule", "patch the submodule's files, or choose a ref that has the commit");
    }
}

// The old and new lines that a header such as "@@ -1,2 +1 @@" announces, together.
std::int64_t announced_lines(const std::string& header) {
    std::int64_t count = 0;
    for (const std::string& range : words(header, "@ "))
        count +=
            contains(range, ",") ? static_cast<std::int64_t>(parse_number(split(range, ',').back()).value_or(0)) : 1;
    return count;
}

PatchOutline outline_of(const Patch& patch) {
    PatchOutline outline;
    Hunk hunk;
    bool in_hunk = false;
    std::int64_t lines_left = 0;
    for (const std::string& line : split(patch.text, '\n')) {
        refuse_unsupported(patch, line);
        const bool is_change = line.starts_with('+') || line.starts_with('-');
        // git would take what a header does not count for a comment. "--" starts a file or a mail's signature.
        if (in_hunk && lines_left == 0 && is_change && !line.starts_with("--")) {
            throw Error{printable(fmt::format("the patch {} has more lines in a hunk than its header {} says: {}",
                                              patch.name, hunk.header, line)),
                        "correct the header, or make the patch again"};
        }
        if (lines_left == 0) in_hunk = false;
        if (lines_left > 0 && !line.starts_with('\\')) lines_left -= is_change ? 1 : 2;
        if (line.starts_with("+++ ")) hunk = {.file_line = line};
        if (line.starts_with("@@ -")) {
            ++hunk.number;
            hunk.header = line.substr(0, line.find("@@", 2) + 2);
            hunk.old_start = line.substr(4, line.find_first_of(", ", 4) - 4);
            outline.hunks.push_back(hunk);
            in_hunk = true;
            lines_left = announced_lines(hunk.header);
        } else if (!line.empty() && line.find_first_of(" +-\\") != 0) {
            in_hunk = false;
        }
        outline.has_context |= in_hunk && line.starts_with(' ');
    }
    return outline;
}

// Turns git's "patch failed: FILE:LINE" into the hunk's number and header.
std::string describe_failure(const std::string& complaints, const PatchOutline& outline) {
    constexpr std::string_view mark = "error: patch failed: ";
    Strings problems;
    for (const std::string& line : words(complaints, "\n")) {
        if (line.ends_with(": patch does not apply") && !problems.empty()) continue;
        problems.push_back(line.starts_with("error: ") ? line.substr(7) : line);
        if (!line.starts_with(mark)) continue;
        const std::size_t colon = line.rfind(':');
        const std::string file = line.substr(mark.size(), colon - mark.size());
        const auto hunk = std::ranges::find_if(outline.hunks, [&](const Hunk& each) {
            return each.old_start == line.substr(colon + 1) && contains(each.file_line, file);
        });
        if (hunk == outline.hunks.end()) continue;
        problems.back() = fmt::format("{}: hunk {} ({}) does not match", file, hunk->number, hunk->header);
    }
    return printable(join(problems, "; "));
}

// What the patch may have been before an editor or PowerShell saved it, the likeliest first.
Strings readings_of(const Patch& patch) {
    std::string text = to_utf8(patch.name, patch.text, true);
    // diff ends its own lines with a bare newline, even for a source with CRLF.
    const bool all_crlf = contains(text, "\r\n") && !contains(replace_all(text, "\r\n", ""), "\n");
    if (!text.empty() && !text.ends_with('\n')) text += all_crlf && !text.ends_with('\r') ? "\r\n" : "\n";
    return all_crlf ? Strings{replace_all(text, "\r\n", "\n"), text} : Strings{text};
}

}  // namespace

void apply_patch(const Patch& saved, const fs::path& tree, bool own_repository) {
    Patch patch = saved;
    const Strings readings = readings_of(saved);
    patch.text = readings.front();
    const PatchOutline outline = outline_of(patch);
    // Left to search, git might find a repository above the tree, and would then skip every file and report success.
    const Git git{.folder = tree, .env = {{"GIT_DIR", own_repository ? ".git" : "/dev/null"}}};
    const auto apply = [&](int strip, const Strings& more, std::size_t reading = 0) {
        Strings arguments{"apply", "--whitespace=nowarn", fmt::format("-p{}", strip)};
        // Without this, a hunk that only adds lines would go to the end of its file.
        if (!outline.has_context) arguments.emplace_back("--unidiff-zero");
        append(arguments, more);
        return git.attempt(arguments, readings[reading]);
    };
    const ProcessResult result = apply(patch.strip, {});
    // Both the patch and the source may have been given CRLF.
    if (result.ok() || (readings.size() > 1 && apply(patch.strip, {}, 1).ok())) return;

    std::string hint = "refresh the patch against this source; its context must match exactly";
    if (outline.hunks.empty()) hint = "a patch must be a unified diff, as `git diff` and `diff -u` write";
    for (const int strip : {2, 1, 0}) {
        if (apply(strip, {"--check"}).ok()) hint = fmt::format("it applies with `strip: {}`", strip);
    }
    if (apply(patch.strip, {"--check", "--reverse"}).ok()) hint = "the source already has this change; drop the patch";
    throw Error{fmt::format("the patch {} does not apply: {}", patch.name, describe_failure(result.err, outline)),
                hint};
}

}  // namespace slipway
