#include "publish/releases/asset_names.hpp"

#include "support/error.hpp"

namespace slipway {
namespace {

constexpr std::uint64_t largest_github_asset = (std::uint64_t{2} << 30U) - 1;

// Lines are "DIGEST  NAME" or "DIGEST *NAME".
std::string with_names_replaced(const std::string& checksums, const Variables& renamed) {
    Strings lines = split(checksums, '\n');
    for (std::string& line : lines) {
        const std::size_t space = line.find(' ');
        if (space == std::string::npos || space + 2 >= line.size()) continue;
        const std::size_t start = space + (line.compare(space + 2, 2, "./") == 0 ? 4 : 2);
        if (const auto found = renamed.find(line.substr(start)); found != renamed.end()) {
            line.replace(start, std::string::npos, found->second);
        }
    }
    return join(lines, "\n");
}

void rewrite_checksums(LocalFile& list, const Variables& renamed, const fs::path& scratch,
                       const PublishOptions& options) {
    const std::string before = read_file(list.path);
    const std::string after = with_names_replaced(before, renamed);
    if (after == before) return;
    if (fs::exists(list.path.string() + ".asc") || fs::exists(list.path.string() + ".sig")) {
        throw Error{fmt::format("{} is signed, but names a file that GitHub would rename", list.name),
                    fmt::format("rename {} to {}, then write and sign the list again", renamed.begin()->first,
                                renamed.begin()->second)};
    }
    list = index_file(scratch, list.name, after);
    options.progress(fmt::format("the uploaded copy of {} uses the new names", list.name));
}

}  // namespace

void check_github_limits(const std::vector<LocalFile>& files) {
    Strings problems;
    Strings hints;
    for (const LocalFile& file : files) {
        if (file.size == 0) {
            problems.push_back(file.name + " is empty");
            hints.emplace_back("GitHub takes no empty files; leave them out");
        } else if (file.size > largest_github_asset) {
            problems.push_back(fmt::format("{} has {} bytes, and must be under 2 GiB", file.name, file.size));
            hints.emplace_back("split it, compress it harder, or publish it to a bucket");
        }
    }
    if (files.size() > most_github_assets) {
        problems.push_back(fmt::format("there are {} files, and a release holds {}", files.size(), most_github_assets));
        hints.emplace_back("spread them over several releases, or publish to a bucket");
    }
    refuse_if_any("GitHub would refuse this release", problems, hints);
}

std::string github_asset_name(std::string_view name) {
    std::string dotted{name};
    std::ranges::replace_if(dotted, [](char c) { return !made_of({&c, 1}, "-_+@"); }, '.');
    const std::string stored = join(words(dotted, "."), ".");
    if (stored.empty()) return "default";
    return stored != name && (dotted.starts_with('.') || !contains(stored, ".")) ? "default." + stored : stored;
}

std::vector<LocalFile> with_github_names(std::vector<LocalFile> files, const fs::path& scratch,
                                         const PublishOptions& options) {
    Variables renamed;
    Variables taken;
    Strings clashes;
    for (LocalFile& file : files) {
        const std::string stored = github_asset_name(file.name);
        // GitHub ignores case when it looks for a clash.
        if (const auto [first, is_new] = taken.emplace(lower(stored), file.name); !is_new) {
            clashes.push_back(fmt::format("{} and {} would both be {}", first->second, file.name, stored));
        }
        if (stored != file.name) renamed[file.name] = stored;
        file.name = stored;
    }
    refuse_if_any("GitHub cannot tell some names apart", clashes, {"rename one file of each pair"});
    for (const auto& [from, to] : renamed) options.progress(fmt::format("{} is named {} on GitHub", from, to));
    for (LocalFile& file : files) {
        if (file.is_index && !renamed.empty()) rewrite_checksums(file, renamed, scratch, options);
    }
    return files;
}

}  // namespace slipway
