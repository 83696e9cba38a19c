#pragma once

#include "harness/harness.hpp"
#include "source/source.hpp"

namespace slipway::test {

// Sets a variable of this process until the end of the scope.
class ScopedVariable {
public:
    ScopedVariable(std::string name, const std::string& value);
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable();

private:
    std::string name_;
    std::optional<std::string> before_;
};

// Like `shell`, with an identity and a fixed date for git, and `commit [MESSAGE]` to commit everything.
std::string git_shell(const fs::path& folder, const std::string& script);
inline constexpr std::int64_t git_shell_time = 1'700'000'000;

// A folder for sources to be made in, and a store to prepare them with.
struct SourceBench {
    TempDir dir;
    SourceOptions options{.store = dir / "cache/store", .scratch = dir / "cache/scratch"};

    std::string run(const std::string& script) const { return git_shell(dir.path(), script); }
    SourceTree prepare(const SourceSpec& spec) const;
    [[nodiscard]] std::string refusal(const SourceSpec& spec) const;
};

// The files and links of a tree outside .git, sorted, with spaces between.
std::string files_in(const fs::path& tree);

}  // namespace slipway::test
