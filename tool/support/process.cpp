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

namespace {

using ProcessClock = std::chrono::steady_clock;
constexpr Seconds time_to_stop{3};
constexpr int low_descriptors = 1024;
constexpr std::size_t largest_capture = std::size_t{512} << 20U;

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
        if (command.free_low_descriptors) {
            for (int number = STDERR_FILENO + 1; number < low_descriptors; ++number)
                ::fcntl(number, F_SETFD, FD_CLOEXEC);
        }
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

}  // namespace

#ifdef SYS_pidfd_open
constexpr long pidfd_open_call = SYS_pidfd_open;
#else
// The headers of an older glibc lack it. Its number is the same on x86_64 and aarch64.
constexpr long pidfd_open_call = 434;
#endif

// A running command, and our ends of its three streams.
class Child {
public:
    // With a `mark`, it is a coprocess.
    explicit Child(const Command& command, std::string_view mark = {}) : command_{command}, mark_{mark} {
        const Pipe& errors = command.log != nullptr && mark.empty() ? out_ : err_;
        pid_ = start_child(command, {in_.reader.get(), out_.writer.get(), errors.writer.get()});
        // Only wakes poll() early; kernels before 5.3 do without.
        exit_signal_ = Descriptor{static_cast<int>(::syscall(pidfd_open_call, pid_, 0))};
        for (Descriptor* theirs : {&in_.reader, &out_.writer, &err_.writer}) theirs->close();
        for (Descriptor* ours : {&in_.writer, &out_.reader, &err_.reader}) ::fcntl(ours->get(), F_SETFL, O_NONBLOCK);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        if (pid_ > 0) reap();
    }

    ProcessResult finish() {
        input_ = command_.input;
        result_ = {};
        if (command_.on_start) command_.on_start(pid_);
        const auto deadline = ProcessClock::now() + command_.timeout;
        while (!has_exited() && !cancelled() && ProcessClock::now() < deadline) {
            exchange();
            if (ends_with_mark(result_.out) && ends_with_mark(result_.err)) return answer();
        }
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
        return rest_of_output();
    }

    [[nodiscard]] bool is_running() const { return pid_ > 0 && !has_exited(); }

    // An engine's client then clears up after itself.
    void close_input() {
        in_.writer.close();
        const auto last_chance = ProcessClock::now() + time_to_stop;
        pollfd exit{exit_signal_.get(), POLLIN, 0};
        while (is_running() && ProcessClock::now() < last_chance) ::poll(&exit, 1, 50);
    }

private:
    static constexpr std::size_t code_digits = 3;

    [[nodiscard]] bool ends_with_mark(std::string_view text) const {
        return !mark_.empty() && text.size() > code_digits &&
               text.substr(0, text.size() - code_digits).ends_with(mark_);
    }

    ProcessResult answer() {
        result_.exit_code =
            static_cast<int>(parse_number(result_.out.substr(result_.out.size() - code_digits)).value_or(1));
        for (std::string* text : {&result_.out, &result_.err}) text->resize(text->size() - mark_.size() - code_digits);
        return rest_of_output();
    }

    ProcessResult rest_of_output() {
        if (command_.log != nullptr) {
            for (std::string* text : {&result_.out, &result_.err}) command_.log->write(std::exchange(*text, {}));
        }
        return std::move(result_);
    }

    // All but what may be the beginning of a mark.
    void pass_to_log(std::string& text) const {
        const std::size_t last = mark_.empty() ? std::string::npos : text.rfind(mark_.front());
        const bool may_be_mark = last != std::string::npos && text.size() - last <= mark_.size() + code_digits;
        const std::size_t size = may_be_mark ? last : text.size();
        command_.log->write(std::string_view{text}.substr(0, size));
        text.erase(0, size);
    }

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
        if (input_.empty() && mark_.empty()) in_.writer.close();
        std::array<pollfd, 4> watched{{{input_.empty() ? -1 : in_.writer.get(), POLLOUT, 0},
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
        captured.append(buffer_.data(), static_cast<std::size_t>(size));
        if (command_.log != nullptr) {
            pass_to_log(captured);
        } else if (captured.size() > largest_capture) {
            throw Error{fmt::format("{} printed more than {}", command_.argv[0], human_size(largest_capture))};
        }
        return true;
    }

    const Command& command_;
    std::string_view mark_;
    std::string_view input_;
    Pipe in_, out_, err_;
    pid_t pid_ = 0;
    Descriptor exit_signal_;
    std::vector<char> buffer_ = std::vector<char>(std::size_t{64} << 10U);
    ProcessResult result_;
};

std::string ProcessResult::status() const { return timed_out ? "timed out" : fmt::format("exit {}", exit_code); }

ProcessResult run_process(const Command& command) {
    if (command.cancellable) throw_if_cancelled();
    return Child{command}.finish();
}

Coprocess::Coprocess(Command command, std::string mark) : command_{std::move(command)}, mark_{std::move(mark)} {}

Coprocess::~Coprocess() {
    if (running_) running_->close_input();
}

ProcessResult Coprocess::ask(std::string input, Seconds timeout, Log* log) {
    throw_if_cancelled();
    command_.input = std::move(input);
    command_.timeout = timeout;
    command_.log = log;
    // After an exception it is in the middle of an answer, and must not be asked again.
    std::unique_ptr<Child> running = std::move(running_);
    if (!running || !running->is_running()) running = std::make_unique<Child>(command_, mark_);
    ProcessResult result = running->finish();
    running_ = std::move(running);
    return result;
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
