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
    trial_.test("files" + suffix, [&] { compare_installed(trial_, files, root); });
    trial_.test("libraries" + suffix, [&] { check_libraries(trial_, files, root); });
}

void Installed::check_order(const ArtifactsUnderTest& previous, const std::string& is_lower) const {
    const std::string& before = previous.front().content.version;
    const std::string& now = subjects_.front().content.version;
    Script script = base_;
    script.text = fmt::format("set -- {}\n{}", shell_line({before, now}), is_lower);
    if (trial_.site.container.run(script, &trial_.site.log).ok()) return;
    throw Error{fmt::format("version {} does not sort higher than the previous {}", now, before),
                "raise the recipe's 'version'"};
}

std::unique_ptr<Installed> make_installed(InstallTest& trial, const ArtifactsUnderTest& subjects, const Script& base) {
    const Format format = subjects.front().content.format.value();
    // The switch has no default, so a format without an install test does not compile.
    switch (format) {
        case Format::deb: return make_system_package(trial, subjects, base, PackageDatabase::dpkg);
        case Format::rpm: return make_system_package(trial, subjects, base, PackageDatabase::rpm);
        case Format::stgz: return make_installer(trial, subjects, base);
        case Format::wheel: return make_wheel(trial, subjects, base);
        case Format::archive: return make_archive(trial, subjects, base);
    }
    throw_unsupported(format, "install test");
}

std::string file_arguments(const ArtifactsUnderTest& subjects) {
    Strings files;
    for (const ArtifactUnderTest& subject : subjects) files.push_back(subject.file);
    return shell_line(files);
}

std::string name_arguments(const ArtifactsUnderTest& subjects) {
    Strings names;
    for (const ArtifactUnderTest& subject : subjects) names.push_back(subject.content.name);
    return shell_line(names);
}

}  // namespace slipway
