#include <unistd.h>

#include "harness/servers.hpp"
#include "publish/release_bench.hpp"
#include "publish/upload_bench.hpp"
#include "support/json.hpp"
#include "support/parallel.hpp"
#include "support/web/http.hpp"

namespace slipway::test {
namespace {

// The real server on SQLite, with a user and the private repository tester/saxpy.
class GiteaServer {
public:
    explicit GiteaServer(fs::path program) : program_{std::move(program)} {
        write_file(home_ / "app.ini", fmt::format(R"(RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {0}
ROOT_URL = http://127.0.0.1:{0}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {1}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[api]
MAX_RESPONSE_ITEMS = 2
)",
                                                  port_, home_.path().string()));
        if (::geteuid() == 0) shell(home_.path(), "chown -R nobody .");
        output_of(gitea("migrate"));
        output_of(
            gitea("admin user create --username tester --random-password --email t@example.org "
                  "--must-change-password=false"));
        token = new_token("all");
        daemon_.emplace(gitea("web"), [&] { return http_send({.url = url + "/api/healthz"}).ok(); });
        call("POST", "/user/repos", R"({"name": "saxpy", "private": true, "auto_init": true})");
    }

    [[nodiscard]] std::string new_token(const std::string& scope) const {
        return trim(output_of(gitea(
            fmt::format("admin user generate-access-token -u tester --raw -t {} --scopes {}", random_name(), scope))));
    }

    Json call(const std::string& method, const std::string& path, const std::string& body = {}) const {
        return Json::parse(send(method, url + "/api/v1" + path, body));
    }

    // Fails if two assets have one name.
    [[nodiscard]] Variables contents(const Json& release) const {
        Variables files;
        for (const Json& asset : release["assets"]) {
            CHECK(
                files.emplace(asset["name"], send("GET", url + "/attachments/" + asset["uuid"].get<std::string>(), ""))
                    .second);
        }
        return files;
    }

private:
    [[nodiscard]] std::string send(const std::string& method, const std::string& address,
                                   const std::string& body) const {
        const HttpResponse response =
            http_send({.method = method,
                       .url = address,
                       .headers = {{"Authorization", "token " + token}, {"Content-Type", "application/json"}},
                       .body = body});
        if (!response.ok()) throw Error{fmt::format("{}: {} {}", address, response.outcome(), response.body)};
        return response.body;
    }

    // Gitea does not run as root.
    [[nodiscard]] Command gitea(const std::string& arguments) const {
        Strings argv = ::geteuid() == 0
                           ? words("setpriv --reuid=nobody --regid=nogroup --clear-groups --pdeathsig=keep")
                           : Strings{};
        append(argv, {program_, "--config", home_ / "app.ini", "--work-path", home_.path()});
        append(argv, words(arguments));
        return {.argv = argv, .env = {{"HOME", home_.path()}}, .folder = home_.path()};
    }

    fs::path program_;
    TempDir home_;
    int port_ = free_ports(1).front();
    std::optional<Daemon> daemon_;

public:
    std::string url = fmt::format("http://127.0.0.1:{}", port_);
    std::string token;
};

}  // namespace

TEST_CASE_METHOD(UploadBench, "releases and branches converge on a real Gitea", "[slow]") {
    const auto program = conda_program("gitea", "gitea");
    if (!program) return;
    const GiteaServer gitea{*program};
    env["GITEA_TOKEN"] = gitea.token;
    env["SLIPWAY_RETRY_PAUSE_MS"] = "100";
    const auto with = [&](Strings flags) {
        append(flags, {"--gitea", gitea.url + "/tester/saxpy"});
        return flags;
    };
    const auto release = [&] { return gitea.call("GET", "/repos/tester/saxpy/releases/tags/v1.0"); };

    // Six race for one draft; two of them with the same file, which Gitea would store twice.
    Variables files = numbered_files(4);
    files["p-1.0+rocm6.2~rc1.whl"] = "wheel";
    const Strings names = written(files);
    parallel_for(6, 6, [&](std::size_t i) { output_of(upload_command({names[i % 5]}, with({}))); });
    CHECK(gitea.call("GET", "/repos/tester/saxpy/releases").size() == 1);
    CHECK(release()["draft"] == true);
    CHECK(gitea.contents(release()) == files);

    for (const char* tag : {"v2", "v3", "v4"}) upload({{"other", "x"}}, with({"--tag", tag}));
    CHECK_THAT(upload(files, with({})), Contains("0 uploaded, 5 unchanged"));
    files["f0.bin"] = "9";
    CHECK_THAT(refusal(files, with({})), Contains("different files"));
    CHECK_THAT(upload(files, with({"--replace", "--publish", "--notes", "Text"})), Contains("1 replaced"));
    CHECK(release()["draft"] == false);
    CHECK(release()["body"] == "Text");
    CHECK(gitea.contents(release()) == files);

    for (const std::string day : {"1", "2", "3"})
        upload({{"n" + day, day}}, with({"--tag", "nightly", "--keep", "2", "--publish"}));
    CHECK(gitea.contents(gitea.call("GET", "/repos/tester/saxpy/releases/tags/nightly")) ==
          Variables{{"n2", "2"}, {"n3", "3"}});

    ReleaseBench bench;
    bench.begin("1.0");
    write_file(bench.dir / "docs/index.html", "<p>");
    write_file(bench.out / manifest_name, to_json_text(bench.manifest));
    const auto check_with = [&](const std::string& token) {
        const ScopedVariable variable{"GITEA_TOKEN", token};
        check_credentials({.releases = {{.server = gitea.url, .repository = "tester/saxpy", .tag = "v9"}}});
    };
    const auto pages_with = [&](const std::string& token) {
        bench.spec.branches = {
            {.repository = replace_all(gitea.url, "//", "//tester:" + token + "@") + "/tester/saxpy.git",
             .name = "pages",
             .from = "docs",
             .recipe_folder = bench.dir.path()}};
        check_credentials(bench.spec);
    };
    const std::string reader = gitea.new_token("read:repository");
    CHECK_THAT(error_of([&] { check_with(reader); }), Contains("write:repository"));
    CHECK_THAT(error_of([&] { pages_with(reader); }), Contains("cannot push") && !Contains(reader));
    check_with(gitea.token);
    pages_with(gitea.token);
    CHECK(bench.changes() == "index.html");
    CHECK(files_in(bench.prepare({.git = bench.spec.branches[0].repository, .ref = "pages"}).path) == "index.html");
    CHECK(bench.run("grep -rl " + gitea.token + " . || true").empty());
}

}  // namespace slipway::test
