#pragma once

#include "verify/install_test.hpp"

namespace slipway {

// Makes the spec's venv, if it has a Python, and returns the script that each entry starts from.
Script prepare_entries(const InstallTest& test, const fs::path& prefix);

// The recipe's entries, in order. A failed command does not stop the next; a failed install does.
void run_entries(InstallTest& test, const Script& base);
// Their commands once more, with `suffix` on their names.
void rerun_entries(InstallTest& test, const Script& base, const std::string& suffix);

// Where the workspace holds one of the user's files or folders that an entry installs from.
fs::path entry_input(const fs::path& host_path);
// All of those.
std::vector<fs::path> entry_inputs(const VerifySpec& spec);

inline const fs::path venv_folder = "venv";

}  // namespace slipway
