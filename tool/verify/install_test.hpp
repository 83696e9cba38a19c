#pragma once

#include <functional>

#include "package/inspect.hpp"
#include "verify/verify.hpp"

namespace slipway {

// An artifact in the workspace.
struct ArtifactUnderTest {
    // As the container sees it.
    fs::path file;
    Inspection content;
};
using ArtifactsUnderTest = std::vector<ArtifactUnderTest>;

// One container's tests and their results.
class InstallTest {
public:
    InstallTest(const VerifySpec& verify_spec, const TestContainer& test_container)
        : spec{verify_spec},
          container{test_container.container},
          folder{test_container.folder},
          log{test_container.log} {}

    const VerifySpec& spec;
    Container& container;
    // The workspace, as the host sees it.
    fs::path folder;
    Log& log;
    std::vector<TestResult> results;

    // Records whether `work` threw an Error. True if it did not.
    bool record(const std::string& name, const std::function<void()>& work);
    // Throws an Error made of the lines in which the tool explains itself.
    void run(Script script) const;
    // Leaves bytes in the workspace for a script to read; returns the quoted path for it.
    [[nodiscard]] std::string write_for_script(const std::string& name, std::string_view bytes) const;
    [[nodiscard]] ArtifactUnderTest read_artifact(const fs::path& relative) const;
};

// "a, b, c and 12 more".
std::string first_few(const Strings& items);

}  // namespace slipway
