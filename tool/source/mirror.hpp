#pragma once

#include "source/history.hpp"
#include "source/source.hpp"

namespace slipway {

struct MirroredCommit {
    Git mirror;
    History history;
};

// Asks the remote what `ref` means now, and brings that commit and the tags into the store's mirror of it.
MirroredCommit mirror_commit(const GitRemote& remote, const std::string& ref, const SourceOptions& options, Log& log);

}  // namespace slipway
