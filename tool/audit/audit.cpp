#include "audit/audit.hpp"

#include <fmt/format.h>

#include "audit/wheel_platform.hpp"
#include "elf/rocm_libraries.hpp"

namespace slipway {
namespace {

Strings without(Strings items, const Strings& others) {
    std::erase_if(items, [&](const std::string& item) { return has(others, item); });
    return items;
}

// Anything else exists only where the file was built, or depends on the user's current folder.
bool exists_after_install(const std::string& folder, const std::string& prefix) {
    if (folder.starts_with("$ORIGIN") || folder.starts_with("${ORIGIN}")) return true;
    if (!folder.starts_with('/') || is_within(folder, "/opt/slipway")) return false;
    return std::ranges::any_of(Strings{prefix, "/usr", "/lib", "/lib64", "/opt"},
                               [&](const std::string& top) { return !top.empty() && is_within(folder, top); });
}

bool waives(const std::string& waiver, const Finding& finding) {
    const std::size_t colon = waiver.find(':');
    if (waiver.substr(0, colon) != finding.check) return false;
    if (colon == std::string::npos) return true;
    // By its end, since the same file lies deeper in a deb than in an stgz.
    const std::string pattern = waiver.substr(colon + 1);
    return glob_match(pattern, finding.artifact) ||
           glob_match(pattern.starts_with('/') ? pattern : "*/" + pattern, "/" + finding.path);
}

bool is_host_code(const PackedFile& file) { return file.elf && file.elf->arch != "amdgpu"; }

class Auditor {
public:
    Auditor(const AuditSpec& spec, const BuildPaths& build_paths) : spec_{spec}, build_paths_{build_paths} {}

    std::vector<Finding> findings;
    // The names of all artifacts' files. A part of ROCm may link its own library.
    std::set<std::string> own_files;

    void check_file(const std::string& artifact, const PackedFile& file) {
        const auto report = [&](const std::string& check, const std::string& message) {
            add({check, artifact, file.path, message});
        };
        if (file.is_lfs_pointer) report("lfs", "is only a pointer of Git LFS, and not the file that it stands for");
        check_build_paths(artifact, file);
        check_gpu_code(artifact, file);
        if (!is_host_code(file)) return;
        const ElfFile& elf = file.elf.value();
        if (!elf.damage.empty()) report("damage", "is damaged: " + elf.damage);
        if (elf.arch != spec_.arch)
            report("arch", fmt::format("is built for {}, but the cell is for {}", elf.arch, spec_.arch));
        for (const std::string& soname : elf.needed) {
            if (spec_.without_rocm && is_rocm_library(soname) && !own_files.contains(soname))
                report("rocm", fmt::format("links {}, but the cell has no ROCm", soname));
        }
        if (elf.has_executable_stack && elf.damage.empty()) {
            // Such a wheel promises to work with every later glibc, and Python loads its libraries with dlopen.
            const bool is_broken =
                elf.interpreter.empty() && artifact.ends_with(".whl") && contains(artifact, "-manylinux");
            add({"stack", artifact, file.path,
                 "asks for an executable stack, which dlopen refuses since glibc 2.41; link with -Wl,-z,noexecstack",
                 !is_broken});
        }
        for (const std::string& folder : elf.runpath) {
            if (exists_after_install(folder, spec_.prefix)) {
                if (!build_paths_.first_in(folder).empty())
                    add({"rpath", artifact, file.path,
                         fmt::format("has '{}', of the build machine, in its RPATH", folder), true});
                continue;
            }
            report("rpath", fmt::format("has '{}' in its RPATH, which is not a folder on a user's machine", folder));
        }
    }

    void check_platform(const AuditedFile& artifact) {
        if (!is_installed_by(artifact.content.format, InstalledBy::pip)) return;
        for (const PackedFile& file : artifact.content.files) {
            if (!file.elf || file.elf->arch == "amdgpu") continue;
            const std::string problem = beyond_platform(artifact.name, *file.elf, artifact.content.needed);
            if (!problem.empty()) add({"platform", artifact.name, file.path, problem});
        }
        // Whoever ships a module for each of several Pythons has thought of it.
        for (const auto& [path, pythons] : modules_for_fewer_pythons(artifact.name, artifact.content)) {
            add({"platform", artifact.name, path,
                 fmt::format("loads only in Python {}, but the wheel's tags and 'requires-python' let in others",
                             join(pythons, ", ")),
                 pythons.size() > 1});
        }
    }

    // The components of one format hold the GPU code between them.
    void check_coverage(const std::vector<const AuditedFile*>& parts, bool others_have_code) {
        Strings found;
        for (const AuditedFile* part : parts) append(found, without(part->content.gpu_targets, found));
        const AuditedFile& main = *parts.front();
        const bool may_have_none = (is_installed_by(main.content.format, InstalledBy::unpacking) && others_have_code) ||
                                   main.name.ends_with("-any.whl");
        const auto is_reported = [&](const Finding& finding) {
            return finding.check == "gpu-targets" && !finding.is_warning &&
                   std::ranges::count(parts, finding.artifact, &AuditedFile::name) > 0;
        };
        const auto any_file = [&](const std::function<bool(const PackedFile&)>& holds) {
            return std::ranges::any_of(
                parts, [&](const AuditedFile* part) { return std::ranges::any_of(part->content.files, holds); });
        };
        const bool has_code = any_file([](const PackedFile& file) { return file.elf || file.is_static_library; });
        // Its users compile it for their own targets.
        const bool is_header_only =
            !has_code && any_file([](const PackedFile& file) { return contains("/" + file.path, "/include/"); });
        const bool is_unread =
            any_file([](const PackedFile& file) { return file.gpu_code_form == GpuCodeForm::kpack; });
        if (missing_targets(found).empty() || (found.empty() && (may_have_none || is_header_only)) || is_unread ||
            std::ranges::any_of(findings, is_reported))
            return;
        add({"gpu-targets", main.name, "", difference(found)});
    }

private:
    void check_gpu_code(const std::string& artifact, const PackedFile& file) {
        if (file.gpu_code_form == GpuCodeForm::kpack) {
            add({"gpu-targets", artifact, file.path, "has its GPU code in a kpack archive, which is not audited",
                 true});
            return;
        }
        if (file.gpu_targets.empty()) return;
        // Code beyond what is declared does no harm in these, so it is only a warning.
        const Strings specific = without(file.gpu_targets, {portable_gpu_target});
        const bool is_lenient = file.gpu_code_form == GpuCodeForm::other;
        if (spec_.without_rocm) {
            add({"rocm", artifact, file.path,
                 fmt::format("has GPU code for {}, but the cell has no ROCm", join(file.gpu_targets, " ")),
                 is_lenient || specific.empty()});
        }
        if (spec_.gpu_targets.empty()) return;
        // A loose code object is for one target, and its siblings for the others.
        const bool lacks_some =
            (is_host_code(file) || file.is_static_library) && !missing_targets(file.gpu_targets).empty();
        if (!lacks_some && without(file.gpu_targets, spec_.gpu_targets).empty()) return;
        add({"gpu-targets", artifact, file.path, difference(file.gpu_targets),
             !lacks_some && (is_lenient || without(specific, spec_.gpu_targets).empty())});
    }

    void check_build_paths(const std::string& artifact, const PackedFile& file) {
        const auto report = [&](const std::string& check, std::string_view verb, const std::string& path,
                                bool is_warning) {
            add({check, artifact, file.path, fmt::format("{} {}, which only the build machine has", verb, path),
                 is_warning});
        };
        if (is_within(file.link_target, "/slipway") || !build_paths_.first_in(file.link_target).empty())
            report("link", "points to", file.link_target, false);
        if (const std::string path = build_paths_.first_in("/" + file.path);
            !path.empty() && file.type != EntryType::folder)
            report("build-path", "is installed into", fs::path{path}.parent_path(), true);
        Strings loaded = file.elf ? file.elf->needed : Strings{};
        if (file.elf) loaded.push_back(file.elf->interpreter);
        for (const std::string& name : loaded) {
            if (!build_paths_.first_in(name).empty()) report("build-path", "loads", name, false);
        }
        if (file.mentions.empty()) return;
        const auto followed =
            std::ranges::find_if(file.mentions, [&](const std::string& line) { return is_followed(file, line); });
        const bool is_harmless = followed == file.mentions.end();
        report("build-path", "names", build_paths_.first_in(is_harmless ? file.mentions.front() : *followed),
               is_harmless);
    }

    [[nodiscard]] Strings missing_targets(const Strings& found) const {
        return has(found, portable_gpu_target) ? Strings{} : without(spec_.gpu_targets, found);
    }

    [[nodiscard]] std::string difference(const Strings& found) const {
        const Strings missing = missing_targets(found);
        const Strings extra = without(found, spec_.gpu_targets);
        Strings parts;
        if (!missing.empty()) parts.push_back("has no GPU code for " + join(missing, " "));
        if (!extra.empty()) parts.push_back("has GPU code for " + join(extra, " "));
        return fmt::format("{}, but the cell declares {}", join(parts, " and "), join(spec_.gpu_targets, " "));
    }

    void add(Finding finding) {
        finding.waived =
            std::ranges::any_of(spec_.waivers, [&](const std::string& waiver) { return waives(waiver, finding); });
        findings.push_back(std::move(finding));
    }

    const AuditSpec& spec_;
    const BuildPaths& build_paths_;
};

}  // namespace

std::vector<Finding> audit(const AuditSpec& spec, const std::vector<AuditedFile>& artifacts,
                           const BuildPaths& build_paths) {
    Auditor auditor{spec, build_paths};
    const bool any_gpu_code =
        std::ranges::any_of(artifacts, [](const AuditedFile& each) { return !each.content.gpu_targets.empty(); });
    std::map<std::string, std::vector<const AuditedFile*>> groups;
    for (const AuditedFile& artifact : artifacts) {
        // A wheel that has one has bundled it.
        if (is_installed_by(artifact.content.format, InstalledBy::pip)) continue;
        for (const PackedFile& file : artifact.content.files) auditor.own_files.insert(fs::path{file.path}.filename());
    }
    for (const AuditedFile& artifact : artifacts) {
        for (const PackedFile& file : artifact.content.files) auditor.check_file(artifact.name, file);
        auditor.check_platform(artifact);
        const bool has_components = is_installed_by(artifact.content.format, InstalledBy::package_manager);
        groups[has_components ? artifact.content.format_name() : artifact.name].push_back(&artifact);
    }
    for (const auto& [name, parts] : groups) auditor.check_coverage(parts, any_gpu_code);
    return auditor.findings;
}

}  // namespace slipway
