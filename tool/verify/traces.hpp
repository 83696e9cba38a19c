#pragma once

#include "verify/install_test.hpp"

namespace slipway {

// What installing and removing system packages leaves in a container. What the recipe's commands do in between does
// not count.
class Traces {
public:
    Traces(InstallTest& test, const ArtifactsUnderTest& artifacts) : test_{test}, artifacts_{artifacts} {}

    // Runs an install or a removal, and notes what it does.
    void watch(const std::function<void()>& work);
    // After the removal: the paths that were created and still exist.
    [[nodiscard]] Strings leftovers() const;
    // The same for files that were there before, and are now changed or gone.
    [[nodiscard]] Strings edits() const;

private:
    [[nodiscard]] bool is_accepted(const std::string& path) const;
    [[nodiscard]] Variables configuration_digests() const;

    InstallTest& test_;
    const ArtifactsUnderTest& artifacts_;
    PathChanges now_;
    std::set<std::string> created_;
    std::set<std::string> edited_;
    // Of the files in /etc: before the packages first changed each, and now.
    Variables first_digests_;
    Variables digests_;
};

}  // namespace slipway
