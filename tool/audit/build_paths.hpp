#pragma once

#include "package/inspect.hpp"

namespace slipway {

// The places that exist only where a package was built: the workspace, in a container or on the host, the tools that
// Slipway adds to an image, and any `more`.
class BuildPaths {
public:
    // What lies in the packages' `prefix` is none of them, whatever its name.
    explicit BuildPaths(Strings more = {}, std::string prefix = {})
        : more_{std::move(more)}, prefix_{std::move(prefix)} {}

    // Leaves out the names of source files in a binary, which only serve its messages. Refers to this object.
    [[nodiscard]] TextSearch search() const;
    // The first such path in the text. Empty if there is none.
    [[nodiscard]] std::string first_in(std::string_view text) const;

private:
    [[nodiscard]] Strings marks() const;
    [[nodiscard]] std::string path_at(std::string_view text, std::size_t at) const;

    Strings more_;
    std::string prefix_;
};

// Whether a consumer follows the paths in this line of the file, as a compiler does those in a .pc file's Cflags.
bool is_followed(const PackedFile& file, const std::string& line);

}  // namespace slipway
