#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/artifact.hpp"
#include "model/version.hpp"

namespace slipway {

enum class Codec : std::uint8_t { gzip, zstd, xz };

std::string to_text(Codec codec);

// For deb and rpm. An stgz is always gzip, a wheel is always deflate, and an archive follows its name.
struct Compression {
    Codec codec = Codec::gzip;
    // The codec's default if unset.
    std::optional<int> level;
    SLIPWAY_FIELDS(codec, level)

    // "gzip", "zstd:19". Throws UsageError.
    static Compression parse(std::string_view text);
};

// Each item is "name", "name >= 1.0" or "name (>= 1.0)"; some kinds may offer a choice, "a | b".
struct Relations {
    Strings depends;
    Strings recommends;
    Strings provides;
    Strings conflicts;
    // Packages that this one succeeds: Replaces and Breaks in a deb, Obsoletes in an rpm.
    Strings replaces;
    // Ready before its pre-install script runs: Pre-Depends in a deb, Requires(pre) in an rpm.
    Strings pre_depends;
    Strings suggests;
    SLIPWAY_FIELDS(depends, recommends, provides, conflicts, replaces, pre_depends, suggests)
};

// One list of `Relations`, under its name in a recipe.
struct RelationKind {
    const char* key;
    Strings Relations::* list;
    bool allows_choice;
};
inline constexpr std::array<RelationKind, 7> relation_kinds{{{"depends", &Relations::depends, true},
                                                             {"recommends", &Relations::recommends, true},
                                                             {"provides", &Relations::provides, false},
                                                             {"conflicts", &Relations::conflicts, false},
                                                             {"replaces", &Relations::replaces, false},
                                                             {"pre-depends", &Relations::pre_depends, true},
                                                             {"suggests", &Relations::suggests, true}}};

void append(Relations& relations, const Relations& more);

// The text of each script. One without a `#!` line runs under `sh -e`.
struct MaintainerScripts {
    std::string pre_install;
    std::string post_install;
    std::string pre_remove;
    std::string post_remove;
    SLIPWAY_FIELDS(pre_install, post_install, pre_remove, post_remove)
};

// The package that has the project's own name. It takes every file that no other component claims.
inline constexpr const char* main_component = "runtime";
// Made by `debug_symbols`.
inline constexpr const char* debug_component = "debug";

// A part of the tree that gets a deb and an rpm of its own. The first component to match a file takes it.
//
// Path patterns, here and below, are relative to the prefix unless they start with `/`. `*` also matches `/`, and a
// pattern that matches a folder matches all that is in it.
struct Component {
    std::string name;
    // The package's name. By default NAME-COMPONENT, with "dev" spelt "devel" for rpm.
    std::string package;
    std::string summary;
    // With neither of these, it takes the CMake component of its own name.
    Strings cmake_components;
    Strings paths;
    // Components that must be installed with it, at the same version. See `linkage_of`.
    Strings needs{main_component};
    Relations deb;
    Relations rpm;
    MaintainerScripts scripts;
    // Of its deb. By default it follows from the package's name.
    std::string section;
    // Whether `needs` is the user's, and not the default.
    bool states_needs = false;
    SLIPWAY_FIELDS(name, package, summary, cmake_components, paths, needs, deb, rpm, scripts, section, states_needs)
};

// The owner, mode and capabilities of some files. What is empty stays as it was staged.
struct FileRule {
    // A pattern, which here does not take a folder's content along.
    std::string path;
    std::string owner;
    std::string group;
    std::optional<unsigned> mode;
    // As setcap reads them: "cap_net_raw=ep".
    std::string capabilities;
    SLIPWAY_FIELDS(path, owner, group, mode, capabilities)
};

// "750" or "0750". Throws UsageError.
unsigned parse_mode(const std::string& text);

// What the packages of one installed tree say about themselves.
struct PackageSpec {
    std::string name;
    Version version;
    // Tells cells apart in the deb and rpm release and in the stgz name, as in "debian-12-rocm5.2". May be empty.
    std::string label;
    // As `uname -m` names it, or "noarch".
    std::string arch;
    std::string prefix;
    std::string summary;
    std::string description;
    std::string license;
    std::string maintainer;
    std::string homepage;
    Compression compression;
    // The text of the licence file and of the project's changelog.
    std::string license_text;
    std::string changelog;
    // These three belong to the main component.
    Relations deb;
    Relations rpm;
    MaintainerScripts scripts;
    // Patterns of files whose edits survive an upgrade, besides those under /etc.
    Strings config_files;
    std::vector<Component> components;
    // Strips ELF files in every format, and puts their symbols in NAME-dbgsym and NAME-debuginfo.
    bool debug_symbols = false;
    // Whether dependencies on shared libraries are found from the ELF files.
    bool find_dependencies = true;
    // Takes modes as they are, even if the tree was plainly made under a umask other than 022.
    bool keep_modes = false;
    // By the format's name: the whole deb revision or rpm release, in place of one made of the label.
    Variables revisions;
    // The number before the colon in a deb's or rpm's version. May be empty.
    std::string epoch;
    // Of the main component.
    std::string section;
    std::vector<FileRule> files;
    // Patterns of paths or sonames: libraries that are not offered to other packages.
    Strings private_libraries;
    // Patterns of sonames that are no dependency, because the user's machine or program brings them.
    Strings host_libraries;
    SLIPWAY_FIELDS(name, version, label, arch, prefix, summary, description, license, maintainer, homepage, compression,
                   license_text, changelog, deb, rpm, scripts, config_files, components, debug_symbols,
                   find_dependencies, keep_modes, revisions, epoch, section, files, private_libraries, host_libraries)
};

// What makes a wheel's name, and what a wheel of the installed files declares.
struct WheelSpec {
    std::string name;
    Version version;
    // The local version, as in "rocm.5.2". May be empty.
    std::string label;
    std::string python_tag = "py3";
    std::string abi_tag = "none";
    std::string platform_tag;
    // Where in site-packages the prefix's content goes: by default the name with underscores; "." for the top.
    std::string folder;
    // Command to "module:function", or to a program's path in the prefix. If empty, each program in bin/ gets one.
    Variables console_scripts;
    // As pip reads them: "numpy>=1.24".
    Strings requirements;
    std::map<std::string, Strings> extras;
    std::string requires_python;
    // The optional number after the version in its name.
    std::string build_tag;
    SLIPWAY_FIELDS(name, version, label, python_tag, abi_tag, platform_tag, folder, console_scripts, requirements,
                   extras, requires_python, build_tag)
};

// One file to write from the tree.
struct PackageOutput {
    Format format = Format::deb;
    // An archive's name ends in .tar, .tar.gz, .tgz, .tar.zst, .tar.xz or .zip.
    std::string file;
    // For a wheel of the installed files.
    WheelSpec wheel;
    // For a deb or rpm.
    std::string component = main_component;
    // Path patterns. No `include` means everything; `exclude` wins.
    Strings include;
    Strings exclude;
    SLIPWAY_FIELDS(format, file, wheel, component, include, exclude)
};

// The files that one format makes of a tree, under their default names: for deb and rpm one for each component, the
// main one first; otherwise one. The wheel is py3-none-linux_ARCH and the archive a .tar.gz.
std::vector<PackageOutput> package_outputs(const PackageSpec& package, Format format);
// The output for this wheel, under the name that pip expects.
PackageOutput wheel_output(const WheelSpec& wheel);
// The default name of the main component's file.
std::string file_name(const PackageSpec& package, Format format);
std::string file_name(const WheelSpec& wheel);

// The main component first, then the declared ones, then the debug symbols.
std::vector<Component> all_components(const PackageSpec& package);

// The next four functions are for system packages, and throw for any other format.
const Relations& relations_of(const Component& component, Format format);
// What dpkg or rpm calls a component.
std::string package_name(const PackageSpec& package, Format format, const std::string& component = main_component);
// "1+debian.12" in a deb and "1.debian.12" in an rpm.
std::string package_release(const PackageSpec& package, Format format);
// "1.4.0~rc1-1+debian.12", after any epoch and its colon.
std::string package_version(const PackageSpec& package, Format format);

// "2:", or nothing.
inline std::string epoch_prefix(const PackageSpec& package) { return package.epoch.empty() ? "" : package.epoch + ":"; }

// These throw UsageError for an architecture that they do not know.
std::string deb_architecture(const std::string& arch);
std::string rpm_architecture(const std::string& arch);
std::string host_architecture();

// "My.Project" is "my_project".
std::string wheel_name(std::string_view name);
// As an index spells it, by PEP 503.
std::string pip_name(std::string_view name);
// Its `folder`, or the default of that.
inline std::string wheel_folder(const WheelSpec& wheel) {
    return wheel.folder.empty() ? wheel_name(wheel.name) : wheel.folder;
}
// "1.0.0rc1+rocm6.2.gfx942".
std::string wheel_version(const WheelSpec& wheel);

}  // namespace slipway
