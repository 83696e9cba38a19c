// A flat apt repository, used as `deb URL FOLDER/`:
//   *.deb
//   Packages, Packages.gz   a paragraph for each deb
//   by-hash/SHA256/*        every version of those two, so that a reader with an older Release still finds its own
//   Release, InRelease      their digests; the second is the same text, signed
#include <fmt/chrono.h>

#include "package/compress/deflate.hpp"
#include "package/mail_headers.hpp"
#include "package/reader.hpp"
#include "publish/repositories/repositories.hpp"

namespace slipway {
namespace {

// By file name.
Variables apt_paragraphs(std::string_view index) {
    Variables paragraphs;
    while (!index.empty()) {
        const std::size_t end = std::min(index.find("\n\n"), index.size());
        const std::string paragraph = trim(index.substr(0, end));
        if (!paragraph.empty()) paragraphs[MailHeaders{paragraph}.first("Filename")] = paragraph;
        index.remove_prefix(std::min(end + 2, index.size()));
    }
    return paragraphs;
}

std::string apt_packages_text(const std::string& before, const RepositoryFolder& folder) {
    Variables paragraphs = apt_paragraphs(before);
    for (const LocalFile& deb : folder.packages) {
        naming_file(deb.path, [&] {
            paragraphs[folder.key(deb.name)] =
                fmt::format("{}\nFilename: {}\nSize: {}\nSHA256: {}", trim(read_deb_control(deb.path)),
                            folder.key(deb.name), deb.size, deb.sha256);
        });
    }
    std::string text;
    for (const auto& [file, paragraph] : paragraphs) text += paragraph + "\n\n";
    return text;
}

}  // namespace

Strings listed_for_apt(const StoreUpdate& store, const std::string& folder) {
    Strings files = keys_of(apt_paragraphs(store.read(folder + "/Packages").value_or("")));
    for (std::string& file : files) file = fs::path{file}.filename();
    return files;
}

void update_apt_index(StoreUpdate& store, const RepositoryFolder& folder, const std::optional<SigningKey>& key) {
    const std::string packages = apt_packages_text(store.read(folder.key("Packages")).value_or(""), folder);
    const Variables indexes{{"Packages", packages}, {"Packages.gz", gzip_of(packages, 9)}};
    std::string digests = fmt::format("Suite: {}/\nAcquire-By-Hash: yes\nSHA256:\n", folder.name);
    for (const auto& [name, text] : indexes) {
        store.set(folder.key("by-hash/SHA256/" + sha256_of(text)), text);
        store.set(folder.key(name), text);
        digests += fmt::format(" {} {} {}\n", sha256_of(text), text.size(), name);
    }

    // Dated by the clock and not by the source, because apt ignores a Release that is older than the one it has.
    const std::time_t now = std::time(nullptr);
    std::string release = store.read(folder.key("Release")).value_or("");
    if (!release.ends_with(digests))
        release = fmt::format("Date: {:%a, %d %b %Y %H:%M:%S} UTC\n{}", fmt::gmtime(now), digests);
    store.set(folder.key("Release"), release);
    if (!key) return;
    std::string message = store.read(folder.key("InRelease")).value_or("");
    if (clear_text_signed_by(*key, message) != release)
        message = openpgp_sign(*key, release, SignatureForm::clear_text, now);
    store.set(folder.key("InRelease"), message);
}

}  // namespace slipway
