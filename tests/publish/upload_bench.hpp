#pragma once

#include "harness/github.hpp"
#include "harness/harness.hpp"

namespace slipway::test {

// Files, a stand-in for GitHub, and `slipway upload` between them.
struct UploadBench {
    TempDir dir;
    GithubStandIn github;
    Variables env = github.env();

    // Writes the files and returns their names.
    [[nodiscard]] Strings written(const Variables& files) const {
        for (const auto& [name, content] : files) write_file(dir / name, content);
        return keys_of(files);
    }

    [[nodiscard]] Command upload_command(const Strings& files, const Strings& flags = {}) const {
        Strings arguments{"upload"};
        if (!has(flags, "--github") && !has(flags, "--gitea")) append(arguments, {"--github", "example/saxpy"});
        if (!has(flags, "--tag")) append(arguments, {"--tag", "v1.0"});
        append(arguments, flags);
        append(arguments, files);
        return slipway_command(dir.path(), arguments, env);
    }

    // Must succeed; returns stdout.
    std::string upload(const Variables& files, const Strings& flags = {}) const {
        return output_of(upload_command(written(files), flags));
    }

    // Must fail; returns stderr.
    [[nodiscard]] std::string refusal(const Variables& files, const Strings& flags = {}) const {
        const ProcessResult result = run_process(upload_command(written(files), flags));
        CHECK_FALSE(result.ok());
        return result.err;
    }
};

inline Variables numbered_files(int count) {
    Variables files;
    for (int i = 0; i < count; ++i) files[fmt::format("f{}.bin", i)] = std::to_string(i);
    return files;
}

}  // namespace slipway::test
