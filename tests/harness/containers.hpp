#pragma once

#include <memory>

#include "harness/harness.hpp"

namespace slipway::test {

// A real container, from the image that `verify` would install that distro's packages in. The engine keeps the
// image, so only the first test to ask for one waits for it.
class CleanContainer {
public:
    // With `python`, the image also has the distro's Python and venv.
    explicit CleanContainer(const std::string& distro, bool python = false);
    CleanContainer(const CleanContainer&) = delete;
    CleanContainer& operator=(const CleanContainer&) = delete;
    ~CleanContainer();

    // Mounted at /slipway, where scripts start.
    [[nodiscard]] const fs::path& folder() const { return folder_.path(); }
    // "localhost/slipway:...", for use as the base of another.
    [[nodiscard]] const std::string& image() const { return image_; }
    // Bash under -euo pipefail, as root. It may call install_files, remove_packages and the other verbs of
    // tool/container/assets. The network is the host's, so servers on loopback can be reached.
    [[nodiscard]] ProcessResult run(const std::string& script) const;
    // Its stdout. Throws if it fails.
    [[nodiscard]] std::string shell(const std::string& script) const;

private:
    struct Parts;
    TempDir folder_;
    std::string image_;
    std::unique_ptr<Parts> parts_;
};

// The address of the archive that mmdebstrap takes by default.
std::string debian_archive();

}  // namespace slipway::test
