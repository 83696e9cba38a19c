#include "steps/step_context.hpp"

#include "elf/elf_file.hpp"

namespace slipway {
namespace {

const fs::path cached_log_name = "step.log";

// Another Slipway may build or judge differently.
const std::string& program_identity() {
    static const std::string identity = [] {
        const std::optional<ElfFile> self = read_elf("/proc/self/exe");
        return self && !self->build_id.empty() ? self->build_id : sha256_of_file("/proc/self/exe");
    }();
    return identity;
}

// What a container reads from the host. A writable mount is the step's own store, such as a download cache.
std::string host_inputs(const ContainerSettings& settings) {
    std::map<fs::path, std::pair<std::uintmax_t, std::int64_t>> files;
    std::error_code unreadable;
    const auto add = [&](const fs::path& path) {
        if (!fs::is_regular_file(path, unreadable)) return;
        files[path] = {fs::file_size(path, unreadable),
                       fs::last_write_time(path, unreadable).time_since_epoch().count()};
    };
    for (const Mount& mount : settings.mounts) {
        if (!mount.read_only) continue;
        add(mount.source);
        for (const auto& entry : fs::recursive_directory_iterator{
                 mount.source, fs::directory_options::skip_permission_denied, unreadable}) {
            add(entry.path());
        }
    }
    return fingerprint(files, read_env_file(settings.env_file));
}

void copy_log(const fs::path& from, const fs::path& to) {
    if (fs::exists(from)) write_file(to, read_file(from));
}

}  // namespace

std::string StepContext::key(const std::string& more) const {
    // Checks must pass first, but they do not change what comes after them.
    Variables digests;
    for (const auto& [kind, result] : needs) {
        if (kind != "checks" && (kind == "image" || step.kind() != "verify")) digests[kind] = result->digest;
    }
    return fingerprint(program_identity(), step.work, step.container, host_inputs(step.container), digests, more);
}

StepResult StepContext::cached(const std::string& key, const std::function<StepResult(const fs::path&)>& make) const {
    const FileLock lock = cache.lock(key);
    // Or an old pass would outlive a new failure.
    if (refresh) cache.forget(key);
    if (std::optional<StepResult> found = cache.find(key)) {
        copy_log(found->folder / cached_log_name, log_file);
        return *found;
    }
    const fs::path folder = cache.work_folder(key);
    remove_tree(folder);
    fs::create_directories(folder);
    StepResult result = make(folder);
    if (std::ranges::any_of(result.tests, [](const TestResult& test) { return test.result != Verified::passed; })) {
        result.folder = cache.scratch() / random_name();
        fs::rename(folder, result.folder);
        return result;
    }
    copy_log(log_file, folder / cached_log_name);
    return cache.store(key, folder, result);
}

}  // namespace slipway
