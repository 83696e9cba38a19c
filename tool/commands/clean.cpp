#include "commands/clean.hpp"

#include <fmt/format.h>

#include "cache/holdings.hpp"
#include "steps/machine.hpp"
#include "support/cancel.hpp"
#include "support/console.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

// For an image, `path` is its mark.
struct HeldItem : CacheItem {
    std::string image;
};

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
        HeldItem item{
            {"images", root / "images" / tag.substr(prefix.size()), size - std::min(size, facts[parent].first)}, tag};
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
    std::vector<HeldItem> items;
    for (const CacheItem& item : items_of(cache)) items.push_back({item});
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
