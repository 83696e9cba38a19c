#pragma once

#include "model/event.hpp"
#include "model/manifest.hpp"

namespace slipway {

// What a step hands to those that need it. Each kind of step fills its own part.
struct StepResult {
    // Of what it made, not of what went in. It stands for the result in the records of later steps.
    std::string digest;
    // Where its files are. Shared, so never changed. A build's are there only after `Cache::fetch`.
    fs::path folder;
    bool cached = false;
    RecordPtr record;

    SourceRecord source;
    ImageRecord image;
    std::string key;
    // For a build: its epoch, and the digest of what it installed.
    std::int64_t epoch = 0;
    std::string installed;
    // For a build on the host: a hash of the path that it ran at, which CMake has written down.
    std::string host_folder;
    // They lie in `folder`/out.
    std::vector<Artifact> artifacts;
    std::vector<TestResult> tests;
    Strings warnings;
    // On the host: the programs outside the system's folders that it may have run, each with its digest.
    Variables host_programs;
    // Its files may hold a secret, so they stay on this machine.
    bool is_private = false;
    // Whoever turns one of these off wants the step to run without it.
    bool had_compiler_cache = false;
    bool had_overlay = false;
    // Not stored: it is about the work of this run.
    CompilerCacheUse compiler_cache;
};

// One line of JSON.
std::string stored_text(const StepResult& result);
// Nothing for a text that is damaged, or that an earlier Slipway wrote.
std::optional<StepResult> parse_stored_result(const std::string& text);

}  // namespace slipway
