#include "recipe/sections/backend.hpp"

#include "model/package_checks.hpp"
#include "support/encoding.hpp"

namespace slipway {

std::vector<Field> backend_fields() {
    using namespace shapes;
    return {{"project", text()},       {"name", text()},
            {"isolation", flag()},     {"env", table(either(text(), conditional({{"value", text(), required}})))},
            {"export", table(text())}, {"config-settings", table(list(text()))},
            {"before-build", text()},  {"constraints", text()}};
}

Variables read_config_settings(const View& view, BackendSetup& setup) {
    Variables settings;
    for (const View& setting : view.entries()) {
        if (setting.is(Node::Kind::list)) {
            setup.config_lists[setting.key()] = setting.texts();
        } else {
            settings[setting.key()] = setting.text();
        }
    }
    return settings;
}

BackendSetup read_backend_setup(const View& view, const RecipeContext& context) {
    BackendSetup setup{.before_build = view["before-build"].script()};
    if (!view["export"].variables().empty()) {
        for (const View& variable : view["export"].entries())
            setup.exports.push_back(variable.key() + "=" + variable.script());
    }
    const View constraints = view["constraints"];
    if (constraints.text().empty()) return setup;
    if (!view["isolation"].flag(true))
        constraints.fail("without isolation no build requirement is installed", "remove 'constraints' or 'isolation'");
    const fs::path file = context.path(constraints.text());
    if (fs::is_regular_file(file)) setup.recipe_constraints = decode_script(file, read_file(file));
    const bool is_outside = fs::path{constraints.text()}.is_absolute() || constraints.text().starts_with("../");
    if (!is_outside || !setup.recipe_constraints) setup.constraints = path_in_source(constraints, "");
    return setup;
}

Shape sdist_shape() { return shapes::list(shapes::conditional(backend_fields())); }

SdistBuild read_sdist(const View& view, const CellSettings& cell, const RecipeContext& context) {
    auto sdist = read_backend<SdistBuild>(view, cell, context);
    sdist.name = view["name"].text(context.release.name);
    sdist.version = context.release.version;
    view.located([&] { check_wheel({.name = sdist.name, .platform_tag = "any"}); });
    return sdist;
}

}  // namespace slipway
