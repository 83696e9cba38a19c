#include "harness/containers.hpp"

#include "container/images/image_store.hpp"
#include "container/package_managers.hpp"
#include "plan/images.hpp"
#include "steps/observed/observer.hpp"

namespace slipway::test {

struct CleanContainer::Parts {
    Engine engine{"podman", random_name()};
    std::string functions;
    std::unique_ptr<Container> container;
};

CleanContainer::CleanContainer(const std::string& distro, bool python) : parts_{std::make_unique<Parts>()} {
    Mistakes mistakes;
    const auto resolved = std::make_shared<Distro>(Distros{{}, mistakes}.resolve({.name = distro}));
    const Environment environment{
        .distro = resolved, .base = resolved->base, .rocm = "none", .timeout = std::chrono::minutes{20}};
    const TempDir scratch;
    const Plan no_plan;
    const Observer observer{no_plan, {}};
    ImageStore images{parts_->engine,
                      {.scratch = scratch.path(),
                       .locks = scratch.path(),
                       .key_of = [&](const ImageSpec& spec) { return observer.image_key(spec); },
                       .downloads_of = [](const ImageSpec& /*spec*/) { return fs::path{}; },
                       .on_use = [](const std::string& /*key*/) {}}};
    Log log;
    try {
        const ImageSpec spec = clean_image(environment, true, python ? resolved->default_python : "").image;
        const Image image = images.provide(spec, log);
        image_ = image_tag(observer.image_key(spec));
        fs::permissions(folder(), static_cast<fs::perms>(0755));
        parts_->container = parts_->engine.start({.image = image.id, .workspace = folder()});
    } catch (const Error& error) {
        FAIL(error.render() << join(log.tail(20), "\n"));
    }
    parts_->functions = package_functions(resolved->installer);
}

CleanContainer::~CleanContainer() = default;

ProcessResult CleanContainer::run(const std::string& script) const {
    return parts_->container->run({.text = parts_->functions + script}, nullptr);
}

std::string CleanContainer::shell(const std::string& script) const {
    const ProcessResult result = run(script);
    if (!result.ok()) throw Error{fmt::format("{} ({})\n{}{}", script, result.status(), result.out, result.err)};
    return result.out;
}

std::string debian_archive() {
    std::string archive =
        trim(CleanContainer{"debian-12"}.shell(R"(sed -n '1s/^deb \(.*\) bookworm .*/\1/p' /etc/apt/sources.list)"));
    REQUIRE(!archive.empty());
    return archive;
}

}  // namespace slipway::test
