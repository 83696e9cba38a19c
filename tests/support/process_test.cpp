#include <unistd.h>

#include "harness/harness.hpp"
#include "harness/sources.hpp"

namespace slipway::test {

TEST_CASE("a command's streams and exit code come back apart") {
    const ProcessResult result = run_process({.argv = {"sh", "-c", "cat; echo bad >&2; exit 3"}, .input = "good"});
    CHECK(result.out == "good");
    CHECK(result.err == "bad\n");
    CHECK(result.exit_code == 3);
}

TEST_CASE("input larger than a pipe does not deadlock") {
    const std::string input(std::size_t{4} << 20U, 'x');
    CHECK(output_of({.argv = {"cat"}, .input = input}).size() == input.size());
}

TEST_CASE("a command that reads stdin sees its end at once") { CHECK(output_of({.argv = {"cat"}}).empty()); }

TEST_CASE("a command inherits an open file, unless it needs the low numbers") {
    const Descriptor open_file{::dup(STDERR_FILENO)};
    Command command{.argv = {"test", "-L", fmt::format("/proc/self/fd/{}", open_file.get())}};
    CHECK(run_process(command).exit_code == 0);
    command.free_low_descriptors = true;
    CHECK(run_process(command).exit_code == 1);
}

TEST_CASE("a time limit ends the command and its children") {
    const TempDir dir;
    const ProcessResult result =
        run_process({.argv = {"sh", "-c", "flock held sleep 100 & wait"}, .folder = dir.path(), .timeout = Seconds{1}});
    CHECK(result.status() == "timed out");
    CHECK(shell(dir.path(), "test -e held && flock -w 20 held echo free") == "free\n");
}

TEST_CASE("a coprocess answers until it exits, and is then started again") {
    const std::string loop =
        R"(while read -r line; do eval "$line"; printf '#e'; sleep 0.1; printf nd007; printf '#end007' >&2; done)";
    Coprocess shell{{.argv = {"bash", "-c", loop}}, "#end"};
    const Seconds limit{60};
    CHECK(shell.ask("kept=yes\n", limit, nullptr).exit_code == 7);
    CHECK(shell.ask("echo $kept\n", limit, nullptr).out == "yes\n");
    const TempDir dir;
    {
        Log log{dir / "log", 4096};
        shell.ask("echo '#e logged'\n", limit, &log);
    }
    CHECK(read_file(dir / "log") == "#e logged\n");
    CHECK(shell.ask("exit 3\n", limit, nullptr).exit_code == 3);
    CHECK(shell.ask("sleep 100\n", Seconds{1}, nullptr).timed_out);
    CHECK(shell.ask("echo ${kept-no}\n", limit, nullptr).out == "no\n");
}

TEST_CASE("tokens are not handed to other programs") {
    const ScopedVariable token{"GH_TOKEN", "secret-value"};
    const std::string seen = output_of({.argv = {"env"}});
    CHECK_THAT(seen, Contains("PATH=") && !Contains("secret-value"));
}

TEST_CASE("a missing program is named") {
    CHECK_THAT(error_of([] { run_process({.argv = {"no-such-program"}}); }),
               Contains("'no-such-program' is not on PATH"));
}

TEST_CASE("a log keeps its start and end within its limit") {
    const TempDir dir;
    {
        Log log{dir / "log", 4096};
        run_process({.argv = {"seq", "100000"}, .log = &log});
        CHECK(log.tail(2) == Strings{"99999", "100000"});
    }
    const std::string text = read_file(dir / "log");
    CHECK(text.size() <= 4096);
    CHECK_THAT(text, Catch::StartsWith("1\n2\n") && Contains("left out") && Catch::EndsWith("100000\n"));
}

}  // namespace slipway::test
