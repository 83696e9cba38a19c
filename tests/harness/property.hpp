#pragma once

#include <rapidcheck.h>

#include <sstream>

#include "harness/harness.hpp"

namespace slipway::test {

// Checks a RapidCheck property on `cases` inputs. The seed is fixed, unless SLIPWAY_TEST_SEED gives another.
template <class Property>
void check_property(int cases, Property property) {
    rc::detail::TestParams parameters;
    parameters.seed = parse_number(environment_variable("SLIPWAY_TEST_SEED")).value_or(1);
    parameters.maxSuccess = cases;
    const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    INFO(report.str());
    CHECK(result.template is<rc::detail::SuccessResult>());
}

}  // namespace slipway::test
