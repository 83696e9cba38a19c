// Each table of keys follows a line that says where they go:
//   Keys of a recipe:                     or   Keys of a distro file:
//   Keys of `packages.deb` and `packages.rpm`:   or   Keys of a distro file's `rocm`:
//   Keys that many places take:
// A row is "| `key` | meaning | default | `example` |".
#include "recipe/reference.hpp"

#include <fmt/format.h>

#include "support/embedded.hpp"
#include "support/web/markup.hpp"
#include "yaml/shape.hpp"

namespace slipway {
namespace {

// The paths that such a line names, or none if it is about the other kind of file.
Strings paths_named_by(const std::string& line, Reference::File file) {
    if (line.starts_with("Keys that many places take")) return {"*"};
    if (contains(line, "distro file") != (file == Reference::File::distro)) return {};
    const Strings paths = all_between(line, "`", "`");
    return paths.empty() ? Strings{""} : paths;
}

std::string without_links(std::string text) {
    for (std::size_t end = text.find("]("); end != std::string::npos; end = text.find("](")) {
        text.erase(end, text.find(')', end) + 1 - end);
        text.erase(text.rfind('[', end - 1), 1);
    }
    return text;
}

}  // namespace

Reference::Reference(File file) {
    Strings parents;
    for (const std::string& line : split(embedded_files().at("docs/reference.md"), '\n')) {
        if (line.starts_with('#')) parents.clear();
        if (line.starts_with("Keys ")) parents = paths_named_by(line, file);
        if (!line.starts_with("| `")) continue;
        const Strings cells = split(line, '|');
        for (const std::string& parent : parents) {
            keys_[key_path(parent, first_between(cells.at(1), "`", "`"))] = {trim(cells.at(2)), trim(cells.at(3)),
                                                                             first_between(cells.at(4), "`", "`")};
        }
    }
}

const KeyReference* Reference::find(const std::string& path) const {
    for (const std::string& key : {path, "*." + split(path, '.').back()}) {
        if (const auto found = keys_.find(key); found != keys_.end()) return &found->second;
    }
    return nullptr;
}

std::string Reference::description(const std::string& path) const {
    const KeyReference* key = find(path);
    if (key == nullptr) return {};
    return fmt::format("{}\n\nDefault: {}\n\nExample: {}: {}", without_links(key->meaning),
                       without_links(key->fallback), split(path, '.').back(), key->example);
}

}  // namespace slipway
