#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <pugixml.hpp>

#include "remote/bucket_client.hpp"
#include "remote/downloaded_file.hpp"
#include "remote/object_store.hpp"
#include "support/hashing/hash.hpp"
#include "support/web/markup.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

using OnSent = std::function<void(std::uint64_t)>;

constexpr std::uint64_t smallest_part = std::uint64_t{64} << 20U;
constexpr std::uint64_t most_parts = 10'000;

std::string content_type_of(const std::string& key) {
    if (key.ends_with(".html") || key.ends_with('/')) return "text/html";
    return key.ends_with(".xml") ? "application/xml" : "application/octet-stream";
}

// Also adds the bytes to `whole`.
std::string sha256_of_slice(const FileSlice& slice, Hash& whole) {
    const Descriptor file = open_file(slice.path, O_RDONLY);
    std::vector<char> block(std::size_t{256} << 10U);
    Hash hash;
    for (std::uint64_t done = 0; done < slice.size;) {
        const ssize_t size = ::pread(file.get(), block.data(), std::min<std::uint64_t>(block.size(), slice.size - done),
                                     static_cast<off_t>(slice.offset + done));
        if (size < 0) throw_errno("read " + slice.path.string());
        if (size == 0) break;
        for (Hash* each : {&hash, &whole}) each->update({block.data(), static_cast<std::size_t>(size)});
        done += size;
    }
    return hash.hex();
}

// Amazon answers 409 while a rival's write is under way, and 404 if the object to replace was deleted.
bool is_failed_condition(const HttpResponse& response) {
    return response.status == 412 || response.status == 409 || contains(response.body, "<Code>NoSuchKey<");
}

bool lacks_conditions(const HttpResponse& response) {
    return response.status == 501 || contains(response.body, "<Code>NotImplemented<");
}

class BucketStore : public ObjectStore {
public:
    BucketStore(const StoreTarget& target, const Notify& notify, BucketUse use)
        : client_{target, notify, use}, notify_{notify}, use_{use} {}

    [[nodiscard]] std::string url(const std::string& key) const override { return client_.url(key); }

    // An upload that is begun and abandoned needs the permission to write, and leaves nothing.
    void require_write_access() override {
        const std::string key = "slipway-access-check";
        abandon(key, begin_upload(key, {}));
    }

    std::optional<std::string> read(const std::string& key) override {
        HttpResponse response = look("GET", key);
        return response.ok() ? std::optional{std::move(response.body)} : std::nullopt;
    }

    bool holds(const std::string& key) override { return look("HEAD", key).ok(); }

    std::optional<std::string> download(const std::string& key, const fs::path& file) override {
        std::optional<std::string> digest;
        client_.retrying([&] {
            DownloadedFile copy{file};
            const HttpResponse response = client_.send({.url = url(key), .receive = copy.receiver()});
            if (client_.is_absent(response)) return;
            client_.require_ok("read", key, response);
            copy.commit();
            digest = copy.sha256();
        });
        return digest;
    }

    std::optional<StoredState> state(const std::string& key) override {
        const HttpResponse head = look("HEAD", key);
        if (!head.ok()) return std::nullopt;
        StoredState state{head.header("x-amz-meta-sha256"), head.header(is_google_ ? "x-goog-generation" : "etag")};
        if (state.sha256.empty()) state.sha256 = head.header("x-goog-meta-sha256");
        if (!state.sha256.empty()) return state;
        // Another tool put it there.
        client_.retrying([&] {
            Hash hash;
            const auto receive = [&](std::string_view bytes) { hash.update(bytes); };
            client_.require_ok("read", key, client_.send({.url = url(key), .receive = receive}));
            state.sha256 = hash.hex();
        });
        return state;
    }

    Strings list(const std::string& folder) override {
        const std::string start = client_.prefix() + folder + "/";
        const std::string query = "delimiter=%2F&list-type=2&prefix=" + url_encode(start);
        Strings names;
        for (std::string next = "?"; !next.empty();) {
            const HttpResponse page = client_.call("list", folder, {.url = client_.bucket_url() + next.append(query)});
            pugi::xml_document xml;
            if (!xml.load_string(page.body.c_str()))
                throw Error{"the list of " + client_.place(folder) + " is not XML", "check the endpoint"};
            for (const pugi::xml_node item : xml.document_element().children()) {
                const std::string key = std::string{item.child_value("Key")} + item.child_value("Prefix");
                if (key.size() > start.size()) names.push_back(key.substr(start.size()));
            }
            const std::string token = xml.document_element().child_value("NextContinuationToken");
            next = token.empty() ? "" : fmt::format("?continuation-token={}&", url_encode(token));
        }
        std::ranges::sort(names);
        return names;
    }

    void remove(const std::string& key) override { look("DELETE", key); }

    void put(const std::string& key, const StoredContent& content, const OnSent& on_sent) override {
        Variables headers{{"Content-Type", content_type_of(key)}, {"x-amz-meta-sha256", content.sha256}};
        if (content.changes) headers["Cache-Control"] = "no-cache";
        const bool was_taken = content.size > smallest_part ? put_in_parts(key, content, headers, on_sent)
                                                            : put_whole(key, content, headers, on_sent);
        if (was_taken && use_ != BucketUse::publishing) return;
        // A refusal may be the answer to our own repeated request, and a success may be a proxy's.
        const StoredState stored = state(key).value_or(StoredState{});
        if (stored.sha256 == content.sha256) return;
        if (was_taken && stored.version == content.replaces.value_or("")) {
            throw Error{client_.place(key) + " was not stored, though the server said so",
                        "check the endpoint, and whether a proxy is in the way"};
        }
        throw StoreChanged{"someone else has just written " + client_.place(key)};
    }

private:
    // A request for an object that need not be there.
    HttpResponse look(const std::string& method, const std::string& key) {
        HttpResponse response =
            client_.call(method == "DELETE" ? "delete" : "read", key, {.method = method, .url = url(key)},
                         std::bind_front(&BucketClient::is_absent, &client_));
        if (!response.header("x-guploader-uploadid").empty()) is_google_ = true;
        return response;
    }

    // Sends the request that makes the object appear. False if the server refused it for the state of the key.
    bool commit(const std::string& key, const StoredContent& content, const HttpRequest& request) {
        const auto is_refusal = [](const HttpResponse& response) {
            // After a lost reply, a repeated request finds its upload in parts already gone.
            return is_failed_condition(response) || contains(response.body, "<Code>NoSuchUpload<");
        };
        // Google has no conditions for an upload in parts.
        if (!content.replaces || !has_conditions_ || (is_google_ && request.method == "POST"))
            return client_.call("upload", key, request, is_refusal).ok();
        HttpRequest conditional = request;
        const std::string& version = *content.replaces;
        if (is_google_) {
            conditional.headers[google_condition] = version.empty() ? "0" : version;
        } else {
            conditional.headers[version.empty() ? "If-None-Match" : "If-Match"] = version.empty() ? "*" : version;
        }
        const HttpResponse response = client_.call("upload", key, conditional, [&](const HttpResponse& reply) {
            return is_refusal(reply) || lacks_conditions(reply);
        });
        if (!lacks_conditions(response)) return response.ok();
        if (has_conditions_.exchange(false) && notify_)
            notify_("warning: " + client_.place("") +
                    " has no conditional writes; let one job at a time publish there");
        return client_.call("upload", key, request, is_refusal).ok();
    }

    bool put_whole(const std::string& key, const StoredContent& content, Variables headers, const OnSent& on_sent) {
        // The server checks the body against this.
        headers["x-amz-content-sha256"] = content.sha256;
        return commit(key, content,
                      {.method = "PUT",
                       .url = url(key),
                       .headers = std::move(headers),
                       .upload = FileSlice{content.path, 0, content.size},
                       .on_sent = on_sent});
    }

    std::string begin_upload(const std::string& key, const Variables& headers) {
        const HttpResponse response =
            client_.call("upload", key, {.method = "POST", .url = url(key) + "?uploads=", .headers = headers});
        return first_between(response.body, "<UploadId>", "</UploadId>");
    }

    void abandon(const std::string& key, const std::string& id) const {
        std::ignore = client_.send({.method = "DELETE",
                                    .url = url(key) + "?uploadId=" + url_encode(id),
                                    .timeout = Seconds{20},
                                    .cancellable = false});
    }

    // The parts of an upload that was killed are invisible, but are stored and billed until it is abandoned.
    void abandon_leftovers(const std::string& key) const {
        const HttpResponse listing = client_.send(
            {.url = fmt::format("{}?prefix={}&uploads=", client_.bucket_url(), url_encode(client_.prefix() + key))});
        for (const std::string& upload : all_between(listing.body, "<Upload>", "</Upload>")) {
            if (first_between(upload, "<Key>", "</Key>") == markup_escaped(client_.prefix() + key)) {
                abandon(key, first_between(upload, "<UploadId>", "</UploadId>"));
            }
        }
    }

    // Returns the list of parts that completes the upload.
    std::string send_parts(const std::string& key, const std::string& id, const StoredContent& content,
                           const OnSent& on_sent) {
        const std::uint64_t part_size = std::max(smallest_part, content.size / most_parts + 1);
        Hash whole;
        std::string parts;
        for (std::uint64_t offset = 0, number = 1; offset < content.size; offset += part_size, ++number) {
            const FileSlice slice{content.path, offset, std::min(part_size, content.size - offset)};
            const auto progress = [&](std::uint64_t sent) {
                if (on_sent) on_sent(offset + sent);
            };
            const HttpResponse response =
                client_.call("upload", key,
                             {.method = "PUT",
                              .url = fmt::format("{}?partNumber={}&uploadId={}", url(key), number, url_encode(id)),
                              .headers = {{"x-amz-content-sha256", sha256_of_slice(slice, whole)}},
                              .upload = slice,
                              .on_sent = progress});
            parts += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", number,
                                 markup_escaped(response.header("etag")));
        }
        if (whole.hex() != content.sha256) {
            throw Error{fmt::format("{} changed during its upload", content.path.string()),
                        "run the same command again"};
        }
        return fmt::format("<CompleteMultipartUpload>{}</CompleteMultipartUpload>", parts);
    }

    bool put_in_parts(const std::string& key, const StoredContent& content, const Variables& headers,
                      const OnSent& on_sent) {
        const std::string id = begin_upload(key, headers);
        try {
            if (commit(key, content,
                       {.method = "POST",
                        .url = url(key) + "?uploadId=" + url_encode(id),
                        .headers = {{"Content-Type", "application/xml"}},
                        .body = send_parts(key, id, content, on_sent)})) {
                abandon_leftovers(key);
                return true;
            }
        } catch (...) {
            abandon(key, id);
            throw;
        }
        abandon(key, id);
        return false;
    }

    BucketClient client_;
    Notify notify_;
    BucketUse use_;
    // Both are learnt from replies.
    std::atomic<bool> is_google_ = false;
    std::atomic<bool> has_conditions_ = true;
};

}  // namespace

HttpRequest bucket_request(const std::string& location) {
    const std::size_t slash = location.rfind('/');
    const BucketClient client{{location.substr(0, slash)}, {}, BucketUse::reading};
    return client.signed_request({.url = client.url(location.substr(slash + 1))});
}

std::unique_ptr<ObjectStore> open_bucket_store(const StoreTarget& target, const Notify& notify) {
    return std::make_unique<BucketStore>(target, notify, BucketUse::publishing);
}

std::unique_ptr<ObjectStore> open_cache_bucket(const StoreTarget& target) {
    return std::make_unique<BucketStore>(target, Notify{}, BucketUse::cache);
}

}  // namespace slipway
