#pragma once

#include "container/engine.hpp"

namespace slipway {

// Writes the image into a new folder, with one file for each layer. It keeps its id, but only the same kind of engine
// can load it.
void save_image(const Engine& engine, const std::string& id, const fs::path& folder);
// The layers that the engine has already may be missing from the folder. Throws unless it then has the image.
void load_image(const Engine& engine, const std::string& id, const fs::path& folder);

}  // namespace slipway
