#pragma once

#include "support/text.hpp"

namespace slipway {

// "Key: value" lines, then a blank line and a body: the form of a deb's control file and a wheel's METADATA.
class MailHeaders {
public:
    explicit MailHeaders(std::string_view text);

    // Keys match in any case. Lines that continue a value follow it, each after a newline and with its indent.
    [[nodiscard]] Strings all(std::string_view key) const;
    // Returns an empty string if the key is absent.
    [[nodiscard]] std::string first(std::string_view key) const;
    [[nodiscard]] const std::vector<std::pair<std::string, std::string>>& fields() const { return fields_; }
    [[nodiscard]] const std::string& body() const { return body_; }

    // Replaces the first field with this key, or adds one.
    void set(const std::string& key, const std::string& value);
    void erase(std::string_view key);
    // Adds each of the given lines that is not already present.
    void merge(std::string_view lines);
    [[nodiscard]] std::string text() const;

private:
    std::vector<std::pair<std::string, std::string>> fields_;
    std::string body_;
};

}  // namespace slipway
