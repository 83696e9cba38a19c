#include "model/specs/package_spec.hpp"

#include <sys/utsname.h>

#include <array>

#include "support/error.hpp"

namespace slipway {
namespace {

// In the order of the enumeration.
const Strings codec_names{"gzip", "zstd", "xz"};
constexpr std::array<std::uint64_t, 3> highest_levels{12, 19, 9};

struct ArchitectureNames {
    const char* machine;
    const char* deb;
    const char* rpm;
};

const ArchitectureNames& architecture_names(const std::string& arch) {
    static const std::vector<ArchitectureNames> known{
        {"x86_64", "amd64", "x86_64"},  {"aarch64", "arm64", "aarch64"},           {"ppc64le", "ppc64el", "ppc64le"},
        {"s390x", "s390x", "s390x"},    {"riscv64", "riscv64", "riscv64"},         {"i686", "i386", "i686"},
        {"armv7l", "armhf", "armv7hl"}, {"loongarch64", "loong64", "loongarch64"}, {"noarch", "all", "noarch"}};
    Strings machines;
    for (const ArchitectureNames& names : known) {
        if (arch == names.machine) return names;
        machines.emplace_back(names.machine);
    }
    const auto spelled = std::ranges::find(known, arch, &ArchitectureNames::deb);
    throw UsageError{fmt::format("unknown architecture '{}'", printable(arch)),
                     spelled == known.end() ? suggest(arch, machines) : fmt::format("write '{}'", spelled->machine)};
}

// How the distros that use one system package format name their packages.
struct SystemPackageRules {
    const char* debug_suffix;
    const char* development_suffix;
    // Goes between the release number and the label.
    const char* label_separator;
    // Whether a name must be in lower case and have no underscores.
    bool has_strict_names;
    Relations Component::* relations;
};

SystemPackageRules system_package_rules(Format format) {
    switch (format) {
        case Format::deb: return {"-dbgsym", "-dev", "+", true, &Component::deb};
        case Format::rpm: return {"-debuginfo", "-devel", ".", false, &Component::rpm};
        case Format::stgz:
        case Format::wheel:
        case Format::archive:
        case Format::sdist: break;
    }
    throw_unsupported(format, "system packages");
}

std::string release_in_file_name(const PackageSpec& package, Format format) {
    return join(words(package_release(package, format), "~^."), ".");
}

// A pre-release has its `~` only inside the package, because GitHub would store it as a dot in a file name.
PackageOutput default_output(const PackageSpec& package, Format format, const std::string& component) {
    const std::string version = package.version.without_epoch().text();
    const auto named = [&](const std::string& stem) {
        return PackageOutput{
            .format = format, .file = stem + std::string{traits_of(format).extension}, .component = component};
    };
    switch (format) {
        case Format::deb:
            return named(fmt::format("{}_{}-{}_{}", package_name(package, format, component), version,
                                     release_in_file_name(package, format), deb_architecture(package.arch)));
        case Format::rpm:
            return named(fmt::format("{}-{}-{}.{}", package_name(package, format, component), version,
                                     release_in_file_name(package, format), rpm_architecture(package.arch)));
        case Format::stgz:
        case Format::archive:
            return named(fmt::format("{}-{}-{}{}", package.name, version,
                                     package.label.empty() ? "" : package.label + "-", package.arch));
        case Format::wheel:
            return wheel_output({.name = package.name,
                                 .version = package.version,
                                 .platform_tag = package.arch == "noarch" ? "any" : "linux_" + package.arch});
        case Format::sdist: break;
    }
    throw_unsupported(format, "default file name");
}

}  // namespace

std::string to_text(Codec codec) { return codec_names.at(static_cast<std::size_t>(codec)); }

Compression Compression::parse(std::string_view text) {
    const std::string_view name = text.substr(0, text.find(':'));
    const auto index = static_cast<std::size_t>(std::ranges::find(codec_names, name) - codec_names.begin());
    if (index == codec_names.size()) {
        throw UsageError{fmt::format("unknown compression '{}'", printable(name)), suggest(name, codec_names)};
    }
    Compression compression{.codec = static_cast<Codec>(index)};
    if (name == text) return compression;
    const auto level = parse_number(text.substr(name.size() + 1));
    if (!level || *level < 1 || *level > highest_levels.at(index)) {
        throw UsageError{fmt::format("'{}' has no valid level", printable(text)),
                         fmt::format("{} has levels 1 to {}", name, highest_levels.at(index))};
    }
    compression.level = static_cast<int>(*level);
    return compression;
}

void append(Relations& relations, const Relations& more) {
    for (const RelationKind& kind : relation_kinds) append(relations.*kind.list, more.*kind.list);
}

unsigned parse_mode(const std::string& text) {
    const std::string digits = text.starts_with("0o") ? text.substr(2) : text;
    if (digits.size() < 3 || digits.size() > 5 || digits.find_first_not_of("01234567") != std::string::npos ||
        (digits.size() == 5 && digits.front() != '0'))
        throw UsageError{fmt::format("'{}' is not a mode", printable(text)), "write it in octal, as 0750 or 4755"};
    return static_cast<unsigned>(std::stoul(digits, nullptr, 8));
}

const Relations& relations_of(const Component& component, Format format) {
    return component.*system_package_rules(format).relations;
}

std::vector<PackageOutput> package_outputs(const PackageSpec& package, Format format) {
    if (!traits_of(format).is_system_package()) return {default_output(package, format, main_component)};
    std::vector<PackageOutput> outputs;
    for (const Component& component : all_components(package)) {
        outputs.push_back(default_output(package, format, component.name));
    }
    return outputs;
}

PackageOutput wheel_output(const WheelSpec& wheel) {
    return {.format = Format::wheel, .file = file_name(wheel), .wheel = wheel};
}

std::string file_name(const PackageSpec& package, Format format) {
    return package_outputs(package, format).front().file;
}

std::string file_name(const WheelSpec& wheel) {
    return fmt::format("{}-{}-{}{}-{}-{}.whl", wheel_name(wheel.name), wheel_version(wheel),
                       wheel.build_tag.empty() ? "" : wheel.build_tag + "-", wheel.python_tag, wheel.abi_tag,
                       wheel.platform_tag);
}

std::vector<Component> all_components(const PackageSpec& package) {
    std::vector<Component> components{{.name = main_component, .needs = {}}};
    for (const Component& component : package.components) {
        if (component.name == main_component) {
            components.front() = component;
        } else {
            components.push_back(component);
        }
    }
    Component& main = components.front();
    std::erase(main.needs, main_component);
    if (main.section.empty()) main.section = package.section;
    append(main.deb, package.deb);
    append(main.rpm, package.rpm);
    for (const auto script : {&MaintainerScripts::pre_install, &MaintainerScripts::post_install,
                              &MaintainerScripts::pre_remove, &MaintainerScripts::post_remove}) {
        if ((main.scripts.*script).empty()) main.scripts.*script = package.scripts.*script;
    }
    if (package.debug_symbols) {
        components.push_back({.name = debug_component, .summary = "Debug symbols for " + package.name});
    }
    return components;
}

std::string package_name(const PackageSpec& package, Format format, const std::string& component) {
    const SystemPackageRules rules = system_package_rules(format);
    const auto declared = std::ranges::find(package.components, component, &Component::name);
    std::string name = package.name;
    if (declared != package.components.end() && !declared->package.empty()) {
        name = declared->package;
    } else if (component == debug_component) {
        name += rules.debug_suffix;
    } else if (component == "dev" || component == "devel") {
        name += rules.development_suffix;
    } else if (component != main_component) {
        name += "-" + component;
    }
    return rules.has_strict_names ? replace_all(lower(name), "_", "-") : name;
}

std::string package_release(const PackageSpec& package, Format format) {
    if (package.revisions.contains(to_text(format))) return package.revisions.at(to_text(format));
    if (package.label.empty()) return "1";
    return fmt::format("1{}{}", system_package_rules(format).label_separator, join(words(package.label, "-_."), "."));
}

std::string package_version(const PackageSpec& package, Format format) {
    return epoch_prefix(package) + package.version.native() + "-" + package_release(package, format);
}

std::string deb_architecture(const std::string& arch) { return architecture_names(arch).deb; }
std::string rpm_architecture(const std::string& arch) { return architecture_names(arch).rpm; }

std::string host_architecture() {
    utsname system{};
    if (::uname(&system) != 0) throw_errno("name this machine's architecture");
    return static_cast<const char*>(system.machine);
}

std::string wheel_name(std::string_view name) { return join(words(lower(name), "-_."), "_"); }

std::string pip_name(std::string_view name) { return replace_all(wheel_name(name), "_", "-"); }

std::string wheel_version(const WheelSpec& wheel) {
    Strings parts = words(lower(wheel.label), "-_.+");
    for (std::string& part : parts) {
        if (const auto number = parse_number(part)) part = std::to_string(*number);
    }
    return wheel.version.text() + (parts.empty() ? "" : "+" + join(parts, "."));
}

}  // namespace slipway
