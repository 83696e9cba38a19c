#pragma once

#include "model/specs/publish_spec.hpp"
#include "remote/retry.hpp"

namespace slipway {

// The header that Google has in place of If-Match.
inline constexpr const char* google_condition = "x-goog-if-generation-match";

enum class BucketUse : std::uint8_t { publishing, reading, cache };

// Sends signed requests to one place in a bucket, by the S3 API, which Google Cloud Storage speaks too. libcurl signs
// them; older versions sign the URL as it is, so callers encode keys and sort queries.
class BucketClient {
public:
    BucketClient(const StoreTarget& target, Notify notify, BucketUse use);

    // As in "s3://BUCKET/PREFIX/KEY", for messages.
    [[nodiscard]] std::string place(const std::string& key) const { return location_ + "/" + key; }
    [[nodiscard]] std::string url(const std::string& key) const;
    [[nodiscard]] const std::string& bucket_url() const { return bucket_url_; }
    // What comes before every key.
    [[nodiscard]] const std::string& prefix() const { return prefix_; }

    [[nodiscard]] HttpRequest signed_request(HttpRequest request) const;
    // One attempt.
    [[nodiscard]] HttpResponse send(const HttpRequest& request) const;
    void retrying(const std::function<void()>& work) const;
    // With retries. Throws unless the reply is a success, or one for which `is_expected` holds.
    HttpResponse call(const std::string& verb, const std::string& key, const HttpRequest& request,
                      const std::function<bool(const HttpResponse&)>& is_expected = {}) const;

    [[nodiscard]] bool is_absent(const HttpResponse& response) const;
    void require_ok(const std::string& verb, const std::string& key, const HttpResponse& response) const;

private:
    [[nodiscard]] bool has_credentials() const { return !signing_.key_id.empty() && !signing_.secret.empty(); }
    void read_credentials(bool google);

    std::string location_;
    Notify notify_;
    BucketUse use_;
    AwsSigning signing_;
    std::string session_token_;
    std::string bucket_url_;
    std::string prefix_;
};

}  // namespace slipway
