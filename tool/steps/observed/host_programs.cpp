#include "steps/observed/host_programs.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "model/records/step_record.hpp"
#include "support/hashing/fingerprint.hpp"

namespace slipway {
namespace {

const Strings system_folders{"/usr/bin", "/usr/sbin", "/bin", "/sbin"};

const Strings build_tools = words(
    "cc c++ *gcc* *g++* *clang* *fortran* flang* hip* amd* roc* llvm-* nvcc ld ld.* lld mold *-ld as ar ranlib strip "
    "cmake cpack ctest make gmake ninja meson pkg-config pkgconf python* pip* cython ccache sccache cargo rustc go "
    "patchelf auditwheel");

// Empty if the path is not a program. The place counts too, since a compiler finds its parts from there.
std::string program_digest(const fs::path& path) {
    constexpr off_t largest_script = 64 << 10;
    struct stat facts{};
    if (::stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode) || ::access(path.c_str(), X_OK) != 0) return {};
    const bool is_read = facts.st_size <= largest_script && ::access(path.c_str(), R_OK) == 0;
    return is_read ? fingerprint(fs::canonical(path), sha256_of_file(path))
                   : fingerprint(fs::canonical(path), facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
}

bool is_system_program(const std::string& name) {
    return std::ranges::any_of(
        system_folders, [&](const std::string& folder) { return ::access((folder + "/" + name).c_str(), X_OK) == 0; });
}

}  // namespace

std::string system_digest(const fs::path& root) {
    std::vector<std::int64_t> times;
    for (const char* path : {"etc/os-release", "etc/alternatives", "var/lib/dpkg/status", "var/lib/rpm", "usr/bin"}) {
        struct stat facts{};
        if (::stat((root / path).c_str(), &facts) == 0) append(times, {facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec});
    }
    return fingerprint(times);
}

Variables programs_outside_system(const std::string& search_path) {
    Variables programs;
    bool is_behind_system = false;
    for (const fs::path folder : words(search_path, ":")) {
        if (folder.is_relative() || ::access(folder.c_str(), R_OK | X_OK) != 0 || !fs::is_directory(folder)) continue;
        if (has(system_folders, fs::canonical(folder).string())) {
            is_behind_system = is_behind_system || fs::canonical(folder).filename() == "bin";
            continue;
        }
        for (const auto& entry : fs::directory_iterator{folder}) {
            const std::string name = recorded_name(entry.path().filename().string());
            // Slipway's own changes are told by the revisions of its steps.
            if (programs.contains(name) || name == "slipway" || (is_behind_system && is_system_program(name))) continue;
            if (std::string digest = program_digest(entry.path()); !digest.empty()) programs[name] = std::move(digest);
        }
    }
    return programs;
}

Variables likely_programs(const Variables& programs, const Variables& settings) {
    std::set<std::string> named;
    for (const auto& [name, value] : settings) {
        for (std::string& word : words(value, " \t\n;|&()<>{}$`\"'=:,")) named.insert(std::move(word));
    }
    Variables likely = programs;
    std::erase_if(likely, [&](const auto& program) {
        const auto matches = [&](const std::string& pattern) { return glob_match(pattern, program.first); };
        return !named.contains(program.first) && std::ranges::none_of(build_tools, matches) &&
               !is_system_program(program.first);
    });
    for (const fs::path path : named) {
        const std::string digest = path.is_absolute() ? program_digest(path) : "";
        if (digest.empty() || path.filename() == "slipway") continue;
        std::string& known = likely[recorded_name(path.filename().string())];
        known = fingerprint(known, digest);
    }
    return likely;
}

}  // namespace slipway
