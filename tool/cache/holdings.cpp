#include "cache/holdings.hpp"

#include "builder/build_container.hpp"
#include "support/cancel.hpp"

namespace slipway {
namespace {

fs::path folder_in_cache(const Cache& cache, const CacheItem& item) {
    return item.path.parent_path().lexically_relative(cache.root());
}

// Large, and only a help in making artifacts that may well be in the cache themselves.
bool is_tree(const Cache& cache, const CacheItem& item) {
    const fs::path folder = folder_in_cache(cache, item);
    return folder == "work" || folder == "sources/trees" ||
           (folder == "outputs" && fs::exists(item.path / workspace::stage));
}

// These say what was made. They are tiny, and without them the artifacts could not be found.
bool is_entry(const Cache& cache, const CacheItem& item) {
    return item.kind == "steps" && folder_in_cache(cache, item) != "outputs";
}

// Whoever uses an item takes this lock, and pins it or marks it as used before letting go.
fs::path lock_of(const Cache& cache, const CacheItem& item) {
    if (is_within(item.path, cache.root() / "sources")) return item.path.string() + ".lock";
    return cache.lock_file(item.path.filename());
}

bool evict(const Cache& cache, const CacheItem& item, fs::file_time_type oldest_run) {
    const std::optional<FileLock> lock = FileLock::try_lock(lock_of(cache, item));
    if (!lock) return false;
    std::error_code gone;
    const fs::file_time_type used = fs::last_write_time(item.path, gone);
    if (gone) return true;
    const bool is_needed =
        folder_in_cache(cache, item) == "outputs" ? cache.is_pinned(item.path.filename()) : used >= oldest_run;
    return !is_needed && cache.discard(item.path);
}

}  // namespace

std::vector<CacheItem> items_of(const Cache& cache) {
    static const Variables kinds{{"steps", "steps"},         {"outputs", "steps"},
                                 {"history", "steps"},       {"work", "failed builds"},
                                 {"sources/git", "sources"}, {"sources/trees", "sources"},
                                 {"previous", "downloads"},  {"sources/downloads", "downloads"},
                                 {"downloads", "downloads"}, {"ccache", "ccache"}};
    std::vector<CacheItem> items;
    for (const auto& [folder, kind] : kinds) {
        const fs::path top = cache.root() / folder;
        if (!fs::exists(top) || (kind == "ccache" && fs::is_symlink(top))) continue;
        for (const auto& entry : fs::directory_iterator{top}) {
            throw_if_cancelled();
            // A live run may delete it meanwhile.
            std::error_code gone;
            const fs::file_time_type used = entry.last_write_time(gone);
            if (gone || entry.is_symlink() || (!is_hash_name(entry.path()) && kind != "ccache")) continue;
            const std::uint64_t bytes =
                folder == "outputs" ? cache.size_of_output(entry.path().filename()) : disk_use(entry.path());
            items.push_back({kind, entry.path(), bytes, used, folder == "outputs" || folder == "history"});
        }
    }
    return items;
}

void remove_lock_files(const Cache& cache) {
    for (const char* folder : {"locks", "sources/git", "sources/trees", "sources/downloads"}) {
        if (!fs::exists(cache.root() / folder)) continue;
        for (const auto& entry : fs::directory_iterator{cache.root() / folder}) {
            const fs::path name = replace_all(entry.path().stem().string(), "image-", "");
            const bool is_lock = entry.path().extension() == ".lock" || entry.path().parent_path() == cache.locks();
            if (is_lock && is_hash_name(name)) fs::remove(entry.path());
        }
    }
}

std::uint64_t size_limit(const Cache& cache) {
    constexpr std::uint64_t largest_default = std::uint64_t{100} << 30U;
    if (const std::optional<std::uint64_t> chosen = cache.options().max_size) return *chosen;
    // Some network file systems report no size.
    const std::uint64_t capacity = fs::space(cache.root()).capacity;
    return capacity == 0 ? largest_default : std::min(capacity / 5, largest_default);
}

std::uint64_t keep_within_limit(const Cache& cache, bool has_ended) {
    const std::uint64_t limit = size_limit(cache);
    std::vector<CacheItem> items = items_of(cache);
    std::uint64_t total = 0;
    for (const CacheItem& item : items) total += item.bytes;
    if (total <= limit) return total;

    std::ranges::sort(items, {}, &CacheItem::used);
    const auto rest = std::ranges::stable_partition(items, [&](const CacheItem& item) { return is_tree(cache, item); });
    std::ranges::stable_partition(rest, [&](const CacheItem& item) { return !is_entry(cache, item); });
    // A run that starts later is covered by these times too.
    const fs::file_time_type oldest_run = cache.oldest_run(!has_ended).value_or(fs::file_time_type::clock::now());
    const fs::file_time_type oldest_with_this = cache.oldest_run(true).value_or(oldest_run);
    // A tree that is in use goes when its run is done with it, so no artifact need go in its place.
    std::uint64_t to_go_later = 0;
    for (auto item = items.begin(); item != items.end() && total > limit; ++item) {
        throw_if_cancelled();
        if (item >= rest.begin() && total - to_go_later <= limit) break;
        if (evict(cache, *item, is_entry(cache, *item) ? oldest_with_this : oldest_run)) {
            total -= item->bytes;
        } else if (item < rest.begin()) {
            to_go_later += item->bytes;
        }
    }
    if (has_ended) {
        const FileLock no_new_runs{cache.locks() / "runs"};
        if (!cache.has_other_runs()) remove_lock_files(cache);
    }
    return total;
}

}  // namespace slipway
