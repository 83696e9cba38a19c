#include "verify/install_test.hpp"

#include "support/error.hpp"

namespace slipway {
namespace {

constexpr Seconds built_in_timeout = std::chrono::minutes{60};

std::string explanation(const std::string& output) {
    static const Strings signs{
        "depends:", "conflicts:", "breaks:", "nothing provides", "trying to overwrite",    "conflicts with",
        "script",   "error:",     "e: ",     "has requirement",  "which is not installed", "problem"};
    const Strings lines = words(masked(output), "\r\n");
    Strings telling;
    for (const std::string& line : lines) {
        const std::string text = lower(trim(line));
        const auto shows = [&](const std::string& sign) {
            return sign == "e: " ? text.starts_with(sign) : contains(text, sign);
        };
        if (std::ranges::any_of(signs, shows) && text != "error:" && !text.starts_with("running scriptlet") &&
            !has(telling, trim(line))) {
            telling.push_back(trim(line));
        }
    }
    if (telling.empty() && !lines.empty()) telling.push_back(trim(lines.back()));
    telling.resize(std::min<std::size_t>(telling.size(), 3));
    return printable(join(telling, "; ").substr(0, 800));
}

}  // namespace

bool InstallTest::test(const std::string& name, const std::function<void()>& work) {
    site.log.line("== " + name);
    try {
        work();
        results.push_back({name, Verified::passed});
        return true;
    } catch (const Error& error) {
        results.push_back({name, Verified::failed,
                           replace_all(error.what(), site.folder.string() + "/", "") +
                               (error.hint().empty() ? "" : "; " + error.hint())});
        site.log.line(results.back().message);
        return false;
    }
}

void InstallTest::run(Script script) const {
    script.timeout = built_in_timeout;
    script.text = "exec 2>&1\n" + script.text;
    const ProcessResult result = site.container.run(script, nullptr);
    site.log.write(result.out + result.err);
    // rpm only warns when a script fails after the files are in place, or gone.
    if (result.ok() && !contains(result.out, ") scriptlet failed")) return;
    throw Error{explanation(result.out + result.err) + (result.ok() ? "" : fmt::format(" ({})", result.status()))};
}

std::string InstallTest::hand_over(const std::string& name, std::string_view bytes) const {
    // What is being tested can write here too.
    if (fs::is_symlink(site.folder / "lists")) fs::remove(site.folder / "lists");
    write_file(site.folder / "lists" / name, bytes);
    fs::permissions(site.folder / "lists", fs::perms::others_exec | fs::perms::group_exec, fs::perm_options::add);
    return shell_quote(site.container.inside(fs::path{"lists"} / name).string());
}

ArtifactUnderTest InstallTest::subject(const fs::path& relative) const {
    return {site.container.inside(relative), inspect_file(site.folder / relative)};
}

std::string first_few(const Strings& items) {
    constexpr std::ptrdiff_t shown = 5;
    if (std::ssize(items) <= shown) return printable(join(items, ", "));
    return fmt::format("{} and {} more", printable(join({items.begin(), items.begin() + shown}, ", ")),
                       std::ssize(items) - shown);
}

}  // namespace slipway
