#pragma once

#include <string>

#include "container/engine.hpp"

namespace slipway {

struct BaseRequest {
    BaseImage base;
    std::string tag;
    // An empty folder.
    fs::path work;
    Seconds timeout;
    bool refresh = false;
};

// Bootstraps, pulls or builds the image, and gives it the tag.
void make_base_image(Engine& engine, const BaseRequest& request, Log& log);

}  // namespace slipway
