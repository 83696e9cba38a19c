#include "commands/clean.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "steps/machine.hpp"
#include "support/cancel.hpp"
#include "support/console.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

struct HeldItem {
    std::string kind;
    // For an image, its mark.
    fs::path path;
    std::string image;
    std::uint64_t bytes = 0;
    fs::file_time_type used = fs::file_time_type::min();
    // It belongs to an item that is counted already.
    bool is_part = false;
};

// On the disk. A file with several names is shared out among them.
std::uint64_t disk_use(const fs::path& path) {
    const auto own = [](const fs::path& each) -> std::uint64_t {
        struct stat facts{};
        if (::lstat(each.c_str(), &facts) != 0) return 0;
        return static_cast<std::uint64_t>(facts.st_blocks) * 512 / (S_ISREG(facts.st_mode) ? facts.st_nlink : 1);
    };
    std::uint64_t total = own(path);
    // A live run may delete files meanwhile, and then the sum is of what was seen.
    std::error_code stopped;
    for (fs::recursive_directory_iterator entry{path, fs::directory_options::skip_permission_denied, stopped};
         !stopped && entry != fs::recursive_directory_iterator{}; entry.increment(stopped))
        total += own(entry->path());
    return total;
}

std::vector<HeldItem> held_files(const fs::path& root) {
    static const Variables kinds{{"steps", "steps"},
                                 {"outputs", "steps"},
                                 {"history", "steps"},
                                 {"work", "failed builds"},
                                 {"sources/git", "sources"},
                                 {"sources/trees", "sources"},
                                 {"sources/downloads", "downloads"},
                                 {"previous", "downloads"}};
    std::vector<HeldItem> items;
    for (const auto& [folder, kind] : kinds) {
        if (!fs::exists(root / folder)) continue;
        for (const auto& entry : fs::directory_iterator{root / folder}) {
            if (is_hash_name(entry.path()) && !entry.is_symlink())
                items.push_back({kind, entry.path(), "", disk_use(entry.path()), entry.last_write_time(),
                                 folder == "outputs" || folder == "history"});
        }
    }
    if (!fs::is_symlink(root / "ccache") && !fs::is_empty(root / "ccache")) {
        HeldItem ccache{"ccache", root / "ccache", "", disk_use(root / "ccache")};
        // ccache deletes its temporary files at any time; one that is gone has the earliest time.
        std::error_code gone;
        for (const auto& entry :
             fs::recursive_directory_iterator{ccache.path, fs::directory_options::skip_permission_denied})
            ccache.used = std::max(ccache.used, entry.last_write_time(gone));
        items.push_back(ccache);
    }
    return items;
}

// An image counts with what it adds to its parent.
std::vector<HeldItem> held_images(const Engine& engine, const fs::path& root, bool others) {
    const std::string prefix = image_tag("");
    Variables ours = engine.images();
    std::erase_if(ours, [&](const auto& image) { return !image.first.starts_with(prefix); });
    if (ours.empty()) return {};
    Strings inspect{"image", "inspect", "--format={{.Id}} {{.Size}} {{.Parent}}"};
    append(inspect, keys_of(ours));
    std::map<std::string, std::pair<std::uint64_t, std::string>> facts;
    for (const std::string& line : words(replace_all(run_process(engine.command(inspect)).out, "sha256:", ""), "\n")) {
        Strings parts = words(line);
        parts.resize(3);
        facts[parts[0]] = {parse_number(parts[1]).value_or(0), parts[2]};
    }
    std::vector<HeldItem> items;
    for (const auto& [tag, id] : ours) {
        const auto [size, parent] = facts[id];
        HeldItem item{"images", root / "images" / tag.substr(prefix.size()), tag,
                      size - std::min(size, facts[parent].first)};
        if (fs::exists(item.path)) item.used = fs::last_write_time(item.path);
        if (others || fs::exists(item.path)) items.push_back(item);
    }
    return items;
}

bool free_item(const HeldItem& item, const Cache& cache, const std::optional<Engine>& engine) {
    if (item.image.empty()) return cache.discard(item.path);
    const ProcessResult result = run_process(engine->command({"rmi", item.image}));
    if (!result.ok()) print_message(fmt::format("warning: {} stays: {}\n", item.image, printable(trim(result.err))));
    if (result.ok()) fs::remove(item.path);
    return result.ok();
}

// No run is using the cache, and none can start.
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

}  // namespace

std::map<std::string, Holding> clean(const CleanRequest& request) {
    if (!Cache::exists_at(request.cache)) {
        if (fs::exists(request.cache) && !fs::is_empty(request.cache))
            throw UsageError{request.cache.string() + " is not a cache of Slipway",
                             "check --cache-dir and SLIPWAY_CACHE_DIR"};
        if (!request.other_images) return {};
    }
    const Cache cache{request.cache};
    const bool frees = (request.older_than || request.keep_size) && !request.dry_run;
    std::optional<FileLock> no_new_runs;
    if (frees) {
        sweep_dead_runs(cache);
        sweep_temporary_folders();
        no_new_runs.emplace(cache.locks() / "runs");
        if (cache.has_other_runs()) throw Error{"a run is using " + cache.root().string(), "clean when it has ended"};
    }
    std::vector<HeldItem> items = held_files(cache.root());
    std::optional<Engine> engine;
    if (request.engine != "host" && (request.engine != "auto" || find_program("podman") || find_program("docker"))) {
        engine.emplace(request.engine, cache.run_id());
        append(items, held_images(*engine, cache.root(), request.other_images));
    }
    std::ranges::stable_sort(items, std::greater{}, &HeldItem::used);

    std::map<std::string, Holding> holdings;
    const auto now = fs::file_time_type::clock::now();
    std::uint64_t total = 0;
    for (const HeldItem& item : items) {
        throw_if_cancelled();
        Holding& holding = holdings[item.kind];
        if (!item.is_part) ++holding.count;
        holding.bytes += item.bytes;
        total += std::max<std::uint64_t>(item.bytes, 1);
        const bool goes = (request.older_than && item.used < now - *request.older_than) ||
                          (request.keep_size && total > *request.keep_size);
        if (!goes || (frees && !free_item(item, cache, engine))) continue;
        if (!item.is_part) ++holding.freed_count;
        holding.freed_bytes += item.bytes;
    }
    if (frees) remove_lock_files(cache);
    return holdings;
}

}  // namespace slipway
