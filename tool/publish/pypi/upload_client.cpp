#include "publish/pypi/upload_client.hpp"

#include "remote/tokens.hpp"
#include "support/secrets.hpp"

namespace slipway {
namespace {

// A client's own variables could name another server than the one that was checked, or hide a conflict.
Command client_command(Strings argv, const Variables& more = {}) {
    Variables env = environment_variables();
    std::erase_if(env, [](const auto& variable) {
        const std::string& name = variable.first;
        return is_token_variable(name) || name.starts_with("UV_PUBLISH_") ||
               (name.starts_with("TWINE_") && !name.ends_with("_CERT"));
    });
    for (const auto& [name, value] : more) env[name] = value;
    // twine would break its lines at 80 columns.
    env["COLUMNS"] = "1000";
    env["NO_COLOR"] = "1";
    return {.argv = std::move(argv), .env = env, .inherit_env = false, .timeout = std::chrono::hours{6}};
}

std::string last_words(const ProcessResult& result) {
    constexpr std::size_t most_lines = 8;
    Strings lines;
    for (const std::string& line : words(result.out + result.err, "\r\n")) {
        if (!trim(line).empty() && !contains(line, "PASSED")) lines.push_back(trim(line));
    }
    if (lines.size() > most_lines) lines.erase(lines.begin(), lines.end() - most_lines);
    return printable(masked(join(lines, "\n  ")));
}

// The Python that runs that script. With a long path, pip writes it into a second line for the shell.
Strings interpreter_of(const fs::path& script) {
    const Strings lines = split(read_file(script) + "\n", '\n');
    if (!lines[1].starts_with("'''exec' ")) return words(lines[0].substr(std::min<std::size_t>(2, lines[0].size())));
    return {words(lines[1].substr(9, lines[1].find(" \"$0\"") - 9), "'\"").at(0)};
}

}  // namespace

UploadClient::UploadClient()
    : twine_{find_program("twine")},
      uv_{find_program("uv")},
      user_{first_variable({"SLIPWAY_PYPI_USER", "TWINE_USERNAME", "UV_PUBLISH_USERNAME"})},
      password_{first_variable({"SLIPWAY_PYPI_TOKEN", "TWINE_PASSWORD", "UV_PUBLISH_TOKEN", "UV_PUBLISH_PASSWORD"})} {
    if (!twine_ && !uv_)
        throw Error{"'publish.pypi' needs twine or uv, and neither is on PATH", "run `pipx install twine`"};
    if (user_.empty()) user_ = "__token__";
    add_secret(password_);
}

void UploadClient::require_credentials() const {
    if (!password_.empty() || !environment_variable("ACTIONS_ID_TOKEN_REQUEST_URL").empty()) return;
    throw Error{"there are no credentials for 'publish.pypi'",
                "set SLIPWAY_PYPI_TOKEN; or for trusted publishing, give the job 'id-token: write', as `slipway ci "
                "github` does"};
}

std::string UploadClient::default_url() const {
    // The credentials beside it would be for that server, and the files may be private.
    for (const char* name : {"TWINE_REPOSITORY_URL", "TWINE_REPOSITORY", "UV_PUBLISH_URL", "UV_PUBLISH_INDEX"}) {
        const std::string value = environment_variable(name);
        if (!value.empty() && value != "pypi")
            throw Error{fmt::format("{} names an index, and 'publish.pypi' has no 'url', which means PyPI", name),
                        "write the index's address as 'url', or unset the variable"};
    }
    Strings argv = twine_ ? interpreter_of(*twine_) : Strings{uv_.value(), "help", "--no-pager", "publish"};
    if (twine_) append(argv, {"-c", "import twine.utils; print(twine.utils.DEFAULT_REPOSITORY)"});
    const ProcessResult said =
        argv.size() > 2 && fs::exists(argv.front()) ? run_process(client_command(argv)) : ProcessResult{};
    for (const std::string& word : words(said.out, " \n<>()`")) {
        if (word.starts_with("http") && word.ends_with("/legacy/")) return word;
    }
    throw Error{fmt::format("{} does not say where it uploads by default", twine_ ? "twine" : "uv"),
                "give the upload address as 'publish.pypi.url'"};
}

std::string UploadClient::check(const std::vector<fs::path>& files) const {
    Strings argv = twine_ ? Strings{*twine_} : Strings{uv_.value(), "tool", "run", "--quiet", "twine"};
    append(argv, {"--no-color", "check", "--"});
    argv.insert(argv.end(), files.begin(), files.end());
    const ProcessResult result = run_process(client_command(argv));
    return result.ok() ? "" : fmt::format("`twine check` fails ({}):\n  {}", result.status(), last_words(result));
}

// One file, and by its path alone, so that neither client sends what lies beside it.
void UploadClient::upload(const std::string& url, const fs::path& file) const {
    const TempDir folder;
    fs::create_symlink(fs::absolute(file), folder / file.filename());
    Command command;
    // twine knows trusted publishing only since 6.1, and only for PyPI's own addresses.
    if (twine_ && (!password_.empty() || !uv_)) {
        command = client_command(
            {*twine_, "--no-color", "upload", "--non-interactive", "--disable-progress-bar", "--verbose",
             "--repository-url", url, "--", file.filename()},
            password_.empty() ? Variables{} : Variables{{"TWINE_USERNAME", user_}, {"TWINE_PASSWORD", password_}});
    } else {
        command = client_command(
            {uv_.value(), "publish", "--no-config", "--no-progress", "--publish-url", url, "--trusted-publishing",
             password_.empty() ? "always" : "never", "--", file.filename()},
            password_.empty() ? Variables{}
                              : Variables{{"UV_PUBLISH_USERNAME", user_}, {"UV_PUBLISH_PASSWORD", password_}});
    }
    command.folder = folder.path();
    const ProcessResult result = run_process(command);
    if (result.ok()) return;
    throw Error{fmt::format("cannot upload {} to {}:\n  {}", file.filename().string(), url, last_words(result)),
                "fix what the server says, and run the same command again; it uploads only what is missing"};
}

}  // namespace slipway
