#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace slipway {

struct Command {
    Strings argv;
    // Added to this process's environment, from which tokens are always left out.
    Variables env;
    bool inherit_env = true;
    // Otherwise it inherits what our caller left open, so that a user's /dev/fd/N works.
    bool free_low_descriptors = false;
    fs::path folder;
    // All that the command can read from stdin.
    std::string input;
    Seconds timeout = std::chrono::hours{1};
    // If set, takes stdout and stderr in place of the result.
    Log* log = nullptr;
    // Clean-up must still run after Ctrl-C.
    bool cancellable = true;
    std::function<void(pid_t)> on_start;
};

struct ProcessResult {
    // 128 + N after signal N.
    int exit_code = 0;
    bool timed_out = false;
    std::string out;
    std::string err;

    [[nodiscard]] bool ok() const { return exit_code == 0 && !timed_out; }
    // "exit 2" or "timed out".
    [[nodiscard]] std::string status() const;
};

// Runs the command in a session of its own, with no terminal, under umask 022. When it ends, times out or is
// cancelled, its whole process group is killed. Throws only if it cannot start, or on cancellation.
ProcessResult run_process(const Command& command);
// Names the program, how it ended and what it wrote to stderr.
Error failure_of(const Command& command, const ProcessResult& result);
// The command's stdout. Throws that error if it fails.
std::string output_of(const Command& command);
// With this process's terminal and streams, and no time limit. Returns the exit code.
int run_attached(const Command& command);

class Child;

// A command that stays, and answers one input after another. It ends each answer with `mark` and an exit code of three
// digits, on stdout and on stderr; or by exiting.
class Coprocess {
public:
    Coprocess(Command command, std::string mark);
    Coprocess(const Coprocess&) = delete;
    Coprocess& operator=(const Coprocess&) = delete;
    ~Coprocess();

    // As `run_process`. Starts the command if it is not running.
    ProcessResult ask(std::string input, Seconds timeout, Log* log);

private:
    Command command_;
    std::string mark_;
    std::unique_ptr<Child> running_;
};

std::optional<fs::path> find_program(const std::string& name);

}  // namespace slipway
