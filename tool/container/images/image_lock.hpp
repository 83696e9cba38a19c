#pragma once

#include "container/engine.hpp"

namespace slipway {

// Lets one run on this machine at a time make an image. Runs with different caches still share the engine's tags, and
// if both made it, the later one would replace the image that the other's results are kept under.
class ImageLock {
public:
    // Waits for the lock, or for the run to be cancelled. The kernel releases it when its holder dies.
    ImageLock(const Engine& engine, const std::string& key, Log& log);

private:
    Descriptor socket_;
};

}  // namespace slipway
