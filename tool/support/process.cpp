#include "support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "support/cancel.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

using ProcessClock = std::chrono::steady_clock;
constexpr Seconds time_to_stop{3};
constexpr std::size_t largest_capture = std::size_t{512} << 20U;

struct Pipe {
    Descriptor reader;
    Descriptor writer;

    Pipe() {
        std::array<int, 2> ends{};
        if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("create a pipe");
        reader = Descriptor{ends[0]};
        writer = Descriptor{ends[1]};
    }
};

Strings environment_for(const Command& command) {
    Variables variables = command.inherit_env ? environment_variables() : Variables{};
    std::erase_if(variables, [](const auto& entry) { return is_token_variable(entry.first); });
    for (const auto& [name, value] : command.env) variables[name] = value;
    Strings entries;
    for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
    return entries;
}

std::vector<char*> c_strings(Strings& strings) {
    std::vector<char*> pointers;
    for (std::string& text : strings) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

// With no streams the child shares ours, and our terminal.
pid_t start_child(const Command& command, const std::vector<int>& streams) {
    const std::string& name = command.argv.at(0);
    const auto program = contains(name, "/") ? std::optional<fs::path>{name} : find_program(name);
    if (!program) throw Error{fmt::format("the program '{}' is not on PATH", name), "install it and try again"};
    Strings arguments = command.argv;
    Strings environment = environment_for(command);
    const std::vector<char*> argv = c_strings(arguments);
    const std::vector<char*> envp = c_strings(environment);

    Pipe failure;
    const pid_t child = ::fork();
    if (child < 0) throw_errno("start " + name);
    if (child == 0) {
        if (!streams.empty()) ::setsid();
        ::prctl(PR_SET_PDEATHSIG, SIGTERM);
        ::umask(022);
        for (const int number : {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
        for (std::size_t i = 0; i < streams.size(); ++i) ::dup2(streams[i], static_cast<int>(i));
        if (command.folder.empty() || ::chdir(command.folder.c_str()) == 0) {
            ::execve(program->c_str(), argv.data(), envp.data());
        }
        const int code = errno;
        std::ignore = ::write(failure.writer.get(), &code, sizeof code);
        ::_exit(127);
    }
    failure.writer.close();
    int code = 0;
    if (::read(failure.reader.get(), &code, sizeof code) <= 0) return child;
    ::waitpid(child, nullptr, 0);
    errno = code;
    throw_errno(command.folder.empty() ? "run " + name : fmt::format("run {} in {}", name, command.folder.string()));
}

int exit_code_of(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

// A running command, and our ends of its three streams.
class Child {
public:
    explicit Child(const Command& command) : command_{command}, input_{command.input} {
        const Pipe& errors = command.log != nullptr ? out_ : err_;
        pid_ = start_child(command, {in_.reader.get(), out_.writer.get(), errors.writer.get()});
        // Only wakes poll() early; kernels before 5.3 do without.
        exit_signal_ = Descriptor{static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0))};
        for (Descriptor* theirs : {&in_.reader, &out_.writer, &err_.writer}) theirs->close();
        for (Descriptor* ours : {&in_.writer, &out_.reader, &err_.reader}) ::fcntl(ours->get(), F_SETFL, O_NONBLOCK);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        if (pid_ > 0) reap();
    }

    ProcessResult finish() {
        if (command_.on_start) command_.on_start(pid_);
        const auto deadline = ProcessClock::now() + command_.timeout;
        while (!has_exited() && !cancelled() && ProcessClock::now() < deadline) exchange();
        if (!has_exited()) {
            result_.timed_out = true;
            ::kill(-pid_, SIGTERM);
            const auto last_chance = ProcessClock::now() + time_to_stop;
            while (!has_exited() && ProcessClock::now() < last_chance) exchange();
        }
        result_.exit_code = reap();
        // Bounded, because a daemon that left the group may hold the pipe and go on writing.
        for (int round = 0; round < 32 && collect(); ++round) {
        }
        if (cancelled()) throw Cancelled{};
        return std::move(result_);
    }

private:
    [[nodiscard]] bool cancelled() const { return command_.cancellable && cancel_requested(); }

    // Leaves the zombie, so that the group's id cannot be reused before we kill the group.
    [[nodiscard]] bool has_exited() const {
        siginfo_t info{};
        return ::waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
    }

    int reap() {
        ::kill(-pid_, SIGKILL);
        int status = 0;
        ::waitpid(std::exchange(pid_, 0), &status, 0);
        return exit_code_of(status);
    }

    void exchange() {
        if (input_.empty()) in_.writer.close();
        std::array<pollfd, 4> watched{{{in_.writer.get(), POLLOUT, 0},
                                       {out_.reader.get(), POLLIN, 0},
                                       {err_.reader.get(), POLLIN, 0},
                                       {exit_signal_.get(), POLLIN, 0}}};
        ::poll(watched.data(), watched.size(), 50);
        if (watched[0].revents != 0) {
            const ssize_t size = ::write(in_.writer.get(), input_.data(), input_.size());
            if (size >= 0) input_.remove_prefix(size);
            if (size < 0 && errno != EAGAIN) input_ = {};
        }
        collect();
    }

    bool collect() {
        const bool more_out = read_some(out_.reader, result_.out);
        return read_some(err_.reader, result_.err) || more_out;
    }

    bool read_some(Descriptor& stream, std::string& captured) {
        if (!stream.is_open()) return false;
        const ssize_t size = ::read(stream.get(), buffer_.data(), buffer_.size());
        if (size == 0) stream.close();
        if (size <= 0) return false;
        const std::string_view bytes{buffer_.data(), static_cast<std::size_t>(size)};
        if (command_.log != nullptr) {
            command_.log->write(bytes);
        } else if (captured.append(bytes).size() > largest_capture) {
            throw Error{fmt::format("{} printed more than {}", command_.argv[0], human_size(largest_capture))};
        }
        return true;
    }

    const Command& command_;
    std::string_view input_;
    Pipe in_, out_, err_;
    pid_t pid_ = 0;
    Descriptor exit_signal_;
    std::vector<char> buffer_ = std::vector<char>(std::size_t{64} << 10U);
    ProcessResult result_;
};

}  // namespace

std::string ProcessResult::status() const { return timed_out ? "timed out" : fmt::format("exit {}", exit_code); }

ProcessResult run_process(const Command& command) {
    if (command.cancellable) throw_if_cancelled();
    return Child{command}.finish();
}

int run_attached(const Command& command) {
    const pid_t child = start_child(command, {});
    int status = 0;
    while (::waitpid(child, &status, WNOHANG) == 0) {
        if (cancel_requested()) ::kill(child, SIGHUP);
        std::this_thread::sleep_for(std::chrono::milliseconds{50});
    }
    return exit_code_of(status);
}

Error failure_of(const Command& command, const ProcessResult& result) {
    const std::string said = printable(trim(result.err));
    return Error{fmt::format("{} failed ({}){}{}", command.argv[0], result.status(), said.empty() ? "" : ": ", said)};
}

std::string output_of(const Command& command) {
    ProcessResult result = run_process(command);
    if (!result.ok()) throw failure_of(command, result);
    return std::move(result.out);
}

std::optional<fs::path> find_program(const std::string& name) {
    for (const std::string& folder : words(environment_variable("PATH"), ":")) {
        const fs::path candidate = fs::path{folder} / name;
        std::error_code ignored;
        if (::access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate, ignored)) {
            return fs::absolute(candidate);
        }
    }
    return std::nullopt;
}

}  // namespace slipway
