#pragma once

#include "plan/plan.hpp"

namespace slipway {

// What the recipe says about a step, by name, without what differs between two checkouts or two machines. So one job
// can build and another can publish. The values are as written; `planned_inputs` makes them fit to be stored.
Variables portable_settings(const Work& work, const ContainerSettings& container);

// The part of a step's record that is known at plan time.
StepInputs planned_inputs(const Work& work, const ContainerSettings& container, const Strings& private_values);
// The same, with the step's id and its notes.
StepRecord planned_record(const Plan& plan, const Step& step);

// Whether the record of a step of the first kind includes that of a need of the second.
bool is_in_chain(StepKind step, StepKind need);

// Whether a `git` or an archive's `url` lies on this machine.
bool is_on_this_machine(const std::string& url);

}  // namespace slipway
