#include "package/mail_headers.hpp"

namespace slipway {

MailHeaders::MailHeaders(std::string_view text) {
    while (!text.empty()) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (line.ends_with('\r')) line.remove_suffix(1);
        if (line.empty()) break;
        if (line.find_first_of(" \t") == 0 && !fields_.empty()) {
            fields_.back().second.append("\n").append(line);
        } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
            fields_.emplace_back(line.substr(0, colon), trim(line.substr(colon + 1)));
        }
    }
    body_ = text;
}

Strings MailHeaders::all(std::string_view key) const {
    Strings values;
    for (const auto& [name, value] : fields_) {
        if (lower(name) == lower(key)) values.push_back(value);
    }
    return values;
}

std::string MailHeaders::first(std::string_view key) const {
    const Strings values = all(key);
    return values.empty() ? "" : values.front();
}

void MailHeaders::set(const std::string& key, const std::string& value) {
    const auto found = std::ranges::find(fields_, lower(key), [](const auto& field) { return lower(field.first); });
    if (found == fields_.end()) {
        fields_.emplace_back(key, value);
    } else {
        *found = {key, value};
    }
}

void MailHeaders::erase(std::string_view key) {
    std::erase_if(fields_, [&](const auto& field) { return lower(field.first) == lower(key); });
}

void MailHeaders::merge(std::string_view lines) {
    const MailHeaders more{lines};
    for (const auto& [key, value] : more.fields_) {
        if (!has(all(key), value)) fields_.emplace_back(key, value);
    }
}

std::string MailHeaders::text() const {
    std::string text;
    for (const auto& [key, value] : fields_) text.append(key).append(": ").append(value).append("\n");
    return body_.empty() ? text : text + "\n" + body_;
}

}  // namespace slipway
