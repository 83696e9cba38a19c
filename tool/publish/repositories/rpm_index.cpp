// An rpm-md repository:
//   *.rpm
//   repodata/SHA256-primary.xml.gz, SHA256-filelists.xml.gz   named by content, so that older ones stay valid
//   repodata/repomd.xml, repomd.xml.asc                       names the current two
// createrepo_c would need every earlier rpm on disk; merging the XML needs only the index.
#include <ctime>

#include "package/archive/archive_reader.hpp"
#include "package/compress/deflate.hpp"
#include "publish/repositories/repositories.hpp"
#include "publish/repositories/rpm_metadata.hpp"
#include "support/web/markup.hpp"

namespace slipway {
namespace {

constexpr std::string_view xml_declaration = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

class RpmIndex {
public:
    RpmIndex(StoreUpdate& store, const RepositoryFolder& folder)
        : store_{store}, folder_{folder}, before_{store.read(folder.key("repodata/repomd.xml"))} {
        if (!before_) return;
        Variables lists;
        for (const std::string& element : stored_elements("filelists"))
            lists[first_between(element, "pkgid=\"", "\"")] = element;
        for (const std::string& element : stored_elements("primary")) {
            packages_[first_between(element, "<location href=\"", "\"")] = {
                element, lists[first_between(element, "pkgid=\"YES\">", "<")]};
        }
    }

    [[nodiscard]] Strings files() const { return keys_of(packages_); }

    // Returns repomd.xml, having written what it names.
    std::string add_packages(std::time_t now) {
        for (const LocalFile& rpm : folder_.packages) packages_[rpm.name] = rpm_metadata_of(rpm);
        std::string primary;
        std::string filelists;
        for (const auto& [name, package] : packages_) {
            primary += package.primary;
            filelists += package.filelists;
        }
        std::string entries =
            write_list("primary", "metadata", R"(common" xmlns:rpm="http://linux.duke.edu/metadata/rpm)", primary, now);
        entries += write_list("filelists", "filelists", "filelists", filelists, now);
        if (before_ && all_between(*before_, "href=\"", "\"") == all_between(entries, "href=\"", "\"")) return *before_;
        return fmt::format(
            "{}<repomd xmlns=\"http://linux.duke.edu/metadata/repo\">\n<revision>{}</revision>\n{}</repomd>\n",
            xml_declaration, now, entries);
    }

private:
    [[nodiscard]] Strings stored_elements(const std::string& type) const {
        const std::string entry =
            first_between(before_.value_or(""), fmt::format("<data type=\"{}\">", type), "</data>");
        const std::string location = first_between(entry, "<location href=\"", "\"");
        const auto packed = location.empty() ? std::nullopt : store_.read(folder_.key(location));
        if (!packed) {
            throw Error{fmt::format("the {} list of the rpm repository {} is missing", type, folder_.name),
                        "restore it, or rebuild the folder's repodata with createrepo_c"};
        }
        const TempDir work;
        write_file(work / "list", *packed);
        ArchiveReader reader{work / "list", ArchiveReader::stream};
        std::string xml;
        read_rest([&](char* into, std::size_t size) { return reader.read(into, size); },
                  [&](std::string_view bytes) { xml += bytes; });
        Strings elements = all_between(xml, "<package ", "</package>");
        for (std::string& element : elements) element = fmt::format("<package {}</package>\n", element);
        return elements;
    }

    // Returns its entry for repomd.xml.
    std::string write_list(std::string_view type, std::string_view root, std::string_view space,
                           const std::string& elements, std::time_t now) {
        const std::string xml =
            fmt::format("{0}<{1} xmlns=\"http://linux.duke.edu/metadata/{2}\" packages=\"{3}\">\n{4}</{1}>\n",
                        xml_declaration, root, space, packages_.size(), elements);
        const std::string packed = gzip_of(xml, 9);
        const std::string location = fmt::format("repodata/{}-{}.xml.gz", sha256_of(packed), type);
        store_.set(folder_.key(location), packed);
        return fmt::format(R"(<data type="{}">
<checksum type="sha256">{}</checksum>
<open-checksum type="sha256">{}</open-checksum>
<location href="{}"/>
<timestamp>{}</timestamp>
<size>{}</size>
<open-size>{}</open-size>
</data>
)",
                           type, sha256_of(packed), sha256_of(xml), location, now, packed.size(), xml.size());
    }

    StoreUpdate& store_;
    const RepositoryFolder& folder_;
    std::optional<std::string> before_;
    // By file name.
    std::map<std::string, RpmMetadata> packages_;
};

}  // namespace

Strings listed_for_rpm(StoreUpdate& store, const std::string& folder) { return RpmIndex{store, {folder}}.files(); }

void update_rpm_index(StoreUpdate& store, const RepositoryFolder& folder, const std::optional<SigningKey>& key) {
    const std::time_t now = std::time(nullptr);
    const std::string repomd = RpmIndex{store, folder}.add_packages(now);
    const std::string name = folder.key("repodata/repomd.xml");
    if (key) {
        std::string signature = store.read(name + ".asc").value_or("");
        if (!is_signed_by(*key, repomd, signature)) signature = openpgp_sign(*key, repomd, SignatureForm::armored, now);
        // zypper looks for the key here.
        store.set(name + ".key", public_key_of(*key));
        store.set(name + ".asc", signature);
    }
    store.set(name, repomd);
}

}  // namespace slipway
