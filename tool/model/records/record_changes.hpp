#pragma once

#include "model/records/step_record.hpp"

namespace slipway {

// Each line names one field in which two records differ, as in "build: env.CFLAGS was '-O2' and is now '-O3'".

// For the gate and `merge`: the settings and the project's files, in the whole chain. What was observed of a machine
// and the revisions are left out, since another machine with another Slipway may publish.
Strings changes_of_project(const StepRecord& then, const StepRecord& now);

// For the cache: all that gave `now` another key. A changed input is traced to the earlier step that caused it.
Strings changes_of_key(const StepRecord& then, const StepRecord& now);

// Only the fields that do not come from earlier steps.
Strings changes_of_step(const StepRecord& then, const StepRecord& now);

// "NAME was 'a' and is now 'b'" and the like, for each name whose recorded value differs.
Strings changed_values(const Variables& then, const Variables& now);

// The first few, on one line.
std::string summary_of_changes(const Strings& changes);

}  // namespace slipway
