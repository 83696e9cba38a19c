#pragma once

#include "remote/git.hpp"

namespace slipway {

struct Submodule {
    // Its section in .gitmodules.
    std::string name;
    std::string path;
    std::string commit;
    std::string url;
    // `update = none`
    bool only_on_request = false;
};

// Those of HEAD. The repository must have an index.
std::vector<Submodule> submodules_of(const Git& git);

// Resolves an address that is relative to the parent's. Throws if a remote repository names a local one.
std::string submodule_url(const std::string& parent, const Submodule& submodule);

// Leaves the submodules among `repositories` as `git submodule update --init` does: listed in their parent's
// configuration, and with their .git in the parent's. The repositories must have their indexes.
void register_submodules(const std::vector<fs::path>& repositories);

}  // namespace slipway
