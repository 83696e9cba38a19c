#include "plan/verify_steps.hpp"

#include "plan/images.hpp"

namespace slipway {
namespace {

bool is_system_package(const std::optional<Format>& format) {
    return is_installed_by(format, InstalledBy::package_manager);
}
bool is_only_unpacked(const std::optional<Format>& format) { return is_installed_by(format, InstalledBy::unpacking); }

bool applies(const VerifySettings& settings, const Delivery& delivery) {
    if (!delivery.step) return true;
    const auto is_its_name = [&](const std::string& pattern) { return glob_match(wheel_name(pattern), delivery.name); };
    if (!delivery.takes_entries || (!settings.wheels.empty() && std::ranges::none_of(settings.wheels, is_its_name)))
        return false;
    if (settings.formats.empty() ? is_only_unpacked(delivery.format) : !has(settings.formats, delivery.format))
        return false;
    if (!settings.elsewhere || !is_system_package(delivery.format)) return true;
    const std::optional<Format>& installs = settings.elsewhere->distro->format;
    return !installs || installs == delivery.format;
}

bool installs_any(const std::vector<VerifyEntry>& entries, const Strings& extensions) {
    return std::ranges::any_of(entries, [&](const VerifyEntry& entry) {
        return entry.install && std::ranges::any_of(entry.install->files, [&](const fs::path& file) {
                   return has(extensions, file.extension().string());
               });
    });
}

bool uses_pip(const std::vector<VerifyEntry>& entries) {
    return installs_any(entries, {".whl"}) || std::ranges::any_of(entries, [](const VerifyEntry& entry) {
               return (entry.install && !entry.install->requirements.empty()) || entry.needs.has_requirements();
           });
}

// A native package is shared by all Pythons, so it is tested with one only if an entry asks.
std::string venv_python(const CellSettings& cell, const Environment& environment, const VerifySpec& spec, bool is_own) {
    const bool is_wheel = is_installed_by(spec.format, InstalledBy::pip);
    if (!is_own && !environment.python.empty()) return environment.python;
    if (is_wheel && !cell.environment.wheel_python().empty() && (is_own || !cell.packages.wheels.empty()))
        return cell.environment.wheel_python();
    const bool needed = is_wheel || uses_pip(spec.entries);
    if ((needed || spec.files.empty()) && !cell.cell.python.empty()) return cell.cell.python;
    if (!needed) return {};
    return environment.distro->default_python.empty() ? "3" : environment.distro->default_python;
}

// A recipe that makes nothing itself tests what it needs, as the distro's users would install that.
std::vector<NeedPtr> offered_needs(const CellSettings& cell, const VerifySpec& spec) {
    if (spec.format == Format::sdist) return cell.needed.of(Format::wheel);
    if (spec.format) return is_only_unpacked(spec.format) ? std::vector<NeedPtr>{} : cell.needed.of(*spec.format);
    std::vector<NeedPtr> needed = cell.needed.for_build;
    if (!spec.python.empty()) append(needed, cell.needed.of(Format::wheel));
    return needed;
}

std::string test_name(const CellSettings& cell, const Delivery& delivery) {
    if (!delivery.step) return "verify";
    const Format format = delivery.format.value();
    if (is_only_unpacked(format) && !is_file_pattern(delivery.files.front())) return "verify-" + delivery.files.front();
    const std::size_t of_its_kind =
        format == Format::sdist ? cell.packages.sdists.size() : cell.packages.wheel_places.size();
    return "verify-" + to_text(format) + (of_its_kind > 1 && !delivery.name.empty() ? "-" + delivery.name : "");
}

// An sdist is installed where it can be compiled. Whoever installs one has to provide that much.
std::size_t add_test_image(StepGraph& graph, const CellSettings& cell, const Environment& environment,
                           VerifySpec& spec) {
    const auto with_tools = [&](const ImageSpec& image) {
        return spec.any_entry(&TestNeeds::has_requirements) ? with_test_tools(image, spec.python) : image;
    };
    if (spec.format == Format::sdist) {
        CellSettings there = cell;
        there.environment = environment;
        return graph.add_image(with_needs(with_tools(python_image(there, spec.python)), there), cell.needed.for_build);
    }
    const bool uses_installer = (spec.format ? is_system_package(spec.format) : cell.needed.has_system_packages) ||
                                installs_any(spec.entries, {".deb", ".rpm"});
    const CleanImage clean = clean_image(environment, uses_installer, spec.python);
    if (uses_installer) spec.installer = environment.distro->installer;
    spec.system_requires = clean.system_requires;
    return graph.add_image(with_tools(clean.image));
}

void add_python_inputs(const TestSetting& setting, const Delivery& delivery, VerifySpec& spec, Step& step) {
    const auto has_groups = [](const VerifyEntry& entry) { return !entry.needs.groups.empty(); };
    if (std::ranges::any_of(spec.entries, has_groups)) spec.project = delivery.project;
    spec.builds_without_isolation = !delivery.isolation;
    if (!is_installed_by(spec.format, InstalledBy::pip)) return;
    for (const auto& [name, wheel] : setting.siblings.offered_to(delivery.name, setting.cell, spec)) {
        spec.siblings[name] = wheel == nullptr ? "" : wheel->file;
        if (wheel != nullptr && !has(step.needs, wheel->step)) step.needs.push_back(wheel->step);
    }
}

}  // namespace

void add_verify_steps(StepGraph& graph, const TestSetting& setting, const Delivery& delivery) {
    const CellSettings& cell = setting.cell;
    const std::string& machine_arch = setting.machine_arch;
    struct Place {
        const Environment* environment;
        std::vector<VerifyEntry> entries;
    };
    std::map<std::string, Place> places;
    if (delivery.step) places[""] = {&cell.environment};
    for (const VerifySettings& settings : cell.verify) {
        if (!applies(settings, delivery)) continue;
        graph.used_entries.insert(settings.line);
        Place& place = places[settings.place];
        place.environment = settings.elsewhere ? &*settings.elsewhere : &cell.environment;
        if (settings.entry.install || !settings.entry.command.script.empty()) place.entries.push_back(settings.entry);
    }
    for (const auto& [name, place] : places) {
        const Environment& environment = *place.environment;
        VerifySpec spec = cell.packages.verify;
        spec.format = delivery.format;
        spec.files = delivery.files;
        spec.entries = place.entries;
        spec.python = venv_python(cell, environment, spec, name.empty());
        Step step{.name = test_name(cell, delivery), .container = environment.container};
        if (delivery.step) std::erase_if(step.container.mounts, [](const Mount& mount) { return !mount.in_verify; });
        if (!name.empty()) step.name += "-" + name;
        if (delivery.step) step.needs.push_back(*delivery.step);
        step.needed = offered_needs(cell, spec);
        add_python_inputs(setting, delivery, spec, step);
        if (spec.any_entry(&TestNeeds::reads_source))
            step.needs.push_back(graph.add({.name = "source", .work = cell.source.value()}));

        // An archive with no commands is only unpacked and compared, which needs no container.
        const bool runs_nothing = is_only_unpacked(spec.format) && spec.entries.empty();
        if (environment.arch != machine_arch && environment.arch != "noarch" && !runs_nothing) {
            spec.obstacle = fmt::format("it is built for {}, and this machine is {}", environment.arch, machine_arch);
        } else if (!runs_nothing) {
            step.needs.push_back(add_test_image(graph, cell, environment, spec));
        }
        step.work = std::move(spec);
        graph.add(std::move(step));
    }
}

}  // namespace slipway
