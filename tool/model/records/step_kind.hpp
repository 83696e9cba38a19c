#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace slipway {

enum class StepKind : std::uint8_t {
    source,
    image,
    build,
    checks,
    package,
    cpack,
    wheel,
    audit,
    sign,
    verify,
    tarball,
    sbom,
    promote,
    sdist
};

// Which commands run a kind of step: `build`, `verify`, or whichever of them needs it.
enum class Stage : std::uint8_t { build, verify, either };

struct StepKindTraits {
    // In records and messages.
    std::string_view name;
    // The `kind` in the JSON of plans and reports.
    std::string_view json_name;
    // Raise it by hand when the same inputs would now give another result. That drops the cached results of this kind
    // alone, so an upgrade of Slipway keeps the rest.
    int revision;
    Stage stage;
    // Whether it keeps the cores busy, and so gets a share of them.
    bool compiles;
    // Whether it only passes or fails. Later steps wait for such a step, but read nothing from it.
    bool gives_verdict;
    // Whether each machine of a sharded release may run it for itself.
    bool runs_on_every_shard;
};

StepKindTraits traits_of(StepKind kind);
std::string to_text(StepKind kind);
// Takes a `name`. Throws Error.
StepKind parse_step_kind(std::string_view text);

}  // namespace slipway
