#include "builder/cpack/settings.hpp"

#include <fmt/format.h>

#include <cctype>

#include "model/relation.hpp"
#include "support/embedded.hpp"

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

std::string cpack_asset(const std::string& name) {
    return std::string{embedded_files().at("tool/builder/cpack/assets/" + name)};
}

// For rpm's filter of requirements, such as "libcuda.so.1()(64bit)".
std::string soname_expression(const Strings& patterns) {
    Strings choices;
    for (const std::string& pattern : patterns) {
        std::string& choice = choices.emplace_back();
        for (const char c : pattern) {
            if (c == '*' || c == '?') {
                choice += c == '*' ? ".*" : ".";
            } else {
                choice +=
                    made_of({&c, 1}, "_-[]") ? std::string{c} : fmt::format("[{}]", made_of({&c, 1}, ".+") ? c : '.');
            }
        }
    }
    return fmt::format("^({})([^a-zA-Z0-9_-].*)?$", join(choices, "|"));
}

class CPackScript {
public:
    CPackScript(const CPackRun& run, Format format) : run_{run}, package_{run.packaging.package}, format_{format} {}

    std::string text() {
        text_ = "include(\"$ENV{BUILD_DIR}/CPackConfig.cmake\")\n";
        if (run_.is_projects) {
            fill_gaps();
        } else {
            impose_plan();
        }
        if (!package_.epoch.empty()) set(generator() + "PACKAGE_EPOCH", package_.epoch);
        for (const auto& [name, value] : run_.settings) set(name, value);
        return text_ + cpack_asset("finish.cmake");
    }

private:
    // CPack has two generators of system packages, DEB and RPM, which name most of their settings differently.
    [[nodiscard]] bool is_deb() const { return format_ == Format::deb; }
    [[nodiscard]] std::string generator() const { return is_deb() ? "CPACK_DEBIAN_" : "CPACK_RPM_"; }
    [[nodiscard]] std::string component_switch() const {
        return is_deb() ? "CPACK_DEB_COMPONENT_INSTALL" : "CPACK_RPM_COMPONENT_INSTALL";
    }
    void set(const std::string& name, const std::string& value) {
        text_ += fmt::format("set({} {})\n", name, cmake_literal(value));
    }
    void set_if_given(const Strings& names, const std::string& value) {
        for (const std::string& name : value.empty() ? Strings{} : names) set(name, value);
    }
    void set_default(const std::string& name, const std::string& value) {
        text_ += fmt::format("if(NOT DEFINED {0})\n  set({0} {1})\nendif()\n", name, cmake_literal(value));
    }
    void call(const std::string& function, const Strings& arguments, const std::string& more = {}) {
        text_ += function + "(";
        for (const std::string& argument : arguments) text_ += cmake_literal(argument) + " ";
        text_ += more + ")\n";
    }

    // Only what the project leaves open. CPack makes no deb without a maintainer.
    void fill_gaps() {
        set_default("CPACK_PACKAGE_CONTACT",
                    package_.maintainer.empty() ? package_.name + " maintainers" : package_.maintainer);
        if (!package_.license.empty()) set_default("CPACK_RPM_PACKAGE_LICENSE", package_.license);
        if (!package_.homepage.empty()) set_default("CPACK_PACKAGE_HOMEPAGE_URL", package_.homepage);
        if (package_.revisions.contains(to_text(format_))) {
            const std::string revision = package_release(package_, format_);
            // A project that has read it may have added to it, as ROCm's add an rpm's %{?dist}.
            text_ +=
                fmt::format("string(FIND \"${{{0}}}\" {1} place)\nif(NOT place EQUAL 0)\n  set({0} {1})\nendif()\n",
                            generator() + "PACKAGE_RELEASE", cmake_literal(revision));
        }
        if (!run_.toolchain.cross_arch.empty()) {
            set(generator() + "PACKAGE_ARCHITECTURE",
                is_deb() ? deb_architecture(package_.arch) : rpm_architecture(package_.arch));
        }
    }

    void impose_plan() {
        if (traits_of(format_).is_system_package()) {
            text_ += cpack_asset("regroup.cmake");
            text_ +=
                fmt::format("set(is_split {})\n", package_.components.empty() ? "${" + component_switch() + "}" : "ON");
            call("slipway_note_project", {generator(), "is_split"});
        }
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
            case Format::wheel:
            case Format::sdist: throw_unsupported(format_, "CPack generator");
        }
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
        // The files then go to the prefix that the project was configured with, which is the same.
        text_ += "if(CPACK_SET_DESTDIR)\n  set(CPACK_PACKAGING_INSTALL_PREFIX \"\")\nendif()\n";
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
            "\"$ENV{STAGE}$ENV{PREFIX}/lib64\")\n"
            "if(CMAKE_VERSION VERSION_LESS 3.20)\n"
            "  set(ENV{LD_LIBRARY_PATH} \"$ENV{STAGE}$ENV{PREFIX}/lib:$ENV{STAGE}$ENV{PREFIX}/lib64\")\nendif()\n";
        set("CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION", "ON");
    }

    void rpm() {
        static const std::map<Codec, std::string> payloads{
            {Codec::gzip, "w6.gzdio"}, {Codec::xz, "w6.xzdio"}, {Codec::zstd, "w3.zstdio"}};
        set("CPACK_RPM_PACKAGE_RELEASE", package_release(package_, format_));
        set("CPACK_RPM_PACKAGE_RELEASE_DIST", "OFF");
        set("CPACK_RPM_PACKAGE_ARCHITECTURE", rpm_architecture(package_.arch));
        // A project that turns rpm's scan off lists its requirements itself.
        text_ += "if(NOT DEFINED CPACK_RPM_PACKAGE_AUTOREQPROV)\n";
        set_default("CPACK_RPM_PACKAGE_AUTOREQ", "yes");
        set_default("CPACK_RPM_PACKAGE_AUTOPROV", "yes");
        text_ += "endif()\n";
        if (!package_.find_dependencies) set("CPACK_RPM_PACKAGE_AUTOREQ", "no");
        text_ +=
            "unset(CPACK_RPM_COMPRESSION_TYPE)\n"
            "list(APPEND CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /opt /usr/local /usr/local/bin /usr/local/lib "
            "/usr/local/lib64 /usr/local/include /usr/local/share /usr/sbin /usr/share/man /usr/share/man/man1 "
            "/usr/share/man/man3 /usr/lib/pkgconfig /usr/lib64/pkgconfig /etc/ld.so.conf.d /etc/profile.d /var "
            "/var/lib)\n";
        // Build-id links would keep two versions from being installed together; rpmbuild's stripping can harm GPU code.
        std::string defines = fmt::format(R"(
%define _build_id_links none
%define _binary_filedigest_algorithm 8
%define _binary_payload {}
%define __os_install_post %{{nil}})",
                                          payloads.at(package_.compression.codec));
        if (!package_.host_libraries.empty())
            defines += "\n%define __requires_exclude " + soname_expression(package_.host_libraries);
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
        const std::vector<Component> all = all_components(package_);
        if (package_.components.empty()) {
            set("CPACK_COMPONENTS_GROUPING", "ALL_COMPONENTS_IN_ONE");
            set("slipway_all_in_one", "ON");
        } else {
            group_components(all);
        }
        for (const Component& component : all) {
            call("slipway_assign", {component.name, in_native_syntax({exactly(component.name)}).front()});
        }
        for (const Component& component : all)
            describe(component, package_.components.empty() ? generator() : generator() + upper(component.name) + "_");
    }

    void group_components(const std::vector<Component>& all) {
        set(component_switch(), "ON");
        set("CPACK_COMPONENTS_GROUPING", "ONE_PER_GROUP");
        text_ += fmt::format(
            "unset(CPACK_MONOLITHIC_INSTALL)\nunset(CPACK_RPM_MAIN_COMPONENT)\nforeach(name "
            "${{CPACK_COMPONENTS_ALL}})\n"
            "  string(TOUPPER \"${{name}}\" name)\n  set(CPACK_COMPONENT_${{name}}_GROUP {})\nendforeach()\n",
            main_component);
        for (const Component& component : all) {
            const Strings& members = component.cmake_components;
            for (const std::string& member : members.empty() ? Strings{component.name} : members) {
                set(fmt::format("CPACK_COMPONENT_{}_GROUP", upper(member)), component.name);
            }
        }
        // A package without a setting of its own would fall back on these.
        text_ +=
            fmt::format("foreach(setting ${{slipway_settings}})\n  unset({}${{setting}})\nendforeach()\n", generator());
    }

    [[nodiscard]] std::string exactly(const std::string& component) const {
        return fmt::format("{} = {}", package_name(package_, format_, component), package_version(package_, format_));
    }

    void describe(const Component& component, const std::string& prefix) {
        set(prefix + "PACKAGE_NAME", package_name(package_, format_, component.name));
        set(prefix + "FILE_NAME", file_of(component.name));
        if (is_deb()) set_if_given({prefix + "PACKAGE_SECTION"}, component.section);
        Relations ours = relations_of(component, format_);
        for (const std::string& need : component.needs) {
            if (need != component.name) ours.depends.push_back(exactly(need));
        }
        std::map<std::string, Strings> fields{
            {"PROVIDES", ours.provides}, {"CONFLICTS", ours.conflicts}, {"ENHANCES", {}}};
        if (is_deb()) {
            fields.insert({{"DEPENDS", ours.depends},
                           {"PREDEPENDS", ours.pre_depends},
                           {"RECOMMENDS", ours.recommends},
                           {"SUGGESTS", ours.suggests},
                           {"REPLACES", ours.replaces},
                           {"BREAKS", ours.replaces}});
        } else {
            // Only the newest CPack knows an rpm's Recommends.
            append(ours.suggests, ours.recommends);
            fields.insert({{"REQUIRES", ours.depends},
                           {"REQUIRES_PRE", ours.pre_depends},
                           {"SUGGESTS", ours.suggests},
                           {"OBSOLETES", ours.replaces}});
            for (const char* field :
                 {"RECOMMENDS", "SUPPLEMENTS", "REQUIRES_POST", "REQUIRES_PREUN", "REQUIRES_POSTUN"})
                fields[field];
        }
        for (const auto& [field, relations] : fields) {
            call("slipway_merge_relations", {component.name, fmt::format("{}PACKAGE_{}", prefix, field), field,
                                             join(in_native_syntax(relations), ";")});
        }
        add_scripts(component, prefix);
    }

    [[nodiscard]] Strings in_native_syntax(const Strings& relations) const {
        Strings texts;
        for (const std::string& relation : relations)
            texts.push_back(is_deb() ? deb_spelling(relation) : rpm_spelling(relation));
        return texts;
    }

    void add_scripts(const Component& component, const std::string& prefix) {
        Variables paths = named_scripts(component.scripts);
        std::string all_paths;
        for (auto& [name, path] : paths) {
            path = fmt::format("\"$ENV{{OUTPUT}}/scripts/{}/{}\" ", component.name, name);
            all_paths += path;
        }
        if (is_deb()) {
            call("slipway_merge_deb_files", {component.name, prefix + "PACKAGE_CONTROL_EXTRA"}, all_paths);
            return;
        }
        const Variables dpkg_names{{"PRE_INSTALL", "preinst"}, {"POST_INSTALL", "postinst"},
                                   {"PRE_UNINSTALL", "prerm"}, {"POST_UNINSTALL", "postrm"},
                                   {"PRE_TRANS", ""},          {"POST_TRANS", ""}};
        for (const auto& [script, name] : dpkg_names)
            call("slipway_merge_rpm_script", {component.name, fmt::format("{}{}_SCRIPT_FILE", prefix, script), script},
                 paths[name]);
        call("slipway_values_of", {prefix + "USER_FILELIST", component.name, "USER_FILELIST"});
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
