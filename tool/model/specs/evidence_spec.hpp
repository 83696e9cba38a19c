#pragma once

#include "model/specs/package_spec.hpp"

namespace slipway {

// The recipe's `attest`.
struct AttestSpec {
    bool sbom = false;
    bool provenance = false;
    // Whether the manifest is published.
    bool manifest = false;

    // Whether the recipe has the key at all, even as `false`.
    bool is_stated = false;
};

inline constexpr std::string_view sbom_ending = ".cdx.json";
inline constexpr std::string_view provenance_name = "provenance.intoto.jsonl";
// In a wheel's .dist-info folder, as PEP 770 has it.
inline const std::string sbom_in_wheel = "sboms/slipway.cdx.json";

// The step that puts their SBOMs into the wheels among audited packages.
struct WheelSboms {
    // The recipe's.
    std::string name;
    std::string version;
    std::string license;
    SLIPWAY_FIELDS(name, version, license)
};

// The patched source as one file.
struct SourceTarball {
    std::string file;
    // The one folder at its top.
    std::string folder;
    SLIPWAY_FIELDS(file, folder)
};

}  // namespace slipway
