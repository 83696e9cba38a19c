#include "builder/build_container.hpp"

#include "container/package_managers.hpp"
#include "support/embedded.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

const fs::path compiler_launcher = "home/compilers/slipway-launch";

Variables toolchain_variables(const Toolchain& toolchain) {
    Variables env{{"PREFIX", toolchain.prefix}};
    // A distro's own hipcc knows where its parts are, and ROCM_PATH would mislead it.
    if (!toolchain.rocm_prefix.empty() && toolchain.rocm_prefix != "/usr") env["ROCM_PATH"] = toolchain.rocm_prefix;
    if (!toolchain.gpu_targets.empty()) {
        // hipcc reads the first; build systems read one of the others.
        env["HCC_AMDGPU_TARGET"] = join(toolchain.gpu_targets, ",");
        for (const char* name : {"GPU_TARGETS", "AMDGPU_TARGETS", "PYTORCH_ROCM_ARCH"})
            env[name] = join(toolchain.gpu_targets, ";");
    }
    if (!toolchain.cross_arch.empty()) {
        const std::string prefix = gnu_triplet(toolchain.cross_arch) + "-";
        env.insert({{"CROSS_COMPILE", prefix},
                    {"CC", prefix + "gcc"},
                    {"CXX", prefix + "g++"},
                    {"AR", prefix + "ar"},
                    {"STRIP", prefix + "strip"}});
    }
    return env;
}

}  // namespace

std::string gnu_triplet(const std::string& arch) { return (arch == "ppc64le" ? "powerpc64le" : arch) + "-linux-gnu"; }

void refuse_links_in_workspace(const fs::path& folder) {
    const auto check = [&](const fs::path& name) {
        if (!fs::is_symlink(folder / name)) return;
        throw Error{fmt::format("a script made '{}' a link", name.string()),
                    "leave the folders that Slipway gives it in place, and copy files into them"};
    };
    for (const fs::path& name :
         {workspace::source, workspace::build, workspace::stage, workspace::facts, workspace::out})
        check(name);
    for (const char* name : {"home", "home/built", "home/repaired", "home/cpack"}) check(name);
    for (const fs::path& name : {workspace::out, workspace::facts}) {
        if (!fs::is_directory(folder / name)) continue;
        for (auto entry = fs::recursive_directory_iterator{folder / name}; entry != fs::recursive_directory_iterator{};
             ++entry) {
            const fs::path path = entry->path().lexically_relative(folder);
            check(path);
            // A component's installed files are only listed, never read, so they may be symlinks.
            if (path.parent_path() == workspace::facts / "components") entry.disable_recursion_pending();
        }
    }
}

Variables BuildContainer::cmake_launchers() const {
    Variables launchers;
    for (const char* language : {"C", "CXX", "HIP"}) {
        if (compiler_cache.contains("SLIPWAY_CCACHE"))
            launchers[fmt::format("CMAKE_{}_COMPILER_LAUNCHER", language)] = container.inside(compiler_launcher);
    }
    return launchers;
}

Script BuildContainer::script(const Toolchain& toolchain, const std::string& text) const {
    Script script{.text = text, .env = toolchain_variables(toolchain), .folder = container.inside(workspace::source)};
    script.env.insert({{"SOURCE_DIR", script.folder},
                       {"BUILD_DIR", container.inside(workspace::build)},
                       {"DESTDIR", container.inside(workspace::stage)},
                       {"SOURCE_DATE_EPOCH", std::to_string(epoch)},
                       {"JOBS", std::to_string(jobs)},
                       {"CMAKE_BUILD_PARALLEL_LEVEL", std::to_string(jobs)},
                       {"CCACHE_DIR", container.is_host() ? container.inside("home/ccache") : "/tmp/ccache"},
                       // The modification time of a compiler in an image does not identify it.
                       {"CCACHE_COMPILERCHECK", "content"}});
    for (const Variables& more : {clock_variables, compiler_cache, cmake_launchers(), toolchain.env}) {
        for (const auto& [name, value] : more) script.env[name] = value;
    }
    // Also without a compiler cache, since the build tree of an earlier step may name the launcher.
    for (const std::string name : {"launch", "preprocess"}) {
        if (container.is_host()) continue;
        script.files.push_back({container.inside(compiler_launcher).replace_filename("slipway-" + name),
                                std::string{embedded_files().at("tool/builder/assets/" + name + ".sh")}, true});
    }
    if (!toolchain.rocm_prefix.empty() && toolchain.rocm_prefix != "/usr") {
        script.search_paths = {{"PATH", {toolchain.rocm_prefix + "/bin"}},
                               {"CMAKE_PREFIX_PATH", {toolchain.rocm_prefix}}};
    }
    needs.add_search_paths(script, container);
    script.prelude = fmt::format("workspace={} on_host={}\n{}", shell_quote(container.inside(".").string()),
                                 container.is_host(), embedded_files().at("tool/builder/assets/prelude.sh"));
    return script;
}

bool BuildContainer::shift_clock() {
    if (!container.is_host()) {
        container.run(
            {.text = package_functions(PackageManager::found) + "install_packages libfaketime", .as_root = true}, &log);
    }
    const Strings found = words(container.run({.text = "ls /usr/lib{,64,/*}/faketime/libfaketime.so.1"}, nullptr).out);
    // A larger shift could make the certificates of package indexes appear to have expired.
    if (!found.empty()) {
        clock_variables = {{"LD_PRELOAD", found.front()},
                           {"FAKETIME", "+25h"},
                           {"NO_FAKE_STAT", "1"},
                           {"FAKETIME_DONT_FAKE_MONOTONIC", "1"}};
    }
    return !found.empty();
}

void BuildContainer::run(const std::string& what, Script script) const {
    const auto used = std::chrono::duration_cast<Seconds>(std::chrono::steady_clock::now() - started);
    script.timeout = std::max(timeout - used, Seconds{1});
    const ProcessResult result = container.run(script, &log);
    if (result.timed_out) {
        throw Error{fmt::format("{} timed out after {}", what, human_duration(timeout)),
                    "if it needs longer, raise 'build.timeout'"};
    }
    if (!result.ok()) throw Error{fmt::format("{} failed ({})", what, result.status())};
    refuse_links_in_workspace(folder);
}

}  // namespace slipway
