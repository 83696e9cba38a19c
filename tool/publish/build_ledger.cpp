#include "publish/build_ledger.hpp"

#include "support/url.hpp"

namespace slipway {
namespace {

constexpr std::string_view ledger_start = "<!-- slipway builds, oldest first";
constexpr std::string_view ledger_end = "-->";

// The start and length of the comment; an empty place at the end if there is none.
std::pair<std::size_t, std::size_t> ledger_place(const std::string& notes) {
    const std::size_t start = notes.rfind(ledger_start);
    const std::size_t end = notes.find(ledger_end, start);
    if (end == std::string::npos) return {notes.size(), 0};
    return {start, end + ledger_end.size() - start};
}

}  // namespace

BuildLedger::BuildLedger(const std::string& notes) {
    const auto [start, length] = ledger_place(notes);
    const Strings lines = words(notes.substr(start, length), "\r\n");
    for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
        Strings names = words(lines[i]);
        std::ranges::transform(names, names.begin(), url_decode);
        if (!names.empty()) record(names.front(), {names.begin() + 1, names.end()});
    }
}

std::string BuildLedger::written_into(const std::string& notes) const {
    const auto [start, length] = ledger_place(notes);
    std::string text = length == 0 && !notes.empty() ? "\n\n" : "";
    text.append(ledger_start).append("\n");
    for (const auto& [build, files] : builds_) {
        text += url_encode(build, "+");
        for (const std::string& file : files) text += " " + url_encode(file, "+");
        text += "\n";
    }
    return std::string{notes}.replace(start, length, text.append(ledger_end));
}

bool BuildLedger::owns(const std::string& file, const std::string& except) const {
    return std::ranges::any_of(builds_,
                               [&](const auto& build) { return build.first != except && has(build.second, file); });
}

void BuildLedger::record(const std::string& build, const Strings& files) {
    auto known = std::ranges::find_if(builds_, [&](const auto& each) { return each.first == build; });
    if (known == builds_.end()) known = builds_.emplace(known, build, Strings{});
    for (const std::string& file : files) {
        if (!has(known->second, file)) known->second.push_back(file);
    }
}

Strings BuildLedger::keep_last(std::size_t count, const std::string& current) {
    Strings dropped;
    while (builds_.size() > std::max<std::size_t>(count, 1)) {
        const auto oldest = builds_.begin() + (builds_.front().first == current ? 1 : 0);
        append(dropped, oldest->second);
        builds_.erase(oldest);
    }
    std::erase_if(dropped, [&](const std::string& file) { return owns(file); });
    return dropped;
}

}  // namespace slipway
