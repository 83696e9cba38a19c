#include "support/error.hpp"

#include <algorithm>
#include <cerrno>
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
        return known.location().line == mistake.location().line && std::string_view{known.what()} == mistake.what();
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
    std::string hint;
    if (code == ENOSPC || code == EDQUOT) hint = "free some disk space and run the same command again";
    if (code == EACCES || code == EROFS) hint = "check its owner and permissions";
    throw Error{fmt::format("cannot {}: {}", action, std::generic_category().message(code)), hint};
}

}  // namespace slipway
