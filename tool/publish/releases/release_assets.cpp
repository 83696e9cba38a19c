#include "publish/releases/release_assets.hpp"

#include "support/hashing/hash.hpp"

namespace slipway {
namespace {

// Keeps the extension, because a Gitea server may allow only some.
std::string staged_name(const LocalFile& file) {
    return fmt::format("slipway-new-{}{}", sha256_of(file.name).substr(0, 16),
                       fs::path{file.name}.extension().string());
}

// GitHub's rule for names is not documented. What it is known to do is to turn characters into dots.
bool could_be_renamed_to(std::string_view name, std::string_view stored) {
    return std::ranges::equal(name, stored, [](char ours, char theirs) {
        return ours == theirs || (theirs == '.' && !made_of({&ours, 1}, "-_"));
    });
}

}  // namespace

FileAction AssetState::action() const {
    if (!different.empty()) return FileAction::replaced;
    return same ? FileAction::unchanged : FileAction::uploaded;
}

std::vector<Asset> ReleaseAssets::list(const Release& release) {
    std::vector<Asset> assets;
    with_retries(options_.progress, [&] { assets = api_.assets(release); });
    return assets;
}

std::string ReleaseAssets::sha256_of_asset(const Asset& asset) {
    if (!asset.sha256.empty()) return asset.sha256;
    std::unique_lock lock{mutex_};
    if (const auto known = downloaded_.find(asset.id); known != downloaded_.end()) return known->second;
    lock.unlock();
    const std::string sha256 = api_.download_sha256(asset);
    lock.lock();
    return downloaded_[asset.id] = sha256;
}

bool ReleaseAssets::holds(const Asset& asset, const LocalFile& file) {
    return asset.complete && asset.size == file.size && sha256_of_asset(asset) == file.sha256;
}

bool ReleaseAssets::is_own_upload(const Asset& asset) {
    const std::scoped_lock lock{mutex_};
    return uploaded_.contains(asset.id);
}

bool ReleaseAssets::includes(const std::vector<Asset>& all, const std::vector<Asset>& some) {
    return std::ranges::all_of(some, [&](const Asset& asset) {
        const auto twin = std::ranges::find(all, asset.name, &Asset::name);
        return !asset.complete ||
               (twin != all.end() && holds(*twin, {.size = asset.size, .sha256 = sha256_of_asset(asset)}));
    });
}

AssetState ReleaseAssets::compare(const LocalFile& file, const std::vector<Asset>& assets) {
    const std::string temporary = staged_name(file);
    const std::string folded = lower(file.name);
    AssetState state;
    for (const Asset& asset : assets) {
        if (asset.name == temporary) {
            if (!state.staged && holds(asset, file)) {
                state.staged = asset;
            } else {
                state.debris.push_back(asset);
            }
        } else if (asset.name.size() == folded.size() && lower(asset.name) == folded) {
            const bool right = asset.name == file.name && holds(asset, file);
            if (right && !state.same) {
                state.same = asset;
            } else {
                (right || !asset.complete || is_own_upload(asset) ? state.debris : state.different).push_back(asset);
            }
        }
    }
    for (const Asset& asset : assets) {
        if (!state.same && state.different.empty() && could_be_renamed_to(file.name, asset.name) &&
            holds(asset, file)) {
            state.same = asset;
        }
    }
    if (state.same && state.staged) state.debris.push_back(*std::exchange(state.staged, std::nullopt));
    return state;
}

Asset ReleaseAssets::upload(const Release& release, const LocalFile& file, const std::string& name) {
    Asset asset = api_.upload(release, name, {.path = file.path, .size = file.size}, upload_progress(file, options_));
    {
        const std::scoped_lock lock{mutex_};
        uploaded_.insert(asset.id);
    }
    if (!holds(asset, file)) {
        api_.remove(release, asset);
        if (sha256_of_file(file.path) != file.sha256) {
            throw Error{fmt::format("{} changed during its upload", file.path.string()), "run the same command again"};
        }
        throw TransientError{fmt::format("{} arrived damaged", file.name)};
    }
    if (asset.name != name) options_.progress(fmt::format("warning: the server renamed {} to {}", name, asset.name));
    return asset;
}

// Gets the bytes onto the server without touching what they replace.
void ReleaseAssets::stage(const Release& release, const LocalFile& file, AssetState& state, bool may_replace) {
    if (!state.different.empty() && !may_replace) {
        throw Error{fmt::format("someone else has just put a different {} on the release", file.name),
                    "if yours is the right one, add --replace"};
    }
    for (const Asset& asset : state.debris) api_.remove(release, asset);
    state.debris.clear();
    if (state.same || state.staged) return;
    if (state.different.empty()) {
        state.same = upload(release, file, file.name);
    } else {
        state.staged = upload(release, file, staged_name(file));
    }
}

void ReleaseAssets::swap_in(const Release& release, const LocalFile& file, const AssetState& state) {
    for (const Asset& asset : state.different) api_.remove(release, asset);
    if (!state.same && state.staged) api_.rename(release, *state.staged, file.name);
}

void ReleaseAssets::put(const Release& release, const LocalFile& file, const AssetState& state, bool may_replace) {
    AssetState current = state;
    const auto persist = [&](std::uint64_t least_retries, const std::function<void()>& step) {
        bool first = true;
        with_retries(
            options_.progress,
            [&] {
                if (!std::exchange(first, false)) current = compare(file, api_.assets(release));
                step();
            },
            least_retries);
    };
    persist(0, [&] { stage(release, file, current, may_replace); });
    if (current.settled()) return;
    // Once the old asset may be gone, giving up would leave the name missing; so this has retries of its own.
    constexpr std::uint64_t retries_for_swap = 6;
    persist(retries_for_swap, [&] {
        stage(release, file, current, may_replace);
        swap_in(release, file, current);
    });
}

}  // namespace slipway
