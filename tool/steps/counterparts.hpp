#pragma once

#include "model/specs/verify_spec.hpp"

namespace slipway {

// The files of an earlier release that a user would upgrade to those of an install test.
struct Counterparts {
    // The main package first. None if there is no such file.
    Strings names;
    // Whether it had another label or revision, so that it is only the likeliest.
    bool is_guess = false;
};

Counterparts counterparts(const VerifySpec& spec, const Strings& names);

}  // namespace slipway
