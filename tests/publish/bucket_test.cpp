#include "harness/bucket_server.hpp"
#include "publish/release_bench.hpp"
#include "support/web/http.hpp"

namespace slipway::test {

TEST_CASE_METHOD(ReleaseBench, "a release and a pip index converge in a real S3 bucket", "[slow]") {
    const auto weed = conda_program("seaweedfs", "weed");
    if (!weed) return;
    const BucketServer bucket{*weed};
    const ScopedVariable endpoint{"AWS_ENDPOINT_URL_S3", bucket.url};
    const ScopedVariable id{"AWS_ACCESS_KEY_ID", "writer"};
    const ScopedVariable secret{"AWS_SECRET_ACCESS_KEY", "writer-secret"};
    const ScopedVariable patience{"SLIPWAY_RETRY_PAUSE_MS", "500"};
    spec.stores = {{"s3://releases/run 7/"}};
    check_credentials(spec);

    begin("1.0");
    run("echo small > a+1.tar; echo other > b.tar; seq 18000000 > large.tar");
    for (const char* name : {"a+1.tar", "b.tar", "large.tar"}) add(dir / name, Format::archive);
    // What another tool put there, and what a killed run left.
    REQUIRE(bucket.send("PUT", "/run%207/b.tar", "other\n").ok());
    REQUIRE(bucket.send("POST", "/run%207/large.tar?uploads=").ok());
    CHECK(changes() == "a+1.tar large.tar SHA256SUMS");
    CHECK(changes().empty());
    CHECK_THAT(bucket.send("HEAD", "/run%207/large.tar").header("etag"), Contains("-3"));
    CHECK_THAT(bucket.send("GET", "?uploads=").body, !Contains("<UploadId>"));
    const std::vector<Publication> published = release();
    for (const PublishedFile& file : published.at(0).files) run("curl -fsS -o " + file.name + " " + file.url);
    CHECK(run("sha256sum -c SHA256SUMS") == "a+1.tar: OK\nb.tar: OK\nlarge.tar: OK\n");
    REQUIRE(bucket.send("PUT", "/run%207/b.tar", "changed").ok());
    CHECK_THAT(release_refusal(), Contains("b.tar") && Contains("--replace"));

    spec.stores.clear();
    spec.repositories = {{Format::wheel, {"gs://releases/pip", bucket.url}}};
    for (const char* version : {"1.0", "1.1"}) {
        begin(version);
        pack(Format::wheel);
        release();
    }
    CHECK(changes().empty());
    CHECK_THAT(run("python3 -m pip --isolated --disable-pip-version-check index versions hello --no-index -f " +
                   bucket.url + "/releases/pip/cpu/hello/index.html"),
               Contains("versions: 1.1+") && Contains(", 1.0+"));

    const ScopedVariable reader{"GS_ACCESS_KEY_ID", "reader"};
    const ScopedVariable reader_secret{"GS_SECRET_ACCESS_KEY", "reader-secret"};
    CHECK_THAT(error_of([&] { check_credentials(spec); }), Contains("AccessDenied") && !Contains("reader-secret"));
}

}  // namespace slipway::test
