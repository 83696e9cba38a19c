#pragma once

#include "publish/store_update.hpp"

namespace slipway {

// A folder of a store with an index of its own, and this release's packages for it.
struct RepositoryFolder {
    std::string name;
    std::vector<LocalFile> packages;

    [[nodiscard]] std::string key(const std::string& file) const { return name + "/" + file; }
};

// Each adds the packages, which are already in the store, to the index that earlier releases left there. Every file
// is written before the one that names it, and none is removed, so a reader at any moment finds all that it is told of.
void update_apt_index(StoreUpdate& store, const RepositoryFolder& folder, const std::optional<SigningKey>& key);
void update_rpm_index(StoreUpdate& store, const RepositoryFolder& folder, const std::optional<SigningKey>& key);
void update_pip_index(StoreUpdate& store, const RepositoryFolder& folder);

// The names of the packages that the index offers from a folder of the store. For pip that is a project's folder.
Strings listed_for_apt(const StoreUpdate& store, const std::string& folder);
Strings listed_for_rpm(StoreUpdate& store, const std::string& folder);
Strings listed_for_pip(const StoreUpdate& store, const std::string& folder);
Strings listed_packages(Format format, StoreUpdate& store, const std::string& folder);

// The folder of a pip index that holds this wheel.
std::string pip_project_of(const std::string& wheel);

// The folder that has the index for that platform, and the key of a package in it.
std::string repository_folder_name(Format format, const Platform& platform);
std::string repository_key(Format format, const std::string& folder, const std::string& file);

}  // namespace slipway
