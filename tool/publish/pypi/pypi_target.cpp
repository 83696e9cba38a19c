#include "package/mail_headers.hpp"
#include "package/reader.hpp"
#include "package/wheel/sdist.hpp"
#include "publish/pypi/simple_index.hpp"
#include "publish/pypi/upload_client.hpp"
#include "publish/targets.hpp"
#include "support/secrets.hpp"

namespace slipway {
namespace {

std::string project_of_file(const LocalFile& file) { return file.name.substr(0, file.name.find('-')); }

class PypiUpload {
public:
    PypiUpload(const PypiTarget& target, const Notify& notify)
        : target_{target},
          url_{target.url.empty() ? client_.default_url() : target.url},
          index_{target.index_url, url_, client_.login(), notify} {}

    void check_access() const {
        client_.require_credentials();
        index_.require_answer();
    }

    Publication publish(const ReleaseFiles& outgoing, const PublishOptions& options) {
        std::vector<LocalFile> files = outgoing.files;
        std::erase_if(files, [&](const LocalFile& file) { return !target_.takes(file.name, file.format); });
        if (files.empty() && !target_.files.empty() && options.progress)
            options.progress(fmt::format("warning: no wheel or sdist matches the 'files' for {}", url_));
        // An sdist goes last, or pip would compile it while the wheels are on their way.
        std::ranges::stable_sort(files, {}, &LocalFile::format);
        Publication publication{.target = "pypi " + url_};
        std::vector<LocalFile> missing;
        for (const LocalFile& file : files) {
            const std::optional<SimpleIndex::File> there = find_same(file);
            publication.files.push_back(
                {file.name, there ? FileAction::unchanged : FileAction::uploaded, there ? there->url : ""});
            if (!there) missing.push_back(file);
        }
        object_to_content(missing);
        refuse_if_any("refusing to upload to " + url_, problems_, hints_);
        if (options.dry_run || missing.empty()) return publication;

        client_.require_credentials();
        for (const LocalFile& file : missing) {
            if (options.progress) options.progress("uploading " + file.name);
            client_.upload(url_, file.path);
        }
        confirm(files, publication, options);
        return publication;
    }

private:
    void object(const std::string& problem, const std::string& hint) {
        problems_.push_back(problem);
        hints_.push_back(hint);
    }

    std::optional<SimpleIndex::File> find_same(const LocalFile& file) {
        const std::string project = project_of_file(file);
        if (!pages_.contains(project)) pages_[project] = index_.files_of(project);
        const auto found = pages_.at(project).find(file.name);
        if (found == pages_.at(project).end()) return std::nullopt;
        if (index_.digest_of(found->second) != file.sha256)
            object(file.name + " is there with other bytes",
                   "an index never takes a name twice, so release a new version");
        return found->second;
    }

    void object_to_metadata(const LocalFile& file) {
        constexpr std::size_t longest_summary = 512;
        const MailHeaders metadata{file.format == Format::sdist ? read_sdist_metadata(file.path)
                                                                : read_wheel_info(file.path).value().metadata};
        for (const std::string& requirement : metadata.all("Requires-Dist")) {
            if (contains(requirement.substr(0, requirement.find(';')), "@"))
                object(fmt::format("{} requires an address: {}", file.name, masked(requirement)),
                       "require a name and versions");
        }
        for (const std::string& classifier : metadata.all("Classifier")) {
            if (classifier.starts_with("Private ::"))
                object(fmt::format("{} has the classifier '{}'", file.name, classifier),
                       "remove it, or set 'strict: false' for an index of your own");
        }
        if (const std::string summary = metadata.first("Summary");
            character_count(summary) > longest_summary || contains(summary, "\n"))
            object(file.name + " has a summary of several lines or over 512 characters",
                   "shorten the project's description");
    }

    void object_to_content(const std::vector<LocalFile>& files) {
        if (!target_.is_strict || files.empty()) return;
        std::vector<fs::path> paths;
        for (const LocalFile& file : files) {
            if (const auto objection = pypi_objection_to_name(file.name)) object(objection->first, objection->second);
            object_to_metadata(file);
            paths.push_back(file.path);
        }
        if (const std::string said = client_.check(paths); !said.empty())
            object(said, "correct the project's README or metadata");
    }

    // An index may list a file only minutes later, so its absence is no error.
    void confirm(const std::vector<LocalFile>& files, Publication& publication, const PublishOptions& options) {
        pages_.clear();
        Strings unlisted;
        for (std::size_t i = 0; i < files.size(); ++i) {
            const std::optional<SimpleIndex::File> there = find_same(files[i]);
            if (there) publication.files[i].url = there->url;
            if (!there) unlisted.push_back(files[i].name);
        }
        refuse_if_any("another upload to " + url_ + " came first", problems_, hints_);
        if (!unlisted.empty() && options.progress)
            options.progress(
                fmt::format("warning: the index does not list {} yet; if that lasts, set 'index-url' in 'publish.pypi'",
                            first_few(unlisted)));
    }

    const PypiTarget& target_;
    UploadClient client_;
    std::string url_;
    SimpleIndex index_;
    // By project.
    std::map<std::string, std::map<std::string, SimpleIndex::File>> pages_;
    Strings problems_;
    Strings hints_;
};

}  // namespace

void check_access(const PypiTarget& target) {
    PypiUpload{target, [](const std::string& /*line*/) {}}.check_access();
}

Publication publish_to(const PypiTarget& target, const ReleaseFiles& outgoing, const PublishOptions& options) {
    return PypiUpload{target, options.progress}.publish(outgoing, options);
}

}  // namespace slipway
