#include <fmt/format.h>

#include "builder/build_systems.hpp"

namespace slipway {
namespace {

ScriptFile cross_file(const BuildCommands& commands) {
    const Variables families{{"ppc64le", "ppc64"}, {"i686", "x86"}, {"armv7l", "arm"}};
    const std::string& arch = commands.toolchain.cross_arch;
    const Variables& env = commands.script.env;
    return {commands.build_container.container.inside("home/cross.ini"),
            fmt::format("[binaries]\nc = '{}'\ncpp = '{}'\nar = '{}'\nstrip = '{}'\n"
                        "[host_machine]\nsystem = 'linux'\ncpu_family = '{}'\ncpu = '{}'\nendian = '{}'\n",
                        env.at("CC"), env.at("CXX"), env.at("AR"), env.at("STRIP"),
                        families.contains(arch) ? families.at(arch) : arch, arch, arch == "s390x" ? "big" : "little")};
}

}  // namespace

void build_with_meson(const ConfigureSpec& meson, BuildCommands commands) {
    Script& script = commands.script;
    const fs::path build = commands.build_container.container.inside(workspace::build);
    Variables usual{{"prefix", commands.toolchain.prefix},
                    {"buildtype", meson.with_symbols ? "debugoptimized" : "release"}};
    // Debian's Meson would choose lib/x86_64-linux-gnu under any prefix.
    if (commands.needs_rpath()) usual["libdir"] = "lib";
    // Without the last slash an entry may equal one of the build tree's own, which installing removes.
    for (const std::string& entry : commands.rpath({"$ORIGIN/../lib"}))
        script.env["LDFLAGS"] = trim(fmt::format("{} -Wl,-rpath,{}/", script.env["LDFLAGS"], entry));
    Strings setup{"meson", "setup", build, commands.source_folder(meson.folder, {"meson.build"}, "meson")};
    // Meson refuses an option that is given twice.
    for (const auto& [name, value] : usual) {
        const auto sets_it = [&name = name](const std::string& option) {
            return option.starts_with("-D" + name + "=") || option.starts_with("--" + name);
        };
        if (std::ranges::none_of(meson.options, sets_it)) setup.push_back(fmt::format("-D{}={}", name, value));
    }
    if (!commands.toolchain.cross_arch.empty()) {
        script.files.push_back(cross_file(commands));
        append(setup, {"--cross-file", script.files.back().path});
    }
    append(setup, meson.options);
    commands.run("configure", setup);
    commands.run("compile", {"ninja", "-C", build, commands.jobs_option()});
    commands.run("install", {"meson", "install", "--no-rebuild", "-C", build});
}

}  // namespace slipway
