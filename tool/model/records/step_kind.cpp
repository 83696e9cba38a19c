#include "model/records/step_kind.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace slipway {

// A kind without a row does not compile. The empty row ends the search in `parse_step_kind`.
StepKindTraits traits_of(StepKind kind) {
    // clang-format off
    switch (kind) {
        //                               name       in JSON    revision  stage      compiles  verdict  every shard
        case StepKind::source:  return {"source",  "source",  2,    Stage::build,  false,    false,   true};
        case StepKind::image:   return {"image",   "image",   1,    Stage::either, false,    false,   true};
        case StepKind::build:   return {"build",   "build",   3,    Stage::build,  true,     false,   false};
        case StepKind::checks:  return {"checks",  "checks",  1,    Stage::build,  false,    true,    false};
        case StepKind::package: return {"package", "package", 4,    Stage::build,  false,    false,   false};
        case StepKind::cpack:   return {"cpack",   "package", 2,    Stage::build,  false,    false,   false};
        case StepKind::wheel:   return {"wheel",   "wheel",   3,    Stage::build,  true,     false,   false};
        case StepKind::audit:   return {"audit",   "audit",   4,    Stage::build,  false,    false,   false};
        case StepKind::sign:    return {"sign",    "sign",    2,    Stage::build,  false,    false,   false};
        case StepKind::verify:  return {"verify",  "verify",  3,    Stage::verify, false,    true,    false};
        case StepKind::tarball: return {"tarball", "tarball", 1,    Stage::build,  false,    false,   false};
        case StepKind::sbom:    return {"sbom",    "sbom",    2,    Stage::build,  false,    false,   false};
        case StepKind::promote: return {"promote", "promote", 2,    Stage::build,  false,    false,   false};
        case StepKind::sdist:   return {"sdist",   "sdist",   1,    Stage::build,  false,    false,   false};
    }
    // clang-format on
    return {};
}

std::string to_text(StepKind kind) { return std::string{traits_of(kind).name}; }

StepKind parse_step_kind(std::string_view text) {
    for (int number = 0; !traits_of(static_cast<StepKind>(number)).name.empty(); ++number) {
        if (traits_of(static_cast<StepKind>(number)).name == text) return static_cast<StepKind>(number);
    }
    throw Error{fmt::format("'{}' is not a kind of step", printable(text)), "install a newer Slipway"};
}

}  // namespace slipway
