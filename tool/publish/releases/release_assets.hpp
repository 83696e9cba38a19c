#pragma once

#include <map>
#include <mutex>
#include <set>

#include "publish/release_files.hpp"
#include "remote/release_api.hpp"

namespace slipway {

// How one file stands against the assets of a release.
struct AssetState {
    // The asset with its name and its bytes.
    std::optional<Asset> same;
    // Its name, other bytes. Gitea allows several.
    std::vector<Asset> different;
    // Its bytes under a temporary name: a replacement that has not finished.
    std::optional<Asset> staged;
    // Half-made assets, second copies and stale temporaries, which nobody can want.
    std::vector<Asset> debris;

    [[nodiscard]] bool settled() const { return same && different.empty() && debris.empty(); }
    [[nodiscard]] FileAction action() const;
};

// Brings single files onto a release. Any number of threads may call it.
class ReleaseAssets {
public:
    ReleaseAssets(ReleaseApi& api, const PublishOptions& options) : api_{api}, options_{options} {}

    // With retries.
    std::vector<Asset> list(const Release& release);
    AssetState compare(const LocalFile& file, const std::vector<Asset>& assets);
    // Starts from `state`, and after any failure looks at the release again: a lost reply says nothing of the effect.
    void put(const Release& release, const LocalFile& file, const AssetState& state, bool may_replace);
    // Whether every complete asset of `some` is among `all`.
    bool includes(const std::vector<Asset>& all, const std::vector<Asset>& some);

private:
    std::string sha256_of_asset(const Asset& asset);
    bool holds(const Asset& asset, const LocalFile& file);
    bool is_own_upload(const Asset& asset);
    Asset upload(const Release& release, const LocalFile& file, const std::string& name);
    void stage(const Release& release, const LocalFile& file, AssetState& state, bool may_replace);
    void swap_in(const Release& release, const LocalFile& file, const AssetState& state);

    ReleaseApi& api_;
    const PublishOptions& options_;
    std::mutex mutex_;
    // By asset id, for servers that give no digest.
    std::map<std::uint64_t, std::string> downloaded_;
    // The ids of this run's uploads. One with other bytes arrived damaged, and is nobody else's file.
    std::set<std::uint64_t> uploaded_;
};

}  // namespace slipway
