#pragma once

#include "verify/install_test.hpp"

namespace slipway {

// Creates a venv if the spec names a Python version, and returns the script that each entry starts from.
Script prepare_entries(const InstallTest& test, const fs::path& prefix);

// Runs the recipe's entries in order. A failed command does not stop the next entry, but a failed install does.
void run_entries(InstallTest& test, const Script& base);
// Runs the entries' commands again, with `suffix` added to their names.
void rerun_entries(InstallTest& test, const Script& base, const std::string& suffix);

// Returns the path in the workspace of a user's file or folder that an entry installs from.
fs::path entry_input(const fs::path& host_path);
// Returns the host paths of all the files and folders that the entries install from.
std::vector<fs::path> entry_inputs(const VerifySpec& spec);

inline const fs::path venv_folder = "venv";

}  // namespace slipway
