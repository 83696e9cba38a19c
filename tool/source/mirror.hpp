#pragma once

#include "source/history.hpp"
#include "source/source.hpp"

namespace slipway {

struct MirroredCommit {
    Git mirror;
    History history;
};

// The name among `refs` that git would take `ref` for. Empty if there is none.
std::string full_ref_name(const Variables& refs, const std::string& ref);
bool is_full_commit(std::string_view ref);
bool looks_like_commit(std::string_view ref);

// Asks the remote what `ref` means now, and brings that commit and the tags into the store's mirror of it.
MirroredCommit mirror_commit(const GitRemote& remote, const std::string& ref, const SourceOptions& options, Log& log);

}  // namespace slipway
