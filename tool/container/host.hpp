#pragma once

#include <memory>

#include "container/container.hpp"

namespace slipway {

// Runs scripts directly on this machine, in the workspace, with few of the caller's variables.
std::unique_ptr<Container> start_on_host(const ContainerRequest& request);

// Changes when the host's system or PATH does; it stands where an image's id would.
std::string host_identity();

}  // namespace slipway
