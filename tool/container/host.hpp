#pragma once

#include "container/container.hpp"

namespace slipway {

// Runs scripts directly on this machine, in the workspace, with few of the caller's variables.
std::unique_ptr<Container> start_on_host(const ContainerRequest& request);

// Whether `ContainerRequest::seen_at` works here. It needs a mount namespace, and so root or a user namespace.
bool host_can_move_workspaces();

// Of the caller's variables, those that choose the host's libraries, and those that choose its GPUs.
inline const Strings host_library_variables{"LD_LIBRARY_PATH", "ROCM_PATH"};
inline const Strings host_gpu_variables{"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"};

}  // namespace slipway
