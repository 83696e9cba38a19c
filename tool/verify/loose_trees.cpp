// The formats that no package manager installs: the stgz installer and plain archives.
#include "support/error.hpp"
#include "verify/entries.hpp"
#include "verify/formats.hpp"
#include "verify/installed_files.hpp"

namespace slipway {
namespace {

const std::string nobody = "65534:65534";

class ShellInstaller : public Installed {
public:
    using Installed::Installed;

    bool install() override {
        // Where the recipe means it to go, unless that is a folder of the system's.
        const fs::path wanted = trial_.spec.prefix;
        const bool is_free = !trial_.site.container.is_host() && existing_paths(trial_, {wanted}).empty();
        prefix_ = is_free ? wanted : spare_folder("installed");
        if (!trial_.test("install", [&] { install_as_user(subjects_); })) return false;
        check_files(files_of(subjects_), prefix_);
        return true;
    }

    void remove() override {
        // A failure before the move would only be reported twice.
        if (!trial_.spec.relocatable || verdict(trial_.results).result == Verified::failed) return;
        const fs::path from = std::exchange(prefix_, spare_folder("moved"));
        const auto move = [&] {
            trial_.run(
                {.text = shell_line({"mkdir", "-p", prefix_.parent_path()}) + "\n" + shell_line({"mv", from, prefix_}),
                 .as_root = true});
            check_libraries(trial_, files_of(subjects_), prefix_);
        };
        const std::size_t first = trial_.results.size();
        if (trial_.test("move", move) && !trial_.spec.files.empty())
            rerun_entries(trial_, entry_script(), " (after a move)");
        for (std::size_t i = first; i < trial_.results.size(); ++i) {
            if (trial_.results[i].result != Verified::failed) continue;
            trial_.results[i].message +=
                "; it works only where it was installed: if that is meant, set 'packages.stgz.relocatable: false'";
        }
    }

    void upgrade_from(const ArtifactsUnderTest& previous) override {
        const std::string& before = previous.front().content.version;
        const std::string& now = subjects_.front().content.version;
        // CPack's installers state no version.
        if (!before.empty() && !now.empty())
            check_order(previous, Version::parse(before) < Version::parse(now) ? "true" : "false");
        prefix_ = spare_folder("upgraded");
        install_as_user(previous);
        install_as_user(subjects_);
        compare_installed(trial_, files_of(subjects_), prefix_);
    }

protected:
    [[nodiscard]] fs::path prefix() const override { return prefix_; }

private:
    [[nodiscard]] fs::path spare_folder(const std::string& name) const {
        const Container& container = trial_.site.container;
        return (container.is_host() ? container.inside(".") : "/opt/slipway") / name / subjects_.front().file.stem();
    }

    void install_as_user(const ArtifactsUnderTest& subjects) const {
        std::string prepare = shell_line({"mkdir", "-p", prefix_});
        if (!trial_.site.container.is_host()) prepare += "\n" + shell_line({"chown", nobody, prefix_});
        trial_.run({.text = prepare, .as_root = true});
        for (const ArtifactUnderTest& subject : subjects) {
            trial_.run({.text = shell_line(
                            {"sh", subject.file, "--prefix=" + prefix_.string(), "--exclude-subdir", "--skip-license"}),
                        .user = nobody});
        }
    }

    fs::path prefix_;
};

// Unpacked by Slipway, because a clean image may have no program that reads it.
class UnpackedArchive : public Installed {
public:
    using Installed::Installed;

    bool install() override {
        const auto unpack = [&] {
            for (const ArtifactUnderTest& subject : subjects_) {
                const fs::path relative = subject.file.lexically_relative(trial_.site.container.inside("."));
                unpack_package(trial_.site.folder / relative, trial_.site.folder / folder);
            }
        };
        if (!trial_.test("unpack", unpack)) return false;
        trial_.test("files", [&] { compare_installed(trial_, files_of(subjects_), prefix()); });
        return true;
    }
    // An archive leaves no trace but its files, and has no version of its own to upgrade from.
    void remove() override {}
    void upgrade_from(const ArtifactsUnderTest& /*previous*/) override {}

protected:
    [[nodiscard]] fs::path prefix() const override { return trial_.site.container.inside(folder); }

private:
    static constexpr const char* folder = "unpacked";
};

}  // namespace

std::unique_ptr<Installed> make_installer(InstallTest& trial, const ArtifactsUnderTest& subjects, const Script& base) {
    return std::make_unique<ShellInstaller>(trial, subjects, base);
}

std::unique_ptr<Installed> make_archive(InstallTest& trial, const ArtifactsUnderTest& subjects, const Script& base) {
    return std::make_unique<UnpackedArchive>(trial, subjects, base);
}

}  // namespace slipway
