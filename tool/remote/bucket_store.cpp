#include <fcntl.h>
#include <unistd.h>

#include "remote/object_store.hpp"
#include "remote/tokens.hpp"
#include "support/hashing/hash.hpp"
#include "support/web/markup.hpp"
#include "support/web/url.hpp"

// The S3 API, which Google Cloud Storage speaks too. libcurl signs the requests; older versions sign the URL as it
// is, so keys are encoded and queries sorted here.
namespace slipway {
namespace {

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

enum class BucketUse : std::uint8_t { publishing, reading, cache };

class BucketStore : public ObjectStore {
public:
    BucketStore(const StoreTarget& target, Notify notify, BucketUse use)
        : location_{without_final_slashes(target.location)}, notify_{std::move(notify)}, use_{use} {
        const bool google = location_.starts_with("gs://");
        read_credentials(google);
        signing_.region = target.region.empty() ? first_variable({"AWS_REGION", "AWS_DEFAULT_REGION"}) : target.region;
        if (google && target.region.empty()) signing_.region = "auto";
        if (signing_.region.empty()) signing_.region = "us-east-1";

        const Strings parts = words(location_.substr(location_.find("//")), "/");
        for (std::size_t i = 1; i < parts.size(); ++i) prefix_ += parts[i] + "/";
        std::string endpoint =
            target.endpoint.empty() ? first_variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}) : target.endpoint;
        if (endpoint.empty()) {
            endpoint =
                google ? "https://storage.googleapis.com" : fmt::format("https://s3.{}.amazonaws.com", signing_.region);
        }
        bucket_url_ = fmt::format("{}/{}", without_final_slashes(endpoint), url_encode(parts.at(0)));
    }

    [[nodiscard]] std::string url(const std::string& key) const override {
        return fmt::format("{}/{}", bucket_url_, url_encode(prefix_ + key, "/"));
    }

    // An upload that is begun and abandoned needs the permission to write, and leaves nothing.
    void require_write_access() override {
        const std::string key = "slipway-access-check";
        abandon(key, begin_upload(key, {}));
    }

    std::optional<std::string> read(const std::string& key) override {
        const HttpResponse response = call("read", key, {.url = url(key)}, true);
        return response.ok() ? std::optional{response.body} : std::nullopt;
    }

    bool holds(const std::string& key) override {
        return call("read", key, {.method = "HEAD", .url = url(key)}, true).ok();
    }

    std::optional<std::string> download(const std::string& key, const fs::path& file) override {
        std::optional<std::string> digest;
        retrying([&] {
            PendingFile copy{file};
            Hash hash;
            const auto receive = [&](std::string_view bytes) {
                copy.write(bytes);
                hash.update(bytes);
            };
            const HttpResponse response = send({.url = url(key), .receive = receive});
            if (is_absent(response)) return;
            require_ok("read", key, response);
            copy.commit();
            digest = hash.hex();
        });
        return digest;
    }

    std::optional<std::string> sha256(const std::string& key) override {
        const HttpResponse head = call("read", key, {.method = "HEAD", .url = url(key)}, true);
        if (!head.ok()) return std::nullopt;
        if (std::string stored = head.header("x-amz-meta-sha256"); !stored.empty()) return stored;
        // Another tool put it there.
        std::string digest;
        retrying([&] {
            Hash hash;
            require_ok("read", key,
                       send({.url = url(key), .receive = [&](std::string_view bytes) { hash.update(bytes); }}));
            digest = hash.hex();
        });
        return digest;
    }

    void put(const std::string& key, const StoredContent& content,
             const std::function<void(std::uint64_t)>& on_sent) override {
        Variables headers{{"Content-Type", content_type_of(key)}, {"x-amz-meta-sha256", content.sha256}};
        if (content.changes) headers["Cache-Control"] = "no-cache";
        if (content.size > smallest_part) {
            put_in_parts(key, content, headers, on_sent);
            return;
        }
        // The server checks the body against this.
        headers["x-amz-content-sha256"] = content.sha256;
        call("upload", key,
             {.method = "PUT",
              .url = url(key),
              .headers = headers,
              .upload = FileSlice{content.path, 0, content.size},
              .on_sent = on_sent});
    }

    [[nodiscard]] HttpRequest signed_request(HttpRequest request) const {
        if (!has_credentials()) return request;
        request.aws = signing_;
        request.headers.emplace("x-amz-content-sha256", sha256_of(request.body));
        if (!session_token_.empty()) request.headers["x-amz-security-token"] = session_token_;
        return request;
    }

private:
    [[nodiscard]] bool has_credentials() const { return !signing_.key_id.empty() && !signing_.secret.empty(); }

    void read_credentials(bool google) {
        std::string family = google && !first_variable({"GS_ACCESS_KEY_ID"}).empty() ? "GS" : "AWS";
        const bool has_own_key = use_ == BucketUse::cache && !first_variable({"SLIPWAY_CACHE_ACCESS_KEY_ID"}).empty();
        if (has_own_key) family = "SLIPWAY_CACHE";
        signing_.key_id = first_variable({family + "_ACCESS_KEY_ID"});
        signing_.secret = first_variable({family + "_SECRET_ACCESS_KEY"});
        if (!google && !has_own_key) session_token_ = first_variable({"AWS_SESSION_TOKEN"});
        if (has_credentials() || use_ != BucketUse::publishing) return;
        throw Error{"there are no credentials for " + location_,
                    google ? "set GS_ACCESS_KEY_ID and GS_SECRET_ACCESS_KEY to an HMAC key"
                           : "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"};
    }

    void retrying(const std::function<void()>& work) const {
        if (use_ != BucketUse::cache) {
            with_retries(notify_, work);
            return;
        }
        try {
            work();
        } catch (const TransientError&) {
            work();
        }
    }

    [[nodiscard]] bool is_absent(const HttpResponse& response) const {
        return response.status == 404 && (use_ != BucketUse::cache || !contains(response.body, "<Code>NoSuchBucket<"));
    }

    [[nodiscard]] HttpResponse send(HttpRequest request) const {
        // Completing an upload in parts can keep any server silent for a while.
        if (use_ == BucketUse::cache && request.method != "POST") {
            request.patience = std::max(Seconds{1}, std::chrono::duration_cast<Seconds>(pause_length(10)));
            request.least_speed = 50'000;
        }
        HttpResponse response = http_send(signed_request(request));
        // Completing an upload can fail after the status line has gone out.
        if (request.method == "POST" && response.ok() && contains(response.body, "<Error>")) response.status = 500;
        if (contains(response.body, "<Code>RequestTimeout<")) response.status = 408;
        return response;
    }

    void require_ok(const std::string& verb, const std::string& key, const HttpResponse& response) const {
        if (response.ok()) return;
        std::string hint = "check the bucket's name, region and endpoint";
        if (response.status == 403)
            hint = "check the access key, and that it may list the bucket and read and write its objects";
        if (const std::string region = response.header("x-amz-bucket-region");
            !region.empty() && region != signing_.region) {
            hint = fmt::format("the bucket is in {0}; set `region: {0}`", printable(region));
        }
        // Only the code: the rest of an error can quote the request, with its session token.
        throw_http_error(fmt::format("{} {}/{}", verb, location_, key), response,
                         first_between(response.body, "<Code>", "</Code>"), hint);
    }

    HttpResponse call(const std::string& verb, const std::string& key, const HttpRequest& request,
                      bool may_be_absent = false) {
        HttpResponse response;
        retrying([&] {
            response = send(request);
            if (!may_be_absent || !is_absent(response)) require_ok(verb, key, response);
        });
        return response;
    }

    std::string begin_upload(const std::string& key, const Variables& headers) {
        const HttpResponse response =
            call("upload", key, {.method = "POST", .url = url(key) + "?uploads=", .headers = headers});
        return first_between(response.body, "<UploadId>", "</UploadId>");
    }

    void abandon(const std::string& key, const std::string& id) const {
        std::ignore = send({.method = "DELETE",
                            .url = url(key) + "?uploadId=" + url_encode(id),
                            .timeout = Seconds{20},
                            .cancellable = false});
    }

    // The parts of an upload that was killed are invisible, but are stored and billed until it is abandoned.
    void abandon_leftovers(const std::string& key) const {
        const HttpResponse listing =
            send({.url = fmt::format("{}?prefix={}&uploads=", bucket_url_, url_encode(prefix_ + key))});
        for (const std::string& upload : all_between(listing.body, "<Upload>", "</Upload>")) {
            if (first_between(upload, "<Key>", "</Key>") == markup_escaped(prefix_ + key)) {
                abandon(key, first_between(upload, "<UploadId>", "</UploadId>"));
            }
        }
    }

    // Returns the list of parts that completes the upload.
    std::string send_parts(const std::string& key, const std::string& id, const StoredContent& content,
                           const std::function<void(std::uint64_t)>& on_sent) {
        const std::uint64_t part_size = std::max(smallest_part, content.size / most_parts + 1);
        Hash whole;
        std::string parts;
        for (std::uint64_t offset = 0, number = 1; offset < content.size; offset += part_size, ++number) {
            const FileSlice slice{content.path, offset, std::min(part_size, content.size - offset)};
            const auto progress = [&](std::uint64_t sent) {
                if (on_sent) on_sent(offset + sent);
            };
            const HttpResponse response =
                call("upload", key,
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

    void put_in_parts(const std::string& key, const StoredContent& content, const Variables& headers,
                      const std::function<void(std::uint64_t)>& on_sent) {
        const std::string id = begin_upload(key, headers);
        try {
            const HttpResponse response = call("upload", key,
                                               {.method = "POST",
                                                .url = url(key) + "?uploadId=" + url_encode(id),
                                                .headers = {{"Content-Type", "application/xml"}},
                                                .body = send_parts(key, id, content, on_sent)},
                                               true);
            // After a lost reply, the repeated request finds its upload already gone.
            if (!response.ok() && sha256(key) != content.sha256) require_ok("upload", key, response);
        } catch (...) {
            abandon(key, id);
            throw;
        }
        abandon_leftovers(key);
    }

    std::string location_;
    Notify notify_;
    BucketUse use_;
    AwsSigning signing_;
    std::string session_token_;
    std::string bucket_url_;
    std::string prefix_;
};

}  // namespace

HttpRequest bucket_request(const std::string& location) {
    const std::size_t slash = location.rfind('/');
    const BucketStore store{{location.substr(0, slash)}, {}, BucketUse::reading};
    return store.signed_request({.url = store.url(location.substr(slash + 1))});
}

std::unique_ptr<ObjectStore> open_bucket_store(const StoreTarget& target, Notify notify) {
    return std::make_unique<BucketStore>(target, std::move(notify), BucketUse::publishing);
}

std::unique_ptr<ObjectStore> open_cache_bucket(const StoreTarget& target) {
    return std::make_unique<BucketStore>(target, Notify{}, BucketUse::cache);
}

}  // namespace slipway
