#include "harness/sources.hpp"

#include <cstdlib>

namespace slipway::test {

ScopedVariable::ScopedVariable(std::string name, const std::string& value) : name_{std::move(name)} {
    if (const char* before = std::getenv(name_.c_str())) before_ = before;
    setenv(name_.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
    if (before_) {
        setenv(name_.c_str(), before_->c_str(), 1);
    } else {
        unsetenv(name_.c_str());
    }
}

std::string git_shell(const fs::path& folder, const std::string& script) {
    return shell(folder, fmt::format(R"(
        export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
        export GIT_{{AUTHOR,COMMITTER}}_NAME=Tester GIT_{{AUTHOR,COMMITTER}}_EMAIL=tester@example.org
        export GIT_{{AUTHOR,COMMITTER}}_DATE='{} +0000'
        git() {{ command git -c init.defaultBranch=main -c protocol.file.allow=always "$@"; }}
        commit() {{ git add -A; git commit -q --allow-empty -m "${{1:-change}}"; }}
        {})",
                                     git_shell_time, script));
}

SourceTree SourceBench::prepare(const SourceSpec& spec) const {
    Log log;
    return identify_source(spec, options, log).make();
}

std::string SourceBench::refusal(const SourceSpec& spec) const {
    return error_of([&] { prepare(spec); });
}

std::string files_in(const fs::path& tree) {
    return join(words(shell(tree, "find . -name .git -prune -o ! -type d -printf '%P\\n' | LC_ALL=C sort"), "\n"), " ");
}

}  // namespace slipway::test
