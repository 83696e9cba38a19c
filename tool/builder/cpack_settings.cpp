#include "builder/cpack_settings.hpp"

#include <fmt/format.h>

#include <cctype>

#include "model/relation.hpp"

namespace slipway {
namespace {

std::string upper(std::string text) {
    for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    return text;
}

// Returns a bracket argument, in which CMake expands nothing.
std::string cmake_literal(const std::string& text) {
    std::string fence = "=";
    while (contains(text + "]", "]" + fence + "]")) fence += "=";
    return fmt::format("[{0}[\n{1}]{0}]", fence, text);
}

class CPackScript {
public:
    CPackScript(const CPackRun& run, Format format) : run_{run}, package_{run.packaging.package}, format_{format} {}

    std::string text() {
        text_ = "include(\"$ENV{BUILD_DIR}/CPackConfig.cmake\")\n";
        common();
        switch (format_) {
            case Format::deb:
                deb();
                components();
                break;
            case Format::rpm:
                rpm();
                components();
                break;
            case Format::stgz:
            case Format::archive: archive(); break;
            case Format::wheel: throw_unsupported(format_, "CPack generator");
        }
        for (const auto& [name, value] : run_.settings) set(name, value);
        return text_;
    }

private:
    // CPack has two generators of system packages, DEB and RPM, which name most of their settings differently.
    [[nodiscard]] bool is_deb() const { return format_ == Format::deb; }
    [[nodiscard]] std::string generator() const { return is_deb() ? "CPACK_DEBIAN_" : "CPACK_RPM_"; }
    void set(const std::string& name, const std::string& value) {
        text_ += fmt::format("set({} {})\n", name, cmake_literal(value));
    }
    void set_if_given(const Strings& names, const std::string& value) {
        for (const std::string& name : value.empty() ? Strings{} : names) set(name, value);
    }
    void set_default(const std::string& name, const std::string& value) {
        text_ += fmt::format("if(NOT DEFINED {0})\n  set({0} {1})\nendif()\n", name, cmake_literal(value));
    }
    // Appends to the project's setting. If a component has none, it starts from `fallback`, the setting of the whole
    // package.
    void extend(const std::string& name, const std::string& fallback, const std::string& value) {
        if (value.empty()) return;
        text_ += fmt::format(
            "if(NOT {0})\n  set({0} \"${{{1}}}\")\nendif()\nif({0})\n  string(APPEND {0} \", \")\nendif()\n"
            "string(APPEND {0} {2})\n",
            name, fallback, cmake_literal(value));
    }

    void common() {
        set("CPACK_PACKAGE_NAME", package_.name);
        set("CPACK_PACKAGE_VERSION", package_.version.native());
        set("CPACK_PACKAGE_FILE_NAME", fs::path{file_of(main_component)}.stem());
        set_if_given({"CPACK_PACKAGE_DESCRIPTION_SUMMARY", "CPACK_RPM_PACKAGE_SUMMARY"}, package_.summary);
        set_if_given({"CPACK_PACKAGE_DESCRIPTION", "CPACK_DEBIAN_PACKAGE_DESCRIPTION", "CPACK_RPM_PACKAGE_DESCRIPTION"},
                     package_.description);
        set_if_given({"CPACK_PACKAGE_CONTACT", "CPACK_DEBIAN_PACKAGE_MAINTAINER"}, package_.maintainer);
        set_if_given({"CPACK_DEBIAN_PACKAGE_HOMEPAGE", "CPACK_RPM_PACKAGE_URL"}, package_.homepage);
        set_if_given({"CPACK_RPM_PACKAGE_LICENSE"}, package_.license);
        set_default("CPACK_PACKAGE_CONTACT", package_.name + " maintainers");
        if (!run_.packaging.license_file.empty()) {
            set("license_file", run_.packaging.license_file);
            text_ += "set(CPACK_RESOURCE_FILE_LICENSE \"$ENV{SOURCE_DIR}/${license_file}\")\n";
        }
        set("CPACK_PACKAGING_INSTALL_PREFIX", package_.prefix);
        set(generator() + "PACKAGE_VERSION", package_.version.native());
    }

    void deb() {
        set("CPACK_DEBIAN_PACKAGE_RELEASE", package_release(package_, format_));
        set("CPACK_DEBIAN_PACKAGE_ARCHITECTURE", deb_architecture(package_.arch));
        set("CPACK_DEBIAN_COMPRESSION_TYPE", to_text(package_.compression.codec));
        set("CPACK_DEBIAN_PACKAGE_SHLIBDEPS", package_.find_dependencies ? "ON" : "OFF");
        // The package's own libraries are not dependencies, whichever component has them.
        text_ +=
            "list(APPEND CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS \"$ENV{STAGE}$ENV{PREFIX}/lib\" "
            "\"$ENV{STAGE}$ENV{PREFIX}/lib64\")\n";
        set("CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION", "ON");
    }

    void rpm() {
        static const std::map<Codec, std::string> payloads{
            {Codec::gzip, "w6.gzdio"}, {Codec::xz, "w6.xzdio"}, {Codec::zstd, "w3.zstdio"}};
        set("CPACK_RPM_PACKAGE_RELEASE", package_release(package_, format_));
        set("CPACK_RPM_PACKAGE_RELEASE_DIST", "OFF");
        set("CPACK_RPM_PACKAGE_ARCHITECTURE", rpm_architecture(package_.arch));
        set("CPACK_RPM_PACKAGE_AUTOREQ", package_.find_dependencies ? "yes" : "no");
        set("CPACK_RPM_PACKAGE_AUTOPROV", "yes");
        text_ +=
            "unset(CPACK_RPM_PACKAGE_AUTOREQPROV)\nunset(CPACK_RPM_COMPRESSION_TYPE)\n"
            "list(APPEND CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /opt /usr/local /usr/local/bin /usr/local/lib "
            "/usr/local/lib64 /usr/local/include /usr/local/share /usr/sbin /usr/share/man /usr/share/man/man1 "
            "/usr/share/man/man3 /usr/lib/pkgconfig /usr/lib64/pkgconfig /etc/ld.so.conf.d /etc/profile.d /var "
            "/var/lib)\n";
        // Build-id links would keep two versions from being installed together; rpmbuild's stripping can harm GPU code.
        const std::string defines = fmt::format(R"(
%define _buildhost slipway
%define use_source_date_epoch_as_buildtime 1
%define clamp_mtime_to_source_date_epoch 1
%define _build_id_links none
%define _binary_filedigest_algorithm 8
%define _binary_payload {}
%define __os_install_post %{{nil}})",
                                                payloads.at(package_.compression.codec));
        text_ += fmt::format("string(APPEND CPACK_RPM_SPEC_MORE_DEFINE {})\n", cmake_literal(defines));
    }

    // Packs the content of the prefix with no enclosing folder, as our own stgz and archives do.
    void archive() {
        set("CPACK_PACKAGING_INSTALL_PREFIX", "/");
        for (const char* name :
             {"CPACK_SET_DESTDIR", "CPACK_ARCHIVE_COMPONENT_INSTALL", "CPACK_INCLUDE_TOPLEVEL_DIRECTORY"})
            set(name, "OFF");
    }

    [[nodiscard]] std::string file_of(const std::string& component) const {
        const auto is_it = [&](const PackageOutput& output) {
            return output.format == format_ && output.component == component;
        };
        return std::ranges::find_if(run_.packaging.outputs, is_it)->file;
    }

    // Each of our components becomes a CPack group, and the main one takes the CMake components that are left.
    void components() {
        const std::string per_component = is_deb() ? "CPACK_DEB_COMPONENT_INSTALL" : "CPACK_RPM_COMPONENT_INSTALL";
        if (package_.components.empty()) {
            set("CPACK_COMPONENTS_GROUPING", "ALL_COMPONENTS_IN_ONE");
            describe(all_components(package_).front(), generator());
            return;
        }
        set(per_component, "ON");
        set("CPACK_COMPONENTS_GROUPING", "ONE_PER_GROUP");
        text_ += fmt::format(
            "unset(CPACK_MONOLITHIC_INSTALL)\nunset(CPACK_RPM_MAIN_COMPONENT)\nforeach(name "
            "${{CPACK_COMPONENTS_ALL}})\n"
            "  string(TOUPPER \"${{name}}\" name)\n  set(CPACK_COMPONENT_${{name}}_GROUP {})\nendforeach()\n",
            main_component);
        for (const Component& component : all_components(package_)) {
            const Strings& members = component.cmake_components;
            for (const std::string& member : members.empty() ? Strings{component.name} : members) {
                set(fmt::format("CPACK_COMPONENT_{}_GROUP", upper(member)), component.name);
            }
            describe(component, generator() + upper(component.name) + "_");
        }
    }

    void describe(const Component& component, const std::string& prefix) {
        set(prefix + "PACKAGE_NAME", package_name(package_, format_, component.name));
        set(prefix + "FILE_NAME", file_of(component.name));
        Relations relations = relations_of(component, format_);
        for (const std::string& need : component.needs) {
            if (need == component.name) continue;
            relations.depends.push_back(
                fmt::format("{} = {}", package_name(package_, format_, need), package_version(package_, format_)));
        }
        const auto add = [&](const std::string& field, const Strings& list) {
            extend(prefix + "PACKAGE_" + field, generator() + "PACKAGE_" + field, join(in_native_syntax(list), ", "));
        };
        add(is_deb() ? "DEPENDS" : "REQUIRES", relations.depends);
        add(is_deb() ? "RECOMMENDS" : "SUGGESTS", relations.recommends);
        add("PROVIDES", relations.provides);
        add("CONFLICTS", relations.conflicts);
        add(is_deb() ? "REPLACES" : "OBSOLETES", relations.replaces);
        if (is_deb()) add("BREAKS", relations.replaces);
        add_scripts(component, prefix);
    }

    [[nodiscard]] Strings in_native_syntax(const Strings& relations) const {
        Strings texts;
        for (const std::string& relation : relations)
            texts.push_back(is_deb() ? deb_spelling(relation) : rpm_spelling(relation));
        return texts;
    }

    void add_scripts(const Component& component, const std::string& prefix) {
        static const Variables rpm_names{{"preinst", "PRE_INSTALL"},
                                         {"postinst", "POST_INSTALL"},
                                         {"prerm", "PRE_UNINSTALL"},
                                         {"postrm", "POST_UNINSTALL"}};
        for (const auto& [name, script] : named_scripts(component.scripts)) {
            const std::string path = fmt::format("\"${{CMAKE_CURRENT_LIST_DIR}}/scripts/{}/{}\"", component.name, name);
            text_ += is_deb() ? fmt::format("list(APPEND {}PACKAGE_CONTROL_EXTRA {})\n", prefix, path)
                              : fmt::format("set({}{}_SCRIPT_FILE {})\n", prefix, rpm_names.at(name), path);
        }
    }

    const CPackRun& run_;
    const PackageSpec& package_;
    Format format_;
    std::string text_;
};

}  // namespace

Variables named_scripts(const MaintainerScripts& scripts) {
    Variables named{{"preinst", scripts.pre_install},
                    {"postinst", scripts.post_install},
                    {"prerm", scripts.pre_remove},
                    {"postrm", scripts.post_remove}};
    std::erase_if(named, [](const auto& entry) { return entry.second.empty(); });
    for (auto& [name, script] : named) script = (script.starts_with("#!") ? "" : "#!/bin/sh\nset -e\n") + script + "\n";
    return named;
}

std::string cpack_configuration(const CPackRun& run, Format format) { return CPackScript{run, format}.text(); }

}  // namespace slipway
