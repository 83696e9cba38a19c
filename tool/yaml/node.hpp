#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/files.hpp"

namespace slipway {

class Template;

// A YAML value that knows where it was written. Scalars stay text.
struct Node {
    enum class Kind : std::uint8_t { null, scalar, list, map };

    Kind kind = Kind::null;
    std::string text;
    Location location;
    // The items of a list or a mapping, in the order written.
    std::vector<Node> items;
    // These two are set on the items of a mapping.
    std::string key;
    Location key_location;
    // `check_shape` sets this on scalars that hold expressions.
    std::shared_ptr<const Template> compiled;

    [[nodiscard]] const Node* find(std::string_view name) const;
};

// Resolves anchors and merge keys. Repeated keys are added to `mistakes`, and invalid YAML throws UsageError.
Node parse_yaml(const std::string& file_name, std::string_view bytes, Mistakes& mistakes);
Node load_yaml(const fs::path& path, Mistakes& mistakes);

// Returns the location of a part of a scalar's text.
Location locate(const Node& scalar, std::string_view part);

}  // namespace slipway
