#include <unistd.h>

#include "harness/packages.hpp"

namespace slipway::test {
namespace {

ProcessResult run_installer(const PackWorkspace& work, const Strings& arguments, const std::string& input = {}) {
    fs::create_directories(work / "here");
    Command command{.argv = {"dash", work / demo_stgz}, .folder = work / "here", .input = input};
    append(command.argv, arguments);
    return run_process(command);
}

void pack_with_license(const PackWorkspace& work) {
    write_file(work / "LICENSE", "It's $(touch ran) `touch ran`\nEND\nname='@name@'\n\\ 100%s");
    work.pack("stgz", {"--license-file", "LICENSE"});
}

}  // namespace

TEST_CASE("dash installs an awkward tree as it was, and again over it") {
    const PackWorkspace work{awkward_tree + "touch $'line\\nbreak'"};
    work.pack("stgz", {"--prefix", GENERATE("/opt/demo", "/", "/a/b c/d")});
    work.run("umask 077; dash dist/*.sh --prefix=p --skip-license; chmod u+w p/read-only");
    // The user's change to a folder stays.
    work.run("dash dist/*.sh --prefix=p --skip-license; chmod u+w tree/read-only");
    CHECK(work.listing("p") == work.listing("tree"));
}

TEST_CASE("the installer needs no root") {
    const PackWorkspace work{awkward_tree};
    work.pack("stgz");
    work.run(R"sh(chmod 777 .
        if [ "$(id -u)" = 0 ]; then user=(setpriv --reuid=65534 --regid=65534 --clear-groups); fi
        "${user[@]}" dash dist/*.sh --prefix=p --skip-license)sh");
    CHECK(work.listing("p") == work.listing("tree"));
}

TEST_CASE("the installer adds to a folder that another user shares") {
    if (::geteuid() != 0) return skip("only root can make another user's folder");
    const PackWorkspace work{"mkdir -p bin/new; touch bin/tool bin/new/file"};
    work.pack("stgz");
    CHECK(work.run(R"sh(chmod 755 .; install -d -m 2775 -g 65534 p p/bin
        setpriv --reuid=65534 --regid=65534 --clear-groups dash dist/*.sh --prefix=p --skip-license >&2
        stat -c '%a %U' p/bin; ls p/bin/tool p/bin/new/file)sh") == "2775 root\np/bin/new/file\np/bin/tool\n");
}

TEST_CASE("the installer works with BusyBox's tools and with bsdtar") {
    const PackWorkspace work{program_tree + "ln bin/tool bin/twin"};
    work.pack("stgz");
    work.run(R"sh(mkdir box bsd; ln -s "$(command -v bsdtar)" bsd/tar
        for tool in sh gzip mkdir tail tar wc; do ln -s "$(command -v busybox)" box/$tool; done
        PATH=$PWD/box sh dist/*.sh --prefix=by-busybox --skip-license
        PATH=$PWD/bsd:$PATH sh dist/*.sh --prefix=by-bsdtar --skip-license)sh");
    CHECK(work.listing("by-busybox") == work.listing("tree"));
    CHECK(work.listing("by-bsdtar") == work.listing("tree"));
}

TEST_CASE("the prefix is created, and taken exactly as written") {
    const PackWorkspace work;
    work.pack("stgz");
    for (const std::string prefix : {"new/deep", "two  spaces", "back\\slash", "-dash", "*", "$(touch ran)"}) {
        CHECK_THAT(run_installer(work, {"--prefix=" + prefix, "--exclude-subdir"}), ExitedWithZero{});
        CHECK(read_file(work / "here" / prefix / "file") == "hello\n");
    }
    CHECK_THAT(run_installer(work, {"--skip-license", "--prefix", "apart"}), ExitedWithZero{});
    CHECK(fs::exists(work / "here/apart/file"));
    CHECK_THAT(run_installer(work, {"--include-subdir", "--prefix=sub"}), ExitedWithZero{});
    CHECK(fs::exists(work / "here/sub" / fs::path{demo_stem}.filename() / "file"));
}

TEST_CASE("a linked folder in the target stays a link") {
    const PackWorkspace work{"mkdir bin; touch bin/new"};
    work.pack("stgz");
    work.run("mkdir -p p/usr/bin; ln -s usr/bin p/bin; dash dist/*.sh --prefix=p --skip-license");
    CHECK(fs::exists(work / "p/usr/bin/new"));
}

TEST_CASE("flags that only ask, and wrong flags, install nothing") {
    const PackWorkspace work;
    work.pack("stgz");
    const ProcessResult help = run_installer(work, {"--help"});
    CHECK(help.ok());
    CHECK_THAT(help.out, Contains("--include-subdir"));
    CHECK(run_installer(work, {"--version"}).out == "demo 1.0.0\n");
    for (const char* flag : {"--prefx=p", "--prefix=", "--prefix", "folder"}) {
        CHECK(run_installer(work, {"--skip-license", flag}).exit_code == 2);
    }
    CHECK(fs::is_empty(work / "here"));
}

TEST_CASE("the licence is shown as text, and no answer is a refusal") {
    const PackWorkspace work;
    pack_with_license(work);
    const ProcessResult silent = run_installer(work, {"--prefix=p"});
    CHECK(silent.exit_code == 1);
    CHECK_THAT(silent.out, Contains(read_file(work / "LICENSE")));
    CHECK_THAT(silent.err, Contains("--skip-license"));
    CHECK(run_installer(work, {"--prefix=p"}, "n\n").exit_code == 1);
    CHECK(fs::is_empty(work / "here"));
    CHECK_THAT(run_installer(work, {"--prefix=p"}, "what\ny\nn\n"), ExitedWithZero{});
    CHECK(fs::exists(work / "here/p/file"));
    CHECK_THAT(run_installer(work, {}, "y\n\n"), ExitedWithZero{});
    CHECK(fs::exists(work / "here" / fs::path{demo_stem}.filename() / "file"));
}

TEST_CASE("a damaged installer writes nothing") {
    const PackWorkspace work;
    write_file(work / "tree/noise", noise(200'000));
    work.pack("stgz");
    const std::string whole = read_file(work / demo_stgz);
    std::string flipped = whole;
    flipped[whole.size() - 1000] ^= 1;
    for (const std::string& damaged : {whole.substr(0, whole.size() - 4), whole + '\0', flipped}) {
        write_file(work / demo_stgz, damaged);
        const ProcessResult result = run_installer(work, {"--prefix=p", "--skip-license"});
        CHECK(result.exit_code == 1);
        CHECK_THAT(result.err, Contains("damaged"));
        CHECK(fs::is_empty(work / "here"));
    }
}

}  // namespace slipway::test
