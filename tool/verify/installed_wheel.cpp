#include "support/error.hpp"
#include "verify/entries.hpp"
#include "verify/formats.hpp"
#include "verify/installed_files.hpp"
#include "verify/needs.hpp"

namespace slipway {
namespace {

class InstalledWheel : public Installed {
public:
    using Installed::Installed;

    bool install() override {
        const auto install = [&] {
            upgrade_old_pip();
            pip("install " + with_needs(artifacts_));
            Script ask = base_;
            ask.text = R"(python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')";
            site_packages_ = trim(test_.container.output_of(ask));
        };
        if (!test_.record("install", install)) return false;
        test_.record("pip check", [&] { pip("check"); });
        check_files(installed_files(), site_packages_);
        return true;
    }

    void remove() override {
        test_.record("remove", [&] {
            pip("uninstall --yes " + name_arguments(artifacts_));
            Strings paths;
            for (const PackedFile& file : installed_files()) paths.push_back(site_packages_ / file.path);
            const Strings left = existing_paths(test_, paths);
            if (!left.empty()) throw Error{"removal leaves " + first_few(left)};
        });
    }

    void install_previous(const ArtifactsUnderTest& previous) override {
        check_order(previous, R"(python -c 'import sys; from pip._vendor.packaging.version import Version
sys.exit(Version(sys.argv[1]) >= Version(sys.argv[2]))' "$1" "$2")");
        pip("install " + with_needs(previous));
    }

    void upgrade_from(const ArtifactsUnderTest& /*previous*/) override {
        pip("install --upgrade " + with_needs(artifacts_));
        compare_installed(test_, installed_files(), site_packages_);
    }

protected:
    [[nodiscard]] fs::path prefix() const override { return test_.container.inside(venv_folder); }

private:
    [[nodiscard]] std::string with_needs(const ArtifactsUnderTest& wheels) const {
        return trim(file_arguments(required_needs(test_, wheels)) + " " + file_arguments(wheels));
    }

    // Only pip 20.3 and later know the manylinux policies that have no legacy name, so the wheel's users must upgrade
    // pip too.
    void upgrade_old_pip() const {
        const std::string file = file_arguments(artifacts_);
        const bool may_be_old = std::is_lt(compare_dotted(test_.spec.python, "3.10"));
        if (may_be_old && contains(file, "-manylinux_2_") && !contains(file, ".manylinux")) pip("install 'pip>=20.3'");
    }

    void pip(const std::string& arguments) const {
        Script script = base_;
        // Only downloads are kept. A wheel that pip has built may not build on a clean machine.
        script.text = R"sh(cache=--no-cache-dir
if [[ -n ${SLIPWAY_DOWNLOADS-} ]]; then
    mkdir -p "$SLIPWAY_DOWNLOADS"/pip/{http,http-v2} "$HOME/pip-cache"
    ln -sf "$SLIPWAY_DOWNLOADS"/pip/{http,http-v2} "$HOME/pip-cache"
    cache=--cache-dir=$HOME/pip-cache
fi
python -m pip "$cache" )sh" +
                      arguments;
        test_.run(script);
    }

    // Returns the files with paths relative to site-packages. It does not expect what pip changes: RECORD, the first
    // line of scripts, and the location of headers.
    [[nodiscard]] std::vector<PackedFile> installed_files() const {
        const std::map<std::string, fs::path> places{
            {"purelib", ""}, {"platlib", ""}, {"data", prefix()}, {"scripts", prefix() / "bin"}};
        std::vector<PackedFile> files;
        for (PackedFile file : files_of(artifacts_)) {
            const Strings parts = split(file.path, '/');
            if (file.type == EntryType::folder || file.path.ends_with(".dist-info/RECORD")) continue;
            if (parts.size() > 2 && parts[0].ends_with(".data")) {
                if (!places.contains(parts[1])) continue;
                if (parts[1] == "scripts" && !file.elf) file.sha256.clear();
                file.path = places.at(parts[1]) / join({parts.begin() + 2, parts.end()}, "/");
            }
            files.push_back(file);
        }
        return files;
    }

    fs::path site_packages_;
};

}  // namespace

std::unique_ptr<Installed> make_wheel(InstallTest& test, const ArtifactsUnderTest& artifacts, const Script& base) {
    return std::make_unique<InstalledWheel>(test, artifacts, base);
}

}  // namespace slipway
