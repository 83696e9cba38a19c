#include "support/error.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <tuple>

#include "support/text.hpp"

namespace slipway {
namespace {

constexpr std::size_t most_mistakes = 100;

class MistakeList : public UsageError {
public:
    explicit MistakeList(std::vector<UsageError> mistakes)
        : UsageError{mistakes.front()}, mistakes_{std::move(mistakes)} {}

    [[nodiscard]] const std::vector<UsageError>& mistakes() const { return mistakes_; }
    [[nodiscard]] std::string render() const override {
        std::string text;
        for (const UsageError& mistake : mistakes_) text += mistake.render();
        if (mistakes_.size() == most_mistakes) text += fmt::format("(stopped after {} errors)\n", most_mistakes);
        return text;
    }

private:
    std::vector<UsageError> mistakes_;
};

std::string hint_line(const std::string& hint) { return hint.empty() ? "" : fmt::format("hint: {}\n", hint); }

std::string excerpt(const Location& place) {
    const Strings lines = split(place.file->text, '\n');
    if (place.line < 1 || static_cast<std::size_t>(place.line) > lines.size()) return {};
    const std::string& line = lines[place.line - 1];
    const std::size_t start = std::min<std::size_t>(std::max(place.column, 1) - 1, line.size());
    const std::size_t indent = character_count(std::string_view{line}.substr(0, start));
    const std::size_t width = character_count(std::string_view{line}.substr(start, place.length));
    return fmt::format("{:5} | {}\n      | {}^{}\n", place.line, printable(replace_all(line, "\t", " ")),
                       std::string(indent, ' '), std::string(std::max<std::size_t>(width, 1) - 1, '~'));
}

std::string hint_for_errno(int code) {
    switch (code) {
        case ENOSPC:
        case EDQUOT: return "free some disk space and run the same command again";
        case EACCES: return "check its owner and permissions, and those of the folders above it";
        case EPERM: return "check its owner; if `lsattr` shows an immutable file there, clear that with `chattr -R -i`";
        case EROFS: return "the file system is read-only; choose a folder that can be written to";
        case ENOENT: return "check the path; if something else deleted it meanwhile, run the same command again";
        case ENOTDIR:
        case EISDIR:
        case EEXIST:
        case ENOTEMPTY: return "a file or folder of that name is in the way; move it away, or choose another path";
        case ELOOP: return "symlinks on this path form a loop; correct one of them";
        case ENAMETOOLONG: return "choose a shorter name, or a folder with a shorter path";
        case EMFILE:
        case ENFILE: return "raise the limit on open files with `ulimit -n`, or lower --jobs";
        case EFBIG: return "raise the limit on file sizes with `ulimit -f`, or choose another file system";
        case EXDEV: return "keep all of that folder on one file system";
        case EBUSY:
        case ETXTBSY: return "it is mounted or in use; stop what uses it and run the same command again";
        case ENOMEM:
        case EAGAIN: return "the machine is short of memory or processes; lower --jobs";
        default: return "check the path and its file system, then run the same command again";
    }
}

}  // namespace

Error::Error(const std::string& message, std::string hint) : std::runtime_error{message}, hint_{std::move(hint)} {}

std::string Error::render() const { return fmt::format("error: {}\n{}", what(), hint_line(hint_)); }

UsageError::UsageError(Location location, const std::string& message, std::string hint)
    : Error{message, std::move(hint)}, location_{std::move(location)} {}

std::string UsageError::render() const {
    if (!location_.file) return Error::render();
    return fmt::format("{}:{}:{}: error: {}\n{}{}", location_.file->name, location_.line, location_.column, what(),
                       excerpt(location_), hint_line(hint()));
}

void Mistakes::add(const UsageError& mistake) {
    if (const auto* list = dynamic_cast<const MistakeList*>(&mistake)) {
        for (const UsageError& each : list->mistakes()) add(each);
        return;
    }
    const auto same = [&](const UsageError& known) {
        const auto file_of = [](const UsageError& error) {
            return error.location().file ? error.location().file->name : "";
        };
        return known.location().line == mistake.location().line && std::string_view{known.what()} == mistake.what() &&
               file_of(known) == file_of(mistake);
    };
    if (mistakes_.size() < most_mistakes && std::ranges::none_of(mistakes_, same)) mistakes_.push_back(mistake);
}

bool Mistakes::attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const FatalUsageError&) {
        throw;
    } catch (const UsageError& mistake) {
        add(mistake);
        return false;
    }
}

void Mistakes::throw_if_any() const {
    if (mistakes_.empty()) return;
    std::vector<UsageError> sorted = mistakes_;
    std::ranges::stable_sort(sorted, {}, [](const UsageError& mistake) {
        return std::pair{mistake.location().line, mistake.location().column};
    });
    throw MistakeList{std::move(sorted)};
}

void throw_errno(const std::string& action) {
    const int code = errno;
    throw Error{fmt::format("cannot {}: {}", action, std::generic_category().message(code)), hint_for_errno(code)};
}

Error as_error(const std::exception& error) {
    if (const auto* ours = dynamic_cast<const Error*>(&error)) return Error{ours->what(), ours->hint()};
    const auto* failure = dynamic_cast<const std::filesystem::filesystem_error*>(&error);
    if (failure == nullptr) return Error{error.what()};
    std::string paths = failure->path1().empty() ? "a file or folder" : failure->path1().string();
    if (!failure->path2().empty()) paths += " or " + failure->path2().string();
    return Error{fmt::format("cannot use {}: {}", paths, failure->code().message()),
                 hint_for_errno(failure->code().value())};
}

}  // namespace slipway
