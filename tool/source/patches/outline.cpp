#include "source/patches/outline.hpp"

#include <set>

#include "support/error.hpp"

namespace slipway {
namespace {

bool starts_with_any(std::string_view line, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return line.starts_with(start); });
}

bool is_binary_note(const std::string& line) { return line.starts_with("Binary files ") && line.ends_with(" differ"); }

// Such as "3,4c3".
bool is_normal_hunk(std::string_view line) {
    const std::size_t verb = line.find_first_not_of("0123456789,");
    return verb > 0 && verb != std::string::npos && verb + 1 < line.size() && contains("acd", line.substr(verb, 1)) &&
           line.find_first_not_of("0123456789,", verb + 1) == std::string::npos;
}

// The lines that a range such as "-1,2" or "+1" has.
std::int64_t length_of_range(const std::string& range) {
    return contains(range, ",") ? static_cast<std::int64_t>(parse_number(split(range, ',').back()).value_or(0)) : 1;
}

// Only for messages and for telling files apart; the programs that apply a diff read its names themselves.
std::string stripped_path(std::string name, int strip) {
    name = replace_all(trim(name.substr(0, name.find('\t'))), "\"", "");
    if (name.starts_with("/dev/null")) return {};
    for (; strip > 0 && contains(name, "/"); --strip) name.erase(0, name.find('/') + 1);
    return name;
}

class OutlineReader {
public:
    OutlineReader(const std::string& name, const std::string& text, int strip)
        : name_{name}, lines_{lines_with_ends(text)}, strip_{strip} {}

    PatchOutline read() {
        in_message_ = starts_with_any(line(), {"From:", "Subject:", "Description:"});
        while (at_ < lines_.size()) {
            if (std::optional<FileDiff> diff = read_file_diff()) {
                add(std::move(*diff));
            } else {
                read_prose();
            }
        }
        return std::move(outline_);
    }

private:
    // Without its line end; empty past the last.
    [[nodiscard]] std::string line(std::size_t ahead = 0) const {
        if (at_ + ahead >= lines_.size()) return {};
        const std::string_view text = lines_[at_ + ahead];
        return std::string{text.substr(0, text.find_last_not_of("\r\n") + 1)};
    }
    std::string_view take() { return lines_.at(at_++); }

    [[noreturn]] void refuse(const std::string& what, const std::string& hint) const {
        throw Error{printable(fmt::format("the patch {} {}: {}", name_, what, line())), hint};
    }

    void note(const std::string& what, const std::string& hint) {
        outline_.omissions.push_back({what + ": " + line(), hint});
    }
    void note_binary_omission() { note("leaves out a binary change", "make it with `git diff --binary`"); }

    void read_prose() {
        const std::string text = line();
        if (starts_a_mail(text)) in_message_ = is_mailbox_ = true;
        if (!in_message_) {
            if (is_binary_note(text)) note_binary_omission();
            if (text.starts_with("Only in ") && contains(text, ": "))
                note("leaves out a file", "make it with `diff -ruN`");
            if (text.starts_with("@@ -") || (is_normal_hunk(text) && starts_with_any(line(1), {"< ", "> "})))
                refuse("has a hunk that follows no file's name", "make it again with `git diff` or `diff -u`");
            if (text.starts_with("Submodule ") && contains(text, "..")) refuse_submodule();
        }
        outline_.tail += take();
    }

    [[noreturn]] void refuse_submodule() const {
        refuse("moves a submodule", "patch the submodule's files, or choose a ref that has the commit");
    }

    // Nothing if none starts here.
    std::optional<FileDiff> read_file_diff() {
        std::size_t lead = 0;
        std::string index;
        for (; starts_with_any(line(lead), {"Index: ", "=====", "diff "}) && !line(lead).starts_with("diff --git ");
             ++lead) {
            if (line(lead).starts_with("Index: ")) index = line(lead).substr(7);
        }
        const auto follows = [&](std::string_view first, std::string_view second, std::string_view third) {
            return line(lead).starts_with(first) && line(lead + 1).starts_with(second) &&
                   line(lead + 2).starts_with(third);
        };
        FileDiff diff;
        if (follows("*** ", "--- ", "********")) {
            diff.style = DiffStyle::context;
        } else if (!index.empty() && is_normal_hunk(line(lead))) {
            diff = {.style = DiffStyle::normal, .new_path = stripped_path(index, strip_)};
        } else if (!follows("--- ", "+++ ", "@@ -") && !line(lead).starts_with("diff --git ")) {
            return std::nullopt;
        }
        for (; lead > 0; --lead) diff.head += take();
        if (line().starts_with("diff --git ")) read_git_head(diff);
        if (follows("--- ", "+++ ", "") || diff.style == DiffStyle::context) {
            diff.old_path = stripped_path(line().substr(4), strip_);
            diff.new_path = stripped_path(line(1).substr(4), strip_);
            diff.head += take();
            diff.head += take();
        }
        while (std::optional<Hunk> hunk = read_hunk(diff.style)) diff.hunks.push_back(std::move(*hunk));
        return diff;
    }

    void read_git_head(FileDiff& diff) {
        // Unless later lines give the names, the two are equally long.
        const std::string names = line().substr(11);
        diff.old_path = diff.new_path = stripped_path(names.substr(names.size() / 2), strip_);
        diff.head += take();
        while (starts_with_any(line(), {"old mode ", "new mode ", "deleted file mode ", "new file mode ", "copy ",
                                        "rename ", "similarity index ", "dissimilarity index ", "index "})) {
            const std::string text = line();
            if (text.ends_with(" 160000")) refuse_submodule();
            if (text.starts_with("rename ") || text.starts_with("copy ")) {
                const std::size_t word = text.find(' ') + 1;
                std::string& path = text.substr(word).starts_with("to ") ? diff.new_path : diff.old_path;
                path = stripped_path(text.substr(text.find(' ', word) + 1), strip_ - 1);
            }
            diff.head += take();
        }
        if (is_binary_note(line())) {
            note_binary_omission();
            diff.head += take();
        }
        if (line() != "GIT binary patch") return;
        diff.head += take();
        while (starts_with_any(line(), {"literal ", "delta "})) {
            while (!line().empty()) diff.head += take();
            diff.head += at_ < lines_.size() ? take() : "\n";
        }
    }

    std::optional<Hunk> read_hunk(DiffStyle style) {
        switch (style) {
            case DiffStyle::unified:
                return line().starts_with("@@ -") ? std::optional{read_unified_hunk()} : std::nullopt;
            case DiffStyle::context:
                return line().starts_with("********") ? std::optional{read_context_hunk()} : std::nullopt;
            case DiffStyle::normal: break;
        }
        if (!is_normal_hunk(line())) return std::nullopt;
        Hunk hunk{line()};
        hunk.text = take();
        while (line() == "---" || starts_with_any(line(), {"<", ">", "\\"})) hunk.text += take();
        return hunk;
    }

    Hunk read_context_hunk() {
        Hunk hunk{line(1)};
        hunk.text = take();
        while (at_ < lines_.size() &&
               (starts_with_any(lines_[at_], {" ", "+ ", "- ", "! ", "\\", "\n", "+\n", "-\n", "!\n"}) ||
                glob_match("[*-][*-][*-] [0-9]*[0-9] [*-][*-][*-][*-]", line()) ||
                glob_match("[*-][*-][*-] [0-9] [*-][*-][*-][*-]", line())))
            hunk.text += take();
        return hunk;
    }

    Hunk read_unified_hunk() {
        Hunk hunk{line().substr(0, line().find("@@", 2) + 2)};
        const Strings ranges = words(line().substr(0, line().find("@@", 2)), "@ ");
        if (ranges.size() != 2) refuse("has a damaged header of a hunk", "correct it, or make the patch again");
        std::int64_t old_left = length_of_range(ranges[0]);
        std::int64_t new_left = length_of_range(ranges[1]);
        hunk.text = take();
        while (at_ < lines_.size() && (old_left > 0 || new_left > 0 || line().starts_with('\\'))) {
            // Mailers drop the space of a line of context that is empty or starts with a tab.
            const char mark = line().empty() || line().starts_with('\t') ? ' ' : line().front();
            if (!contains(" +-\\", std::string_view{&mark, 1})) break;
            if (glob_match("+Subproject commit " + std::string(40, '?') + "*", line()) && ranges[1] == "+1")
                refuse_submodule();
            if (mark == ' ' || mark == '-') --old_left;
            if (mark == ' ' || mark == '+') --new_left;
            hunk.text += take();
        }
        // Both programs would take these for a comment. "--" starts a file or a mail's signature.
        if (starts_with_any(line(), {"+", "-"}) && !line().starts_with("--")) {
            note(fmt::format("has more lines in a hunk than its header {} says", hunk.header),
                 "correct the header, or make the patch again");
        }
        return hunk;
    }

    // In one commit, git reads every file as it was before that commit. Diffs that were only joined, as by cat, must
    // each see what the earlier ones did.
    [[nodiscard]] bool needs_earlier_result(const FileDiff& diff) const {
        if (is_mailbox_) return false;
        if (diff.has_line("copy from ")) return written_.contains(diff.new_path);
        if (diff.has_line("rename from ")) return edited_.contains(diff.old_path);
        return written_.contains(diff.old_path) || written_.contains(diff.new_path);
    }

    void add(FileDiff diff) {
        std::vector<PatchChange>& changes = outline_.changes;
        if (changes.empty() || !trim(outline_.tail).empty() || changes.back().files.back().style != diff.style ||
            needs_earlier_result(diff)) {
            changes.push_back({.prose = std::exchange(outline_.tail, "")});
            written_.clear();
            edited_.clear();
        }
        diff.head.insert(0, std::exchange(outline_.tail, ""));
        written_.insert(diff.path());
        if (!diff.has_line("rename from ") && !diff.has_line("dissimilarity index ")) edited_.insert(diff.path());
        changes.back().files.push_back(std::move(diff));
        in_message_ = false;
    }

    const std::string& name_;
    std::vector<std::string_view> lines_;
    int strip_;
    std::size_t at_ = 0;
    bool is_mailbox_ = false;
    // A commit's message may quote anything.
    bool in_message_ = false;
    // The files that the current change makes, and those of them that it edits in place.
    std::set<std::string> written_;
    std::set<std::string> edited_;
    PatchOutline outline_;
};

}  // namespace

bool FileDiff::has_line(std::string_view start) const {
    return head.starts_with(start) || contains(head, fmt::format("\n{}", start));
}

std::string FileDiff::text() const {
    std::string all = head;
    for (const Hunk& hunk : hunks) all += hunk.text;
    return all;
}

std::string PatchChange::diffs() const {
    std::string all;
    for (const FileDiff& file : files) all += file.text();
    return all;
}

PatchOutline outline_of(const std::string& name, const std::string& text, int strip) {
    return OutlineReader{name, text, strip}.read();
}

bool starts_a_mail(std::string_view line) {
    return line.starts_with("From ") && glob_match("From * *[0-9]:[0-9][0-9]:[0-9][0-9] *", std::string{line});
}

std::vector<std::string_view> lines_with_ends(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

}  // namespace slipway
