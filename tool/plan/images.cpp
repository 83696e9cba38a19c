#include "plan/images.hpp"

namespace slipway {
namespace {

ImageSpec with_layer(ImageSpec image, const Layer& layer) {
    if (!layer.empty() && !image.base.empty()) image.layers.push_back(layer);
    return image;
}

ImageSpec base_image(const Environment& environment) {
    return with_layer({.base = environment.base,
                       .registry = environment.registry,
                       .timeout = environment.timeout,
                       .is_plain_distro = environment.distro->is_plain &&
                                          fingerprint(environment.base) == fingerprint(environment.distro->base)},
                      environment.distro->setup);
}

// Where one distro stands in for another, apt has some of the repositories and the installer the others.
ImageSpec with_repositories(ImageSpec image, const Environment& environment, bool of_stand_in = false) {
    const Distro& distro = *environment.distro;
    Layer layer{.name = of_stand_in ? "rpm-repositories" : "repositories",
                .manager = of_stand_in ? distro.installer : distro.manager};
    for (const PackageRepository& repository : environment.repositories) {
        if ((distro.installer != distro.manager && repository.suite.empty()) == of_stand_in)
            layer.repositories.push_back(repository);
    }
    return with_layer(std::move(image), layer);
}

ImageSpec with_installer(ImageSpec image, const Environment& environment) {
    return with_repositories(with_layer(std::move(image), environment.distro->installer_setup), environment, true);
}

Layer python_layer(const Distro& distro, const std::string& version, bool for_building) {
    Layer layer{.name = "py" + version + (for_building ? "" : "-runtime"), .manager = distro.manager};
    const auto own = distro.pythons.find(version);
    if (own == distro.pythons.end()) return {.name = "py" + version, .python = version};
    layer.packages = own->second.runtime;
    if (for_building) append(layer.packages, own->second.build);
    return layer;
}

// `layer` is one of the distro's two for ROCm.
ImageSpec with_rocm_layer(ImageSpec image, const Distro& distro, const Layer& layer) {
    if (!distro.rocm.python.empty())
        image = with_layer(std::move(image), python_layer(distro, distro.rocm.python, false));
    return with_layer(std::move(image), layer);
}

// The distro's own headers of glibc come first, so that those that the sysroot lacks can be removed.
Layer sysroot_layer(const Distro& distro, const std::string& glibc) {
    return {.name = "sysroot" + glibc,
            .manager = distro.manager,
            .packages_by_manager = {{"apt", {"libc6-dev"}}, {"dnf", {"glibc-devel"}}, {"zypper", {"glibc-devel"}}},
            .sysroot = glibc};
}

Strings needed_tools(const CellSettings& cell) {
    Strings tools;
    const BuildSpec build = cell.build.value_or(BuildSpec{});
    // An sdist is compiled by its install test.
    const bool builds_python = !cell.packages.wheels.empty() || !cell.packages.sdists.empty();
    if (build.cmake || build.meson || build.autotools || builds_python) tools.emplace_back("compiler");
    if (build.cmake && cell.environment.cmake.empty()) tools.emplace_back("cmake");
    // A preset may choose it.
    if (build.cmake && (build.cmake->generator.starts_with("Ninja") || !build.cmake->preset.empty()))
        tools.emplace_back("ninja");
    if (build.meson) tools.emplace_back("meson");
    if (build.autotools) tools.emplace_back("autotools");
    if (cell.build && !cell.toolchain.cross_arch.empty()) tools.push_back("cross-" + cell.toolchain.cross_arch);
    for (const PackageOutput& output : cell.packages.packaging.outputs) {
        if (cell.packages.cpack && cell.packages.cpack->from.empty())
            tools.push_back("cpack-" + to_text(output.format));
    }
    return tools;
}

// A script build names its own compiler, or a package that brings one.
bool is_compiler(const std::string& package) {
    static const Strings names =
        words("gcc g++ gcc-c++ gfortran gcc-gfortran gcc-fortran clang build-essential libtool hipcc rustc cargo");
    return has(names, package.substr(0, package.find_last_not_of("-.0123456789") + 1));
}

// For tools from PyPI, whose recent releases need 3.9.
std::string python_for_tools(const Distro& distro) {
    return std::is_gteq(compare_dotted(distro.default_python, "3.9")) ? distro.default_python : "3.12";
}

// PyPI has Kitware's own static programs. conda-forge's would also search its own libraries for a project's.
ImageSpec with_cmake(ImageSpec image, const Distro& distro, const std::string& version) {
    const std::string python = python_for_tools(distro);
    Layer layer = python_layer(distro, python, false);
    layer.name = "cmake" + version;
    layer.script = fmt::format(
        "python{} -m venv /opt/slipway/cmake\n"
        "/opt/slipway/cmake/bin/pip install --no-cache-dir --only-binary=:all: 'cmake=={}.*'\n"
        "chmod +x /opt/slipway/cmake/lib/*/site-packages/cmake/data/bin/*\n"
        "ln -sf /opt/slipway/cmake/lib/*/site-packages/cmake/data/bin/* /usr/local/bin",
        python, version);
    return with_layer(std::move(image), layer);
}

ImageSpec with_repair_tools(ImageSpec image, const Distro& distro) {
    const std::string python = python_for_tools(distro);
    Layer layer = python_layer(distro, python, false);
    layer.name = "auditwheel";
    layer.script = fmt::format(
        "command -v auditwheel && command -v patchelf && exit\n"
        "python{} -m venv /opt/slipway/tools\n"
        "/opt/slipway/tools/bin/pip install --no-cache-dir auditwheel patchelf\n"
        "/opt/slipway/tools/bin/pip install --no-cache-dir --only-binary=:all: uv || echo 'pip will do without uv.'",
        python);
    return with_layer(std::move(image), layer);
}

}  // namespace

// The venv is made where a test has it, since its scripts name that place.
ImageSpec with_test_tools(ImageSpec image, const std::string& python) {
    return with_layer(std::move(image), {.name = "test-tools",
                                         .script = fmt::format(R"sh(mkdir -p /opt/slipway
python{0} -m venv /slipway/venv
cp -a /slipway/venv /opt/slipway/venv
command -v uv || /slipway/venv/bin/pip install --no-cache-dir --only-binary=:all: --prefix /slipway/uv uv || echo 'pip will do without uv.'
if [[ -x /slipway/uv/bin/uv ]]; then install -D /slipway/uv/bin/uv /opt/slipway/tools/bin/uv; fi)sh",
                                                               python)});
}

ImageSpec build_image(const CellSettings& cell) {
    if (cell.build && cell.build->on_host) return {};
    const Distro& distro = *cell.environment.distro;
    Layer packages = cell.environment.packages;
    Strings tools;
    for (const std::string& tool : needed_tools(cell)) {
        if (distro.tools.contains(tool)) append(tools, distro.tools.at(tool));
    }
    const std::string& sysroot = cell.environment.sysroot;
    if (!sysroot.empty()) std::erase_if(tools, is_compiler);
    // The recipe may ask for a certain version of a tool, as in cmake=3.25.1-1 or cmake-3.20.2.
    const auto is_pinned = [&](const std::string& tool) {
        return std::ranges::any_of(packages.packages, [&](const std::string& package) {
            return package.starts_with(tool) && package.size() > tool.size() + 1 &&
                   (contains("=/", package.substr(tool.size(), 1)) || std::isdigit(package[tool.size() + 1]) != 0);
        });
    };
    std::ranges::remove_copy_if(tools, std::back_inserter(packages.toolchain), is_pinned);
    // A compiler that is installed first could bring another version of a pinned package.
    const auto has_version = [](const std::string& package) {
        return package.find_first_of("=/") != std::string::npos;
    };
    if (std::ranges::none_of(packages.packages, has_version))
        std::ranges::copy_if(packages.packages, std::back_inserter(packages.toolchain), is_compiler);
    append(packages.packages, tools);
    // So that the order they are written in does not make another image.
    for (Strings* names : {&packages.packages, &packages.toolchain}) {
        std::ranges::sort(*names);
        names->erase(std::ranges::unique(*names).begin(), names->end());
    }

    ImageSpec image = with_rocm_layer(base_image(cell.environment), distro, distro.rocm.build);
    const auto is_installed = [&](const std::string& package) { return has(packages.packages, package); };
    if (distro.build_setup_for.empty() || std::ranges::any_of(distro.build_setup_for, is_installed))
        image = with_layer(std::move(image), distro.build_setup);
    if (!sysroot.empty()) image = with_layer(std::move(image), sysroot_layer(distro, sysroot));
    image = with_layer(std::move(image), {.name = "conda", .conda = cell.environment.conda});
    image = with_layer(with_repositories(std::move(image), cell.environment), packages);
    if (!cell.environment.cmake.empty()) image = with_cmake(std::move(image), distro, cell.environment.cmake);
    for (const std::string& python : cell.build ? cell.build->pythons : Strings{}) {
        Layer layer = python_layer(distro, python, true);
        // One place for each, wherever it came from, so that a recipe can name it to CMake.
        layer.script = fmt::format(R"sh(mkdir -p /opt/slipway
[[ -e /opt/slipway/python{0} ]] || ln -s "$(python{0} -c 'import sys; print(sys.base_prefix)')" /opt/slipway/python{0})sh",
                                   python);
        image = with_layer(std::move(image), layer);
    }
    return image;
}

ImageSpec wheel_image(const CellSettings& cell, const WheelBuild& wheel) {
    const Distro& distro = *cell.environment.distro;
    ImageSpec image = wheel.needs_repair() ? with_repair_tools(build_image(cell), distro) : build_image(cell);
    return with_layer(std::move(image), python_layer(distro, wheel.python, true));
}

ImageSpec python_image(const CellSettings& cell, const std::string& python) {
    if (python.empty()) return build_image(cell);
    return with_layer(build_image(cell), python_layer(*cell.environment.distro, python, true));
}

ImageSpec with_needs(ImageSpec image, const CellSettings& cell) {
    const Distro& distro = *cell.environment.distro;
    const CellNeeds& needed = cell.needed;
    if (needed.for_build.empty() || image.base.empty() || !cell.toolchain.cross_arch.empty()) return image;
    if (needed.has_loose_trees || distro.installer != distro.manager)
        image = with_layer(std::move(image), needed.system_requires);
    if (needed.has_system_packages) image = with_installer(std::move(image), cell.environment);
    image.layers.push_back(
        {.name = std::string{needs_layer}, .manager = needed.has_system_packages ? distro.installer : distro.manager});
    return image;
}

CleanImage clean_image(const Environment& environment, bool uses_installer, const std::string& python) {
    const Distro& distro = *environment.distro;
    CleanImage clean{base_image(environment)};
    // A stand-in's installer has no repositories to fetch dependencies from.
    const bool resolves_dependencies = uses_installer && distro.installer == distro.manager;
    Layer runtime = distro.rocm.runtime;
    if (resolves_dependencies && distro.rocm.is_packaged) {
        runtime.name = "rocm" + environment.rocm + "-repository";
        runtime.packages.clear();
    }
    clean.image = with_repositories(with_rocm_layer(std::move(clean.image), distro, runtime), environment);
    if (!resolves_dependencies) {
        clean.image = with_layer(std::move(clean.image), environment.system_requires);
        clean.system_requires = runtime.packages;
        append(clean.system_requires, environment.system_requires.packages);
        for (const auto& [manager, packages] : environment.system_requires.packages_by_manager) {
            append(clean.system_requires, packages);
        }
    }
    if (!python.empty()) clean.image = with_layer(std::move(clean.image), python_layer(distro, python, false));
    if (uses_installer) clean.image = with_installer(std::move(clean.image), environment);
    return clean;
}

}  // namespace slipway
