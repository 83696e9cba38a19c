#include "recipe/paths.hpp"

#include <fmt/format.h>

#include "support/error.hpp"

namespace slipway {
namespace {

UsageError unreadable_path(const fs::path& path, const std::error_code& error) {
    return UsageError{fmt::format("cannot read {}: {}", path.string(), error.message()),
                      "check the path and its permissions"};
}

}  // namespace

fs::file_status path_status(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error && status.type() != fs::file_type::not_found) throw unreadable_path(path, error);
    return status;
}

std::vector<fs::path> folder_entries(const fs::path& folder) {
    if (!fs::is_directory(path_status(folder))) return {};
    std::error_code error;
    const fs::directory_iterator entries{folder, error};
    if (error) throw unreadable_path(folder, error);
    return {fs::begin(entries), fs::end(entries)};
}

}  // namespace slipway
