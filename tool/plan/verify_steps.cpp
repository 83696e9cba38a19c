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
    if (delivery.is_source) return false;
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
               return entry.install && !entry.install->requirements.empty();
           });
}

// A native package is shared by all Pythons, so it is tested with one only if an entry asks.
std::string venv_python(const CellSettings& cell, const Environment& environment, const VerifySpec& spec, bool is_own) {
    const bool is_wheel = is_installed_by(spec.format, InstalledBy::pip);
    if (!is_own && !environment.python.empty()) return environment.python;
    if (is_wheel && cell.packages.wheel) return cell.packages.wheel->python;
    const bool needed = is_wheel || uses_pip(spec.entries);
    if ((needed || spec.files.empty()) && !cell.cell.python.empty()) return cell.cell.python;
    if (!needed) return {};
    return environment.distro->default_python.empty() ? "3" : environment.distro->default_python;
}

// A recipe that makes nothing itself tests what it needs, as the distro's users would install that.
std::vector<NeedPtr> offered_needs(const CellSettings& cell, const VerifySpec& spec) {
    if (spec.format) return is_only_unpacked(spec.format) ? std::vector<NeedPtr>{} : cell.needed.of(*spec.format);
    std::vector<NeedPtr> needed = cell.needed.for_build;
    if (!spec.python.empty()) append(needed, cell.needed.of(Format::wheel));
    return needed;
}

}  // namespace

void add_verify_steps(StepGraph& graph, const CellSettings& cell, const Delivery& delivery,
                      const std::string& machine_arch) {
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
        Step step{.name = "verify", .container = environment.container};
        if (delivery.step) std::erase_if(step.container.mounts, [](const Mount& mount) { return !mount.in_verify; });
        if (delivery.step)
            step.name += "-" + (is_only_unpacked(spec.format) && !is_file_pattern(spec.files.front())
                                    ? spec.files.front()
                                    : to_text(*delivery.format));
        if (!name.empty()) step.name += "-" + name;
        if (delivery.step) step.needs.push_back(*delivery.step);
        step.needed = offered_needs(cell, spec);

        // An archive with no commands is only unpacked and compared, which needs no container.
        const bool runs_nothing = is_only_unpacked(spec.format) && spec.entries.empty();
        if (environment.arch != machine_arch && environment.arch != "noarch" && !runs_nothing) {
            spec.obstacle = fmt::format("it is built for {}, and this machine is {}", environment.arch, machine_arch);
        } else if (!runs_nothing) {
            const bool uses_installer =
                (delivery.step ? is_system_package(delivery.format) : cell.needed.has_system_packages) ||
                installs_any(spec.entries, {".deb", ".rpm"});
            const CleanImage clean = clean_image(environment, uses_installer, spec.python);
            if (uses_installer) spec.installer = environment.distro->installer;
            spec.system_requires = clean.system_requires;
            step.needs.push_back(graph.add_image(clean.image));
        }
        step.work = std::move(spec);
        graph.add(std::move(step));
    }
}

}  // namespace slipway
