#include "support/log.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace slipway {
namespace {

std::string without_terminal_codes(std::string_view line) {
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (line.substr(i, 2) != "\x1b[") {
            text += line[i];
            continue;
        }
        while (i < line.size() && std::isalpha(static_cast<unsigned char>(line[i])) == 0) ++i;
    }
    return printable(text);
}

// Those that are not blank.
Strings plain_lines(std::string_view text) {
    constexpr std::size_t longest_line = 400;
    Strings lines;
    for (const std::string& line : words(text, "\r\n")) {
        if (!trim(line).empty()) lines.push_back(without_terminal_codes(line.substr(0, longest_line)));
    }
    return lines;
}

Strings last_lines(const Strings& lines, std::size_t count) {
    return {lines.end() - static_cast<std::ptrdiff_t>(std::min(count, lines.size())), lines.end()};
}

bool is_build_error(const std::string& line) {
    return contains(line, ": error: ") || contains(line, ": fatal error: ") ||
           contains(line, ": undefined reference to ") || line.starts_with("CMake Error");
}

}  // namespace

Log::Log(fs::path file, std::size_t limit) : path_{std::move(file)}, limit_{limit} {}

Log::~Log() {
    flush();
    if (written_ <= start_size()) return;
    const std::size_t unsaved = written_ - start_size();
    const std::size_t kept = std::min(unsaved, end_size());
    if (kept < unsaved) store(fmt::format("\n[{} left out]\n", human_size(unsaved - kept)));
    store(std::string_view{end_}.substr(end_.size() - kept));
}

// A log that cannot be written must not fail the work, whose own error says more.
void Log::store(std::string_view bytes) {
    while (file_.is_open() && !bytes.empty()) {
        const ssize_t size = ::write(file_.get(), bytes.data(), bytes.size());
        if (size < 0) return;
        bytes.remove_prefix(size);
    }
}

void Log::write(std::string_view bytes) {
    const std::scoped_lock lock{mutex_};
    add(masker_.take(bytes));
}

void Log::flush() {
    const std::scoped_lock lock{mutex_};
    add(masker_.finish());
}

void Log::add(std::string_view bytes) {
    if (bytes.empty()) return;
    if (written_ == 0 && !path_.empty()) {
        std::error_code ignored;
        fs::create_directories(path_.parent_path(), ignored);
        fs::remove(path_, ignored);
        file_ = Descriptor{::open(path_.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0644)};
    }
    if (written_ < start_size()) store(bytes.substr(0, start_size() - written_));
    written_ += bytes.size();
    end_ += bytes;
    if (end_.size() > 2 * end_size()) end_.erase(0, end_.size() - end_size());
}

void Log::line(std::string_view text) { write(fmt::format("{}\n", text)); }

void Log::begin_part() {
    const std::scoped_lock lock{mutex_};
    part_start_ = written_;
}

std::string Log::current_part() const {
    return end_.substr(end_.size() - std::min(end_.size(), written_ - part_start_)) + masker_.held_back();
}

void Log::mark_failure() {
    const std::scoped_lock lock{mutex_};
    if (!failed_part_) failed_part_ = current_part();
}

Strings Log::failure_lines(std::size_t count) const {
    const std::scoped_lock lock{mutex_};
    const Strings lines = plain_lines(failed_part_ ? *failed_part_ : current_part());
    const auto error = std::ranges::find_if(lines, is_build_error);
    // In a parallel build, other files go on compiling after one has failed.
    if (std::cmp_less(lines.end() - error, count) || lines.size() <= count) return last_lines(lines, count);
    const auto start = error - std::min<std::ptrdiff_t>(error - lines.begin(), 1);
    const std::size_t at_end = count / 3;
    Strings shown{start, start + static_cast<std::ptrdiff_t>(count - at_end)};
    shown.push_back(fmt::format("[{} left out]", counted(lines.end() - start - count, "line")));
    append(shown, last_lines(lines, at_end));
    return shown;
}

Strings Log::tail(std::size_t count) const {
    const std::scoped_lock lock{mutex_};
    const std::string end = end_ + masker_.held_back();
    return last_lines(plain_lines(end.substr(end.size() - std::min(end.size(), count * 4096))), count);
}

std::string quoted_lines(const Strings& lines) {
    std::string text;
    for (const std::string& line : lines) text += "  | " + line + "\n";
    return text;
}

}  // namespace slipway
