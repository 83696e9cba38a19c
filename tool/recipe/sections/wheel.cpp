#include "model/package_checks.hpp"
#include "recipe/sections/sections.hpp"

namespace slipway {
namespace {

std::string platform_tag(const View& view, const Environment& environment) {
    static const Variables old_names{{"manylinux1", "2_5"}, {"manylinux2010", "2_12"}, {"manylinux2014", "2_17"}};
    const std::string suffix = "_" + environment.arch;
    const std::string& glibc = environment.distro->glibc;
    std::string platform = view.text(glibc.empty() ? "" : "manylinux_" + replace_all(glibc, ".", "_"));
    if (platform.empty()) {
        view.fail("the wheel's platform cannot be told without a distro",
                  "set 'platform' to a policy such as manylinux_2_28, or to 'linux' for no repair");
    }
    if (platform == "any") return platform;
    if (platform.ends_with(suffix)) platform.resize(platform.size() - suffix.size());
    if (old_names.contains(platform)) platform = "manylinux_" + old_names.at(platform);
    if (platform != "linux" && !(platform.starts_with("manylinux_2_") && parse_number(platform.substr(12)))) {
        view.fail(fmt::format("'{}' is not a wheel platform for {}", view.text(), environment.arch),
                  "write linux, any, or a policy such as manylinux_2_28");
    }
    // pip before 20.3, which a venv of Python 3.7 may have, knows only the old names.
    for (const auto& [name, glibc_tag] : old_names) {
        if (platform == "manylinux_" + glibc_tag) return fmt::format("{0}{1}.{2}{1}", platform, suffix, name);
    }
    return platform + suffix;
}

void set_python_tags(const View& view, const std::string& python, WheelSpec& wheel) {
    const std::string abi =
        view["abi"].choice({"cpython", "abi3", "none"}, wheel.platform_tag == "any" ? "none" : "cpython");
    if (abi == "none") return;
    wheel.python_tag = "cp" + replace_all(python, ".", "");
    wheel.abi_tag = abi == "abi3" ? abi : wheel.python_tag + (std::is_lt(compare_dotted(python, "3.8")) ? "m" : "");
}

void refuse_keys(const View& view, const Strings& keys, const std::string& reason) {
    for (const std::string& key : keys) {
        if (view[key]) view[key].fail(fmt::format("'{}' {}", key, reason), "remove it");
    }
}

WheelBuild read_project(const View& view, const CellSettings& cell, const ReleaseFacts& release,
                        const WheelSpec& wheel) {
    refuse_keys(view, {"folder", "scripts", "requires-python", "include"}, "is the Python project's to say");
    const Environment& environment = cell.environment;
    WheelBuild build{.toolchain = cell.toolchain,
                     .project = path_in_source(view["project"], "."),
                     .python = environment.python.empty() ? environment.distro->default_python : environment.python,
                     .isolation = view["isolation"].flag(true),
                     .config_settings = view["config-settings"].table(),
                     .wheel = wheel,
                     .base_version = release.base_version,
                     .glibc = environment.distro->glibc,
                     .exclude = view["exclude"].texts(),
                     .bundle_rocm = view["bundle-rocm"].flag()};
    for (const auto& [name, value] : view["env"].variables()) build.toolchain.env[name] = value;
    if (build.python.empty())
        view.fail("a wheel needs a Python version", "add a 'python' axis, or set 'environment.python'");
    if (!cell.source) view.fail("a wheel of a project needs a 'source'", "add 'source: {path: .}'");
    if (!cell.toolchain.cross_arch.empty() && wheel.platform_tag != "any") {
        view.fail(fmt::format("a Python project cannot be cross-built for {}", environment.arch),
                  "build this cell on a machine of that architecture, or leave the wheel out with 'if'");
    }
    if (!build.needs_repair()) refuse_keys(view, {"exclude", "bundle-rocm"}, "applies only to a manylinux wheel");
    set_python_tags(view, build.python, build.wheel);
    return build;
}

}  // namespace

Shape wheel_shape() {
    using namespace shapes;
    return conditional({{"file", text()},
                        {"project", text()},
                        {"name", text()},
                        {"platform", text()},
                        {"label", text()},
                        {"abi", one_of({"cpython", "abi3", "none"})},
                        {"isolation", flag()},
                        {"config-settings", table(text())},
                        {"env", table(text())},
                        {"include", texts()},
                        {"exclude", texts()},
                        {"bundle-rocm", flag()},
                        {"folder", text()},
                        {"scripts", table(text())},
                        {"requires", texts()},
                        {"extras", table(texts())},
                        {"requires-python", text()}});
}

void read_wheel(const View& view, const CellSettings& cell, const RecipeContext& context, PackageSettings& packages) {
    const Environment& environment = cell.environment;
    const std::string default_label = environment.rocm == "none" ? "" : "rocm." + environment.rocm;
    const bool is_project = static_cast<bool>(view["project"]) || !cell.build;
    WheelSpec wheel{.name = view["name"].text(context.release.name),
                    .version = context.release.version,
                    .label = view["label"] ? view["label"].text() : default_label,
                    // auditwheel does not run on a wheel of the installed files, so it gets a manylinux tag only on
                    // request.
                    .platform_tag = is_project || view["platform"] ? platform_tag(view["platform"], environment)
                                                                   : "linux_" + environment.arch,
                    .folder = view["folder"].text(),
                    .console_scripts = view["scripts"].table(),
                    .requirements = view["requires"].texts(),
                    .requires_python = view["requires-python"].text()};
    for (const View& extra : view["extras"].entries()) wheel.extras[extra.key()] = extra.texts();
    if (is_project) {
        packages.wheel = read_project(view, cell, context.release, wheel);
        wheel = packages.wheel->wheel;
    } else {
        refuse_keys(view, {"abi", "isolation", "config-settings", "env", "bundle-rocm"}, "needs a 'project'");
    }
    view.located([&] { check_wheel(wheel); });
    if (view["file"] && view["file"].text() != file_name(wheel)) {
        view["file"].fail("pip reads a wheel's name, so this one must be " + file_name(wheel),
                          "change it through 'name', 'label', 'abi' and 'platform'");
    }
    if (is_project) return;
    PackageOutput& output = packages.packaging.outputs.emplace_back(wheel_output(wheel));
    output.include = view["include"].texts();
    output.exclude = view["exclude"].texts();
}

}  // namespace slipway
