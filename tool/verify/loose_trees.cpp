// The formats that no package manager installs: the stgz installer and plain archives.
#include "support/error.hpp"
#include "verify/entries.hpp"
#include "verify/formats.hpp"
#include "verify/installed_files.hpp"
#include "verify/needs.hpp"
#include "verify/references.hpp"

namespace slipway {
namespace {

const std::string nobody = "65534:65534";

class ShellInstaller : public Installed {
public:
    using Installed::Installed;

    bool install() override {
        // Install into the recipe's prefix, unless that folder already exists or the test runs on the host.
        const fs::path wanted = test_.spec.prefix;
        const bool is_free =
            !test_.container.is_host() && inner_prefix().empty() && existing_paths(test_, {wanted}).empty();
        prefix_ = is_free ? wanted : spare_prefix("installed");
        const auto install_needs = [&] {
            if (!test_.container.is_host()) needs_.run("/");
            if (!is_free) needs_.run(spare_folder("installed"));
        };
        if (!test_.needed.empty() && !test_.record("install the needs", install_needs)) return false;
        if (!test_.record("install", [&] { install_as_user(artifacts_); })) return false;
        check_files(files_of(artifacts_), prefix_);
        check_references(test_, files_of(artifacts_), prefix_);
        return true;
    }

    void remove() override {
        // After an earlier failure, testing the move would only report the same problem again.
        if (!test_.spec.relocatable || test_.has_failed()) return;
        const fs::path from = std::exchange(prefix_, spare_prefix("moved"));
        const auto move = [&] {
            test_.run(
                {.text = shell_line({"mkdir", "-p", prefix_.parent_path()}) + "\n" + shell_line({"mv", from, prefix_}),
                 .as_root = true});
            needs_.run(spare_folder("moved"), prefix_);
            check_libraries(test_, files_of(artifacts_), prefix_);
        };
        const std::size_t first = test_.results.size();
        if (test_.record("move", move) && !test_.spec.files.empty())
            rerun_entries(test_, entry_script(), " (after a move)");
        for (std::size_t i = first; i < test_.results.size(); ++i) {
            if (test_.results[i].result != Verified::failed) continue;
            test_.results[i].message +=
                "; it works only where it was installed: if that is meant, set 'packages.stgz.relocatable: false'";
        }
    }

    void install_previous(const ArtifactsUnderTest& previous) override {
        const std::string& before = previous.front().content.version;
        const std::string& now = artifacts_.front().content.version;
        // CPack's installers state no version.
        if (!before.empty() && !now.empty())
            check_order(previous, Version::parse(before) < Version::parse(now) ? "true" : "false");
        prefix_ = spare_prefix("upgraded");
        needs_.run(spare_folder("upgraded"));
        install_as_user(previous);
    }

    void upgrade_from(const ArtifactsUnderTest& /*previous*/) override {
        install_as_user(artifacts_);
        compare_installed(test_, files_of(artifacts_), prefix_);
    }

protected:
    [[nodiscard]] fs::path prefix() const override {
        return inner_prefix().empty() ? prefix_ : prefix_ / inner_prefix();
    }

private:
    // A project's own installer may hold the whole prefix, as in opt/rocm/lib, and not only its content.
    [[nodiscard]] fs::path inner_prefix() const {
        const fs::path relative = fs::path{test_.spec.prefix}.relative_path();
        const auto is_it = [&](const PackedFile& file) { return file.path == relative; };
        return std::ranges::any_of(artifacts_.front().content.files, is_it) ? relative : "";
    }

    [[nodiscard]] fs::path spare_folder(const std::string& name) const {
        const Container& container = test_.container;
        return (container.is_host() ? container.inside(".") : "/opt/slipway") / name / artifacts_.front().file.stem();
    }

    // With needs, the spare folder stands for the root, so that all prefixes keep their places beside each other.
    [[nodiscard]] fs::path spare_prefix(const std::string& name) const {
        if (test_.needed.empty() || !inner_prefix().empty()) return spare_folder(name);
        return spare_folder(name) / fs::path{test_.spec.prefix}.relative_path();
    }

    void install_as_user(const ArtifactsUnderTest& artifacts) const {
        std::string prepare = shell_line({"mkdir", "-p", prefix_});
        if (!test_.container.is_host()) prepare += "\n" + shell_line({"chown", "-R", nobody, prefix_});
        test_.run({.text = prepare, .as_root = true});
        for (const ArtifactUnderTest& artifact : artifacts) {
            test_.run({.text = shell_line(
                           {"sh", artifact.file, "--prefix=" + prefix_.string(), "--exclude-subdir", "--skip-license"}),
                       .user = nobody});
        }
    }

    NeededInstallers needs_{test_};
    fs::path prefix_;
};

// Slipway unpacks an archive itself, because a clean image may have no program that reads it.
class UnpackedArchive : public Installed {
public:
    using Installed::Installed;

    bool install() override {
        const auto unpack = [&] {
            for (const ArtifactUnderTest& artifact : artifacts_) {
                const fs::path relative = artifact.file.lexically_relative(test_.container.inside("."));
                unpack_package(test_.on_host(relative), test_.folder / folder);
            }
        };
        if (!test_.record("unpack", unpack)) return false;
        test_.record("files", [&] { compare_installed(test_, files_of(artifacts_), prefix()); });
        return true;
    }
    // An archive leaves no trace but its files, and has no version of its own to upgrade from.
    void remove() override {}
    void install_previous(const ArtifactsUnderTest& /*previous*/) override {}
    void upgrade_from(const ArtifactsUnderTest& /*previous*/) override {}

protected:
    [[nodiscard]] fs::path prefix() const override { return test_.container.inside(folder); }

private:
    static constexpr const char* folder = "unpacked";
};

}  // namespace

std::unique_ptr<Installed> make_installer(InstallTest& test, const ArtifactsUnderTest& artifacts, const Script& base) {
    return std::make_unique<ShellInstaller>(test, artifacts, base);
}

std::unique_ptr<Installed> make_archive(InstallTest& test, const ArtifactsUnderTest& artifacts, const Script& base) {
    return std::make_unique<UnpackedArchive>(test, artifacts, base);
}

}  // namespace slipway
