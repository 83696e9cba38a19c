#pragma once

#include <memory>

#include "verify/install_test.hpp"

namespace slipway {

// The life of some artifacts of one format in a container. Each method records its tests in the trial.
class Installed {
public:
    Installed(InstallTest& test, ArtifactsUnderTest artifacts, Script base)
        : test_{test}, artifacts_{std::move(artifacts)}, base_{std::move(base)} {}
    Installed(const Installed&) = delete;
    Installed& operator=(const Installed&) = delete;
    virtual ~Installed() = default;

    // Installs them and checks the result. False if they did not install.
    virtual bool install() = 0;
    // Where the recipe's commands start from: PREFIX is set, and its programs are on PATH.
    [[nodiscard]] Script entry_script() const;
    // Takes them away again: a package by its installer, an stgz by moving it.
    virtual void remove() = 0;
    // Installs `previous`, then these over them. Throws an Error if that goes wrong.
    virtual void upgrade_from(const ArtifactsUnderTest& previous) = 0;

protected:
    [[nodiscard]] virtual fs::path prefix() const = 0;
    // Compares the files and checks their libraries.
    void check_files(const std::vector<PackedFile>& files, const fs::path& root, const std::string& suffix = {});
    // Throws unless the script, given the old and the new version as $1 and $2, agrees that they rise.
    void check_order(const ArtifactsUnderTest& previous, const std::string& is_lower) const;

    InstallTest& test_;
    ArtifactsUnderTest artifacts_;
    Script base_;
};

// By the format of the first subject.
std::unique_ptr<Installed> make_installed(InstallTest& test, const ArtifactsUnderTest& artifacts, const Script& base);

// The program that records which system packages are installed.
enum class PackageDatabase : std::uint8_t { dpkg, rpm };

std::unique_ptr<Installed> make_system_package(InstallTest& test, const ArtifactsUnderTest& artifacts,
                                               const Script& base, PackageDatabase database);
std::unique_ptr<Installed> make_installer(InstallTest& test, const ArtifactsUnderTest& artifacts, const Script& base);
std::unique_ptr<Installed> make_archive(InstallTest& test, const ArtifactsUnderTest& artifacts, const Script& base);
std::unique_ptr<Installed> make_wheel(InstallTest& test, const ArtifactsUnderTest& artifacts, const Script& base);

// Their files, quoted for a shell.
std::string file_arguments(const ArtifactsUnderTest& artifacts);
std::string name_arguments(const ArtifactsUnderTest& artifacts);

}  // namespace slipway
