#include "support/secrets.hpp"

#include <mutex>
#include <set>
#include <shared_mutex>

#include "support/json.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

constexpr std::size_t shortest_secret = 4;
// A password such as "admin" is an ordinary word, and is hidden only inside its URL.
constexpr std::size_t shortest_bare_password = 8;
constexpr std::string_view mask = "***";

struct KnownSecrets {
    std::shared_mutex mutex;
    std::set<std::string> texts;
};

KnownSecrets& known_secrets() {
    static KnownSecrets secrets;
    return secrets;
}

// The start and the end of a stretch of text.
using Stretch = std::pair<std::size_t, std::size_t>;

// Each "user:password" between "://" and "@". A name alone may be a token, except for ssh, where it is just a name.
std::vector<Stretch> logins_in(std::string_view text) {
    std::vector<Stretch> logins;
    for (std::size_t mark = text.find("://"); mark != std::string_view::npos; mark = text.find("://", mark + 3)) {
        const std::size_t start = mark + 3;
        const std::string_view authority = text.substr(start, text.find_first_of("/?#\"<> \t\r\n", start) - start);
        const std::size_t at = authority.rfind('@');
        if (at == std::string_view::npos || at == 0) continue;
        const bool is_ssh_name = text.substr(0, mark).ends_with("ssh") && !contains(authority.substr(0, at), ":");
        if (!is_ssh_name) logins.emplace_back(start, start + at);
    }
    return logins;
}

// In order, with those that overlap joined, so that one secret never uncovers part of another.
std::vector<Stretch> secret_stretches(std::string_view text) {
    std::vector<Stretch> found = logins_in(text);
    const std::shared_lock lock{known_secrets().mutex};
    for (const std::string& secret : known_secrets().texts) {
        for (std::size_t at = text.find(secret); at != std::string_view::npos; at = text.find(secret, at + 1))
            found.emplace_back(at, at + secret.size());
    }
    std::ranges::sort(found);
    std::vector<Stretch> joined;
    for (const Stretch& next : found) {
        if (!joined.empty() && next.first <= joined.back().second) {
            joined.back().second = std::max(joined.back().second, next.second);
        } else {
            joined.push_back(next);
        }
    }
    return joined;
}

std::string with_backslashes(const std::string& text, std::string_view special) {
    std::string escaped;
    for (const char c : text) escaped += contains(special, {&c, 1}) ? std::string{'\\', c} : std::string{c};
    return escaped;
}

Strings spellings_of(const std::string& text) {
    const std::string json = json_line(text);
    return {text, json.substr(1, json.size() - 2),
            // In a URL's query, in its path, and in a form.
            url_encode(text), url_encode(text, "/"), replace_all(url_encode(text), "%20", "+"),
            // As bash prints it in single quotes, in double quotes, and for `printf %q`.
            replace_all(text, "'", "'\\''"), with_backslashes(text, "\"$`\\"),
            with_backslashes(text, " !\"$&'()*,;<>?[\\]^`{|}")};
}

}  // namespace

void add_secret(std::string_view value) {
    const std::scoped_lock lock{known_secrets().mutex};
    // By line, because output is masked a line at a time.
    for (const std::string& untrimmed : words(value, "\r\n")) {
        const std::string line = trim(untrimmed);
        if (line.size() < shortest_secret) continue;
        for (std::string& spelling : spellings_of(line)) known_secrets().texts.insert(std::move(spelling));
    }
}

void add_url_passwords(std::string_view text) {
    for (const auto& [start, end] : logins_in(text)) {
        const std::string_view login = text.substr(start, end - start);
        const std::size_t colon = login.find(':');
        if (colon == std::string_view::npos || login.size() - colon - 1 < shortest_bare_password) continue;
        add_secret(login.substr(colon + 1));
        add_secret(url_decode(login.substr(colon + 1)));
    }
}

void add_secrets_of_environment(const Variables& environment) {
    for (const auto& [name, value] : environment) {
        if (is_token_variable(name)) add_secret(value);
        add_url_passwords(value);
        // A proxy may be written without its scheme.
        if (lower(name).ends_with("_proxy") && !contains(value, "://")) add_secret(url_credentials("http://" + value));
    }
}

std::string masked(std::string_view text) {
    std::string result;
    std::size_t copied = 0;
    for (const auto& [start, end] : secret_stretches(text)) {
        result.append(text.substr(copied, start - copied)).append(mask);
        copied = end;
    }
    return result.append(text.substr(copied));
}

std::string without_logins(std::string_view text) {
    std::string result;
    std::size_t copied = 0;
    for (const auto& [start, end] : logins_in(text)) {
        result.append(text.substr(copied, start - copied));
        copied = end + 1;
    }
    return result.append(text.substr(copied));
}

Strings secrets_in(std::string_view text) {
    Strings found;
    for (const auto& [start, end] : secret_stretches(text)) found.emplace_back(text.substr(start, end - start));
    return found;
}

bool is_token_variable(std::string_view name) {
    static const Strings names{"GITHUB_TOKEN",
                               "GH_TOKEN",
                               "GH_ENTERPRISE_TOKEN",
                               "GITEA_TOKEN",
                               "AWS_SESSION_TOKEN",
                               "AWS_SECRET_ACCESS_KEY",
                               "GS_SECRET_ACCESS_KEY",
                               "SLIPWAY_CACHE_SECRET_ACCESS_KEY",
                               "SLIPWAY_SIGNING_PASSPHRASE",
                               "SLIPWAY_PYPI_TOKEN",
                               "SLIPWAY_REGISTRY_PASSWORD"};
    return has(names, name);
}

std::string StreamMasker::take(std::string_view bytes) {
    constexpr std::size_t longest_secret = std::size_t{128} << 10U;
    const std::size_t line_end = bytes.find_last_of("\r\n");
    std::size_t ready = line_end == std::string_view::npos ? 0 : pending_.size() + line_end + 1;
    pending_ += bytes;
    // A line that never ends is cut where no secret is.
    if (pending_.size() - ready > 4 * longest_secret) {
        ready = pending_.size() - longest_secret;
        for (const auto& [start, end] : secret_stretches(pending_)) {
            if (start < ready + 3 && ready < end) ready = end + (end < pending_.size() ? 1 : 0);
        }
    }
    std::string text = masked(std::string_view{pending_}.substr(0, ready));
    pending_.erase(0, ready);
    return text;
}

std::string StreamMasker::finish() { return masked(std::exchange(pending_, {})); }

}  // namespace slipway
