#pragma once

#include "harness/harness.hpp"
#include "package/inspect.hpp"

namespace slipway::test {

// What `slipway pack` makes of ./tree as demo 1.0.0, relative to the workspace.
inline const std::string demo_deb = "dist/demo_1.0.0-1_" + deb_architecture(host_architecture()) + ".deb";
inline const std::string demo_rpm = "dist/demo-1.0.0-1." + rpm_architecture(host_architecture()) + ".rpm";
inline const std::string demo_stem = "dist/demo-1.0.0-" + host_architecture();
inline const std::string demo_stgz = demo_stem + ".sh";
inline const std::string demo_wheel = "dist/demo-1.0.0-py3-none-linux_" + host_architecture() + ".whl";

// For each path below a folder: its type, mode, and content or target; for a hard link also the first of its names.
using TreeListing = std::map<std::string, std::string>;
TreeListing listing_of(const fs::path& folder);
// What pip leaves: regular files only, each with its content and whether it is executable.
TreeListing files_of(const fs::path& folder);

// A folder in which to build ./tree, pack it, and give the packages to the real tools.
class PackWorkspace : public TempDir {
public:
    // The script fills ./tree, and starts in it.
    explicit PackWorkspace(const std::string& script = "echo hello > file");

    // The flags may give another --name, --version or --out.
    [[nodiscard]] ProcessResult try_pack(const std::string& formats, const Strings& flags = {},
                                         const Variables& env = {}) const;
    // Requires success, and returns the warnings.
    std::string pack(const std::string& formats, const Strings& flags = {}, const Variables& env = {}) const;
    // Requires a failure that leaves no file in ./dist, and returns the message.
    [[nodiscard]] std::string refusal(const std::string& formats, const Strings& flags = {}) const;

    // Runs a bash script here. `dpkg_in`, `rpm_in` and `pip_in` take a folder to install into, then their usual
    // arguments; `python` is the system's.
    std::string run(const std::string& script) const;
    [[nodiscard]] TreeListing listing(const std::string& folder) const { return listing_of(*this / folder); }
};

// Scripts for a workspace.
// Files, sizes and names that every format can hold.
extern const std::string plain_tree;
// Those, and links of both kinds, empty folders and special modes.
extern const std::string awkward_tree;
// bin/tool, which prints 42 with the help of lib/libdemo.so.1.2; its links; and include/demo.h.
extern const std::string program_tree;

// The start of a command line for `run`, fetching uv if it is not installed. Nothing if that fails.
std::optional<std::string> uv_install_command(const PackWorkspace& work);

// Bytes that do not compress, the same for the same seed.
std::string noise(std::size_t size, unsigned seed = 1);

}  // namespace slipway::test
