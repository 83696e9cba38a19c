#pragma once

#include "publish/release_files.hpp"

namespace slipway {

// Each throws unless the target can be written to, and changes nothing.
void check_access(const ReleaseTarget& target);
void check_access(const StoreTarget& target);
void check_access(const RepositoryTarget& target);
void check_access(const BranchTarget& target);
void check_access(const PypiTarget& target);

// Each compares what should be there with what is, and does the rest.
Publication publish_to(const ReleaseTarget& target, const ReleaseFiles& outgoing, const PublishOptions& options);
Publication publish_to(const StoreTarget& target, const ReleaseFiles& outgoing, const PublishOptions& options);
Publication publish_to(const RepositoryTarget& target, const ReleaseFiles& outgoing, const PublishOptions& options);
Publication publish_to(const BranchTarget& target, const ReleaseFiles& outgoing, const PublishOptions& options);
Publication publish_to(const PypiTarget& target, const ReleaseFiles& outgoing, const PublishOptions& options);

}  // namespace slipway
