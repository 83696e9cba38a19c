#include "builder/python/sdist.hpp"

#include "package/mail_headers.hpp"
#include "package/wheel/sdist.hpp"
#include "support/error.hpp"

namespace slipway {

Script sdist_script(const SdistBuild& build, const BuildContainer& build_container) {
    return with_backend_variables(build_container.script(build.toolchain, ""), backend_of(build, "sdist"),
                                  build.version);
}

WrittenPackages build_sdist(const SdistBuild& build, const BuildContainer& build_container) {
    const BackendOutput made =
        run_backend(backend_of(build, "sdist"), sdist_script(build, build_container), build_container);
    const TempDir scratch;
    const fs::path folder = scratch / "project";
    unpack_sdist(made.file, folder, build_container.epoch);
    const MailHeaders metadata{read_file(folder / "PKG-INFO")};
    const std::string stated = metadata.first("Version");
    check_name_and_release("sdist", {metadata.first("Name"), Version::parse(stated.substr(0, stated.find('+')))},
                           {build.name, build.version});
    const bool is_same = !contains(stated, "+") && Version::parse(stated).equals(build.version);
    // pip refuses an sdist that builds another version than its name has.
    if (stated != build.version.text() && !set_sdist_version(folder, build.version) && !is_same) {
        throw Error{
            fmt::format("the sdist would be named {}, but would build {}, which is not written in pyproject.toml",
                        build.version.text(), stated),
            build.version.equals(build.base_version) ? "set 'version: project'"
                                                     : "leave it out of nightlies with \"if: channel == 'release'\", "
                                                       "or write the version into the project in 'before-build'"};
    }
    Artifact artifact = write_sdist(
        folder, build.folder(),
        {.out = build_container.folder / workspace::out, .epoch = build_container.epoch, .jobs = build_container.jobs});
    artifact.build_requirements = made.requirements;
    return {.artifacts = {artifact}};
}

}  // namespace slipway
