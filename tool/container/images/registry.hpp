#pragma once

#include <optional>
#include <string>

#include "container/engine.hpp"

namespace slipway {

// Shares built images through a registry. With SLIPWAY_REGISTRY_USER and SLIPWAY_REGISTRY_PASSWORD it logs in for
// as long as it lives; without them the engine's own login applies.
class RegistrySession {
public:
    RegistrySession(const Engine& engine, const ImageSpec& spec, Log& log);

    // False if the registry has no such image.
    bool pull(const std::string& key, const std::string& local_tag);
    void push(const std::string& key, const std::string& local_tag);

private:
    [[nodiscard]] Command command(const std::string& verb, const Strings& arguments) const;

    const Engine& engine_;
    Registry registry_;
    Seconds timeout_;
    Log& log_;
    std::optional<TempDir> login_;
};

}  // namespace slipway
