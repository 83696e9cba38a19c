#include "support/hashing/file_digests.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "support/error.hpp"
#include "support/hashing/hash.hpp"

// The file has, for each digest, five numbers in this machine's byte order and 64 hexadecimal digits. The SHA-256 of
// all that comes last.
namespace slipway {
namespace {

constexpr std::int64_t nanoseconds_in_second = 1'000'000'000;
constexpr std::size_t digest_digits = 64;

// A second write within one tick of the file system's clock would leave the times as they are.
bool has_settled(std::int64_t changed) {
    const bool counts_whole_seconds = changed % nanoseconds_in_second == 0;
    const auto now = std::chrono::nanoseconds{std::chrono::system_clock::now().time_since_epoch()}.count();
    return now - changed > (counts_whole_seconds ? 2 * nanoseconds_in_second : nanoseconds_in_second / 50);
}

}  // namespace

FileDigests::FileDigests(fs::path file) : file_{std::move(file)} {
    if (!fs::is_regular_file(file_)) return;
    const std::string stored = read_file(file_);
    std::string_view rest{stored.data(), stored.size() - std::min(stored.size(), digest_digits)};
    if (sha256_of(rest) != stored.substr(rest.size())) return;
    for (Identity identity; rest.size() >= sizeof identity + digest_digits;) {
        std::memcpy(identity.data(), rest.data(), sizeof identity);
        rest.copy(known_[identity].sha256.data(), digest_digits, sizeof identity);
        rest.remove_prefix(sizeof identity + digest_digits);
    }
}

FileDigests::Identity FileDigests::identity_of(const fs::path& path) {
    struct stat facts{};
    if (::stat(path.c_str(), &facts) != 0) throw_errno("open " + path.string());
    const auto time = [](const timespec& value) {
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(value.tv_sec) * nanoseconds_in_second +
                                         value.tv_nsec);
    };
    return {static_cast<std::int64_t>(facts.st_dev), static_cast<std::int64_t>(facts.st_ino), facts.st_size,
            time(facts.st_mtim), time(facts.st_ctim)};
}

void FileDigests::add(const Identity& identity, const std::string& sha256) {
    const std::scoped_lock lock{mutex_};
    Known& known = known_[identity];
    sha256.copy(known.sha256.data(), digest_digits);
    known.used = has_new_ = true;
}

std::string FileDigests::sha256(const fs::path& path) {
    const Identity identity = identity_of(path);
    {
        const std::scoped_lock lock{mutex_};
        if (const auto known = known_.find(identity); known != known_.end()) {
            known->second.used = true;
            return {known->second.sha256.begin(), known->second.sha256.end()};
        }
    }
    const bool was_settled = has_settled(identity.back());
    std::string digest = sha256_of_file(path);
    if (was_settled && identity_of(path) == identity) add(identity, digest);
    return digest;
}

void FileDigests::remember(const fs::path& path, const std::string& sha256) { add(identity_of(path), sha256); }

void FileDigests::save() {
    const std::scoped_lock lock{mutex_};
    if (file_.empty()) return;
    if (!has_new_) {
        mark_used(file_);
        return;
    }
    std::string text;
    for (const auto& [identity, known] : known_) {
        if (!known.used) continue;
        text.resize(text.size() + sizeof identity);
        std::memcpy(text.data() + text.size() - sizeof identity, identity.data(), sizeof identity);
        text.append(known.sha256.data(), digest_digits);
    }
    write_file(file_, text + sha256_of(text));
    has_new_ = false;
}

std::string sha256_read_once(const fs::path& path) {
    static FileDigests digests;
    return digests.sha256(path);
}

}  // namespace slipway
