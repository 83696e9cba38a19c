#pragma once

#include "model/event.hpp"
#include "model/manifest.hpp"
#include "steps/observed/observer.hpp"

namespace slipway {

// A plan's artifacts and checks, each with the records that a clean build of today's source and recipe would give it.
// The gate compares the manifest with these.
struct ExpectedRelease {
    // Its tags name the commit that was built.
    PublishSpec spec;
    std::vector<Artifact> artifacts;
    Strings warnings;
};

// `ran` are the steps of this same run. What they read is not read again, so that an edit made during a long
// `release` does not undo it. `find_needed` tells what the folders of the needed recipes hold now.
ExpectedRelease expected_release(const Plan& whole, const Plan& part, const Manifest& manifest,
                                 const Observer& observer, const std::vector<StepEvent>& ran = {},
                                 const FindBuilt& find_needed = {});

}  // namespace slipway
