#pragma once

#include "report/run_report.hpp"

namespace slipway {

// One page that needs no other file.
std::string html_report(const RunReport& run);
// A suite for each cell, and a case for each test or step.
std::string junit_report(const RunReport& report);

// Writes report.html and junit.xml into the output folder, and adds the durations of needed recipes to its own.
void write_reports(const RunReport& report);
// Under GitHub Actions: a step summary, and on stderr each step's log as a group and each failure as an annotation.
void report_to_actions(const RunReport& report);
void write_actions_summary(const RunReport& report);

// Adds to the file that GITHUB_OUTPUT names, if it is set. No value may hold a line break.
void write_actions_outputs(const Variables& outputs);

// At most the last `size` bytes of a step's log.
std::string log_end(const StepEvent& step, std::size_t size);

}  // namespace slipway
