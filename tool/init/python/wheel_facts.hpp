#pragma once

#include "support/text.hpp"

namespace slipway {

// One entry of `verify`.
struct TestFacts {
    std::string run;
    Strings sources;
    Strings requirements;
    Strings extras;
    Strings groups;
    // Whether a requirement is pinned, and so may have no wheel for a later Python.
    bool may_compile = false;
};

// How the wheel for one Python is built and tested.
struct PythonRecipe {
    std::string python;
    // In the project's order. `exports` are those that a shell must expand.
    std::vector<std::pair<std::string, std::string>> env;
    std::vector<std::pair<std::string, std::string>> exports;
    // The names of variables that are taken from the caller.
    Strings passed;
    std::map<std::string, Strings> config_settings;
    std::string before_build;
    std::string constraints;
    bool isolation = true;
    bool repairs = true;
    Strings exclude;
    std::vector<TestFacts> tests;
    // Whether the project says not to test it.
    bool skips_tests = false;
};

// What a Python project's files say about its wheels.
struct WheelFacts {
    std::string requires_python;
    // The newest that its classifiers name. Empty if they name none.
    std::string newest_python;
    // As `packages.wheel.abi` takes it. Empty for the default.
    std::string abi;
    // Whether its abi3 wheel is for whichever Python builds it, and later ones.
    bool is_abi3_from_builder = false;
    // Its local version.
    std::string label;
    // Whether its files state the version, so that the recipe need not.
    bool states_version = false;
    bool makes_sdist = false;
    // Whether an sdist can be given a nightly's version.
    bool takes_any_version = false;
    // The tests that were found among its files. `run` is empty if there are none.
    TestFacts own_tests;

    // From [tool.cibuildwheel]: each Python that it selects.
    std::vector<PythonRecipe> pythons;
    // The policy that it builds for.
    std::string glibc = "2.28";
    // What could not be carried over, for comments.
    Strings notes;
    // Those notes that are also said aloud.
    Strings unsupported;
};

}  // namespace slipway
