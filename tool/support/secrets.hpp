#pragma once

#include "support/text.hpp"

namespace slipway {

// The one place that knows which text is secret. Logs, the console, reports and records all pass through `masked`.

// From now on `masked` hides this value, each of its lines, and its spellings in a URL, a shell and JSON.
// Fewer than four characters are not hidden, since that would garble ordinary text.
void add_secret(std::string_view value);
// Adds the password of each URL in the text, so that it is also hidden outside its URL.
void add_url_passwords(std::string_view text);
// Adds the publishing tokens, and the passwords in proxy, mirror and index URLs.
void add_secrets_of_environment(const Variables& environment);

// The text with *** in place of each secret and of the login in each URL.
std::string masked(std::string_view text);
// The text without the login of any URL. Where a login is all that differs, the same thing is fetched.
std::string without_logins(std::string_view text);
// The secrets that the text holds.
Strings secrets_in(std::string_view text);

// Whether an environment variable holds a credential for publishing.
bool is_token_variable(std::string_view name);

// Masks text that arrives in pieces, which may end in the middle of a secret.
class StreamMasker {
public:
    // Returns what is safe to write so far.
    std::string take(std::string_view bytes);
    // Returns what was held back.
    std::string finish();
    [[nodiscard]] std::string held_back() const { return masked(pending_); }

private:
    std::string pending_;
};

}  // namespace slipway
