#include "model/stack/release_in_folder.hpp"

#include <fmt/format.h>

#include "model/stack/need.hpp"
#include "support/error.hpp"

namespace slipway {

ReleaseInFolder find_release(const std::string& recipe, bool is_needed, const fs::path& folder) {
    const fs::path own = needs_folder(folder, recipe);
    if (is_needed && fs::is_directory(own)) return find_release(recipe, false, own);
    std::optional<Manifest> manifest;
    try {
        manifest = read_manifest(folder, fmt::format("{}-{}", recipe, manifest_name));
        if (!manifest) manifest = read_manifest(folder);
    } catch (const Error& error) {
        throw Error{error.what(), "download or build that release again"};
    }
    if (manifest && manifest->name != recipe) manifest.reset();
    return {folder, manifest};
}

}  // namespace slipway
