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
                               [&](const std::string& top) { return is_within(folder, top); });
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

class Auditor {
public:
    explicit Auditor(const AuditSpec& spec) : spec_{spec} {}

    std::vector<Finding> findings;

    void check_file(const std::string& artifact, const PackedFile& file) {
        const auto report = [&](const std::string& check, const std::string& message) {
            add({check, artifact, file.path, message});
        };
        const bool is_host_code = file.elf && file.elf->arch != "amdgpu";
        if (file.link_target.starts_with('/') && is_within(file.link_target, "/slipway")) {
            report("link", fmt::format("points to {}, in the build's own folder", file.link_target));
        }
        if (spec_.without_rocm && !file.gpu_targets.empty()) {
            report("rocm", fmt::format("has GPU code for {}, but the cell has no ROCm", join(file.gpu_targets, " ")));
        }
        if (!spec_.gpu_targets.empty() && !file.gpu_targets.empty()) {
            // A loose code object is for one target, and its siblings for the others.
            const bool lacks_some = is_host_code && !without(spec_.gpu_targets, file.gpu_targets).empty();
            if (lacks_some || !without(file.gpu_targets, spec_.gpu_targets).empty())
                report("gpu-targets", difference(file.gpu_targets));
        }
        if (!is_host_code) return;
        const ElfFile& elf = file.elf.value();
        if (!elf.damage.empty()) report("damage", "is damaged: " + elf.damage);
        if (elf.arch != spec_.arch)
            report("arch", fmt::format("is built for {}, but the cell is for {}", elf.arch, spec_.arch));
        for (const std::string& soname : elf.needed) {
            if (spec_.without_rocm && is_rocm_library(soname))
                report("rocm", fmt::format("links {}, but the cell has no ROCm", soname));
        }
        for (const std::string& folder : elf.runpath) {
            if (exists_after_install(folder, spec_.prefix)) continue;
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
    }

    // The components of one format hold the GPU code between them.
    void check_coverage(const std::vector<const AuditedFile*>& parts, bool others_have_code) {
        Strings found;
        for (const AuditedFile* part : parts) append(found, without(part->content.gpu_targets, found));
        const AuditedFile& main = *parts.front();
        const bool may_have_none = (is_installed_by(main.content.format, InstalledBy::unpacking) && others_have_code) ||
                                   main.name.ends_with("-any.whl");
        const auto is_reported = [&](const Finding& finding) {
            return finding.check == "gpu-targets" &&
                   std::ranges::count(parts, finding.artifact, &AuditedFile::name) > 0;
        };
        if (without(spec_.gpu_targets, found).empty() || (found.empty() && may_have_none) ||
            std::ranges::any_of(findings, is_reported))
            return;
        add({"gpu-targets", main.name, "", difference(found)});
    }

private:
    [[nodiscard]] std::string difference(const Strings& found) const {
        const Strings missing = without(spec_.gpu_targets, found);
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
};

}  // namespace

std::vector<Finding> audit(const AuditSpec& spec, const std::vector<AuditedFile>& artifacts) {
    Auditor auditor{spec};
    const bool any_gpu_code =
        std::ranges::any_of(artifacts, [](const AuditedFile& each) { return !each.content.gpu_targets.empty(); });
    std::map<std::string, std::vector<const AuditedFile*>> groups;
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
