#pragma once

#include "model/event.hpp"
#include "model/manifest.hpp"

namespace slipway {

// What a step hands to those that need it. Each kind of step fills its own part.
struct StepResult {
    // Stands for the result in the keys of later steps.
    std::string digest;
    // Where its files are. Shared, so never changed.
    fs::path folder;
    bool cached = false;
    SourceRecord source;
    ImageRecord image;
    // They lie in `folder`/out.
    std::vector<Artifact> artifacts;
    std::vector<TestResult> tests;
    Strings warnings;
};

}  // namespace slipway
