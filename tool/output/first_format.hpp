#pragma once

#include "model/manifest.hpp"
#include "plan/plan.hpp"

namespace slipway {

// Manifests and shard records of format 1 as commit 6d0f602 wrote them: with hashes of settings, and no records.

// Gives a chain of records to each artifact and check whose old hash shows that it was made with the plan's settings.
// Its source comes from the manifest's `cells`, so the gate can still tell whether that has changed. The rest stay as
// they are, and the gate refuses them.
void add_missing_records(Manifest& manifest, const Plan& whole);

// Among the `files` of such a record of a folder source: its digest as format 1 computed it.
inline constexpr const char* first_format_digest_name = "the folder, its recipe or its tags";

// What a shard record had as `plan`.
std::string first_format_plan_digest(const Plan& plan);

}  // namespace slipway
