#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <set>

#include "remote/object_store.hpp"
#include "support/hashing/tree_stamp.hpp"

namespace slipway {

// A folder's path, or s3://BUCKET/PREFIX or gs://BUCKET/PREFIX with an optional ?endpoint=URL&region=NAME.
// Throws UsageError.
StoreTarget parse_shared_cache(const std::string& location);

// A mark is a local file that notes a fact about another machine, such as that the shared cache has something. Those
// change, so it counts for a day.
bool is_fresh_mark(const fs::path& mark);

// A cache in a folder or a bucket that several machines use. It has two kinds of file:
//   v1/KIND/NAME      an entry: a line with the SHA-256 of its key and its text, then the text
//   v1/blobs/SHA256   large content, which entries name
// Each appears whole, and any may be deleted at any time. Trouble with it never throws: it gives a warning and a miss.
// Safe to share between threads.
class SharedCache {
public:
    // `scratch` is for files on their way.
    SharedCache(const StoreTarget& target, bool read_only, fs::path scratch);
    SharedCache(const SharedCache&) = delete;
    SharedCache& operator=(const SharedCache&) = delete;
    ~SharedCache() { finish(); }

    // Tells this cache from others.
    [[nodiscard]] const std::string& id() const { return id_; }
    [[nodiscard]] bool is_writable() const { return writes_ && reads_; }

    std::optional<std::string> read(const std::string& key);
    // True if it is stored.
    bool write(const std::string& key, std::string_view text);

    // False for a blob that this run found damaged, so that it is written again.
    bool has_blob(const std::string& sha256);
    // False unless the file then has that digest.
    bool get_blob(const std::string& sha256, const fs::path& file);
    // Returns its digest, or nothing if it was not stored.
    std::optional<std::string> put_blob(const fs::path& file);

    // The same for a folder. After a failure, part of the folder may be there.
    bool get_tree(const std::string& sha256, const fs::path& folder);
    std::optional<std::string> put_tree(const fs::path& folder, const SkipPath& skip = {});

    // Runs the work after all that was given before, on another thread, so that no step waits for an upload. What it
    // throws becomes a warning that `what` is not shared.
    void later(const std::string& what, std::function<void()> work);
    // Waits for that work.
    void finish();

    // For content that has the right digest, but is not what its entry says.
    void report_damage(const std::string& key);

private:
    enum class Access : std::uint8_t { read, write };

    // False, after one warning, if the work throws. The cache is then not read, or not written, again.
    bool attempt(Access access, const std::function<void()>& work);

    std::string location_;
    std::string id_;
    fs::path scratch_;
    std::unique_ptr<ObjectStore> store_;
    std::atomic<bool> reads_ = true;
    std::atomic<bool> writes_;
    std::mutex mutex_;
    std::set<std::string> damaged_;
    std::deque<std::function<void()>> waiting_;
    bool is_working_ = false;
    std::shared_future<void> worker_;
};

}  // namespace slipway
