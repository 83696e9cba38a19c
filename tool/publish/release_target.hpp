#pragma once

#include "publish/shipment.hpp"

namespace slipway {

void check_access(const GithubTarget& target);

// Makes the target's one release hold the files, whatever an earlier or a concurrent run has done of that.
Publication publish_to(const GithubTarget& target, const Shipment& shipment, const PublishOptions& options);

}  // namespace slipway
