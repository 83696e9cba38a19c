#pragma once

#include "model/event.hpp"
#include "model/manifest.hpp"

namespace slipway {

// What a step hands to those that need it. Each kind of step fills its own part.
struct StepResult {
    // Of what it made, not of what went in. It stands for the result in the records of later steps.
    std::string digest;
    // Where its files are. Shared, so never changed.
    fs::path folder;
    bool cached = false;
    RecordPtr record;

    SourceRecord source;
    ImageRecord image;
    // For a build: its key, which names the folder that it ran in; its epoch; and the digest of what it installed.
    std::string key;
    std::int64_t epoch = 0;
    std::string installed;
    // They lie in `folder`/out.
    std::vector<Artifact> artifacts;
    std::vector<TestResult> tests;
    Strings warnings;
    // On the host: the programs outside the system's folders that it may have run, each with its digest.
    Variables host_programs;
};

}  // namespace slipway
