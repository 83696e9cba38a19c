#include "verify/formats.hpp"

#include "support/error.hpp"
#include "verify/installed_files.hpp"

namespace slipway {

Script Installed::entry_script() const {
    Script script = base_;
    script.env["PREFIX"] = prefix();
    script.search_paths["PATH"].push_back(prefix() / "bin");
    return script;
}

void Installed::check_files(const std::vector<PackedFile>& files, const fs::path& root, const std::string& suffix) {
    test_.record("files" + suffix, [&] { compare_installed(test_, files, root); });
    test_.record("libraries" + suffix, [&] { check_libraries(test_, files, root); });
}

void Installed::check_order(const ArtifactsUnderTest& previous, const std::string& is_lower) const {
    const std::string& before = previous.front().content.version;
    const std::string& now = artifacts_.front().content.version;
    Script script = base_;
    script.text = fmt::format("set -- {}\n{}", shell_line({before, now}), is_lower);
    if (test_.container.run(script, &test_.log).ok()) return;
    throw Error{fmt::format("version {} does not sort higher than the previous {}", now, before),
                "raise the recipe's 'version'"};
}

std::unique_ptr<Installed> make_installed(InstallTest& test, const ArtifactsUnderTest& artifacts, const Script& base) {
    const Format format = artifacts.front().content.format.value();
    // The switch has no default, so a format without an install test does not compile.
    switch (format) {
        case Format::deb: return make_system_package(test, artifacts, base, PackageDatabase::dpkg);
        case Format::rpm: return make_system_package(test, artifacts, base, PackageDatabase::rpm);
        case Format::stgz: return make_installer(test, artifacts, base);
        case Format::wheel: return make_wheel(test, artifacts, base);
        case Format::archive: return make_archive(test, artifacts, base);
        case Format::sdist: return make_sdist(test, artifacts, base);
    }
    throw_unsupported(format, "install test");
}

std::string file_arguments(const ArtifactsUnderTest& artifacts) {
    Strings files;
    for (const ArtifactUnderTest& artifact : artifacts) files.push_back(artifact.file);
    return shell_line(files);
}

std::string name_arguments(const ArtifactsUnderTest& artifacts) {
    Strings names;
    for (const ArtifactUnderTest& artifact : artifacts) names.push_back(artifact.content.name);
    return shell_line(names);
}

}  // namespace slipway
