#pragma once

#include "report/run_report.hpp"

namespace slipway {

inline constexpr std::string_view shard_record_name = "shard.json";

// shard.json: which part of which plan a folder holds, and how its steps went. Only a run that ended leaves one.
struct ShardRecord {
    // Once read, its plan has no more than reports need, and its manifest is empty.
    RunReport report;
    // The commits and digests of its sources.
    Variables sources;
};

// After a run that only verified, `built` adds the steps of the run that built the same shard.
void write_shard_record(const ShardRecord& record, const std::optional<ShardRecord>& built);
// Throws if it is damaged.
ShardRecord read_shard_record(const fs::path& folder);
// Throws unless the folder holds a build of that very shard.
ShardRecord record_of_build(const Shard& shard, const fs::path& folder);

// Adds the steps of `more`, with their events.
void append_steps(RunReport& report, const RunReport& more);

}  // namespace slipway
