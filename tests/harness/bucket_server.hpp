#pragma once

#include "harness/servers.hpp"
#include "support/hashing/hash.hpp"
#include "support/web/http.hpp"

namespace slipway::test {

// SeaweedFS's S3 server with one bucket, which anyone may read.
class BucketServer {
public:
    explicit BucketServer(const fs::path& weed, std::string bucket = "releases") : bucket_{std::move(bucket)} {
        write_file(home_ / "s3.json", R"({"identities": [
            {"name": "writer", "credentials": [{"accessKey": "writer", "secretKey": "writer-secret"}], "actions": ["Admin", "Read", "List", "Write"]},
            {"name": "reader", "credentials": [{"accessKey": "reader", "secretKey": "reader-secret"}], "actions": ["Read", "List"]},
            {"name": "anonymous", "actions": ["Read"]}]})");
        Strings argv{weed};
        append(
            argv,
            words(
                "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=256 "
                "-volume.max=30 -volume.minFreeSpace=0 -filer.localSocket=filer.sock -s3 -s3.config=s3.json "
                "-s3.ip.bind=127.0.0.1 -s3.localSocket=s3.sock -s3.port.iceberg=0"));
        const std::vector<int> ports = free_ports(8);
        std::size_t used = 0;
        for (const char* part : {"s3", "master", "volume", "filer"}) {
            for (const char* kind : {"", ".grpc"})
                argv.push_back(fmt::format("-{}.port{}={}", part, kind, ports[used++]));
        }
        url = fmt::format("http://127.0.0.1:{}", ports[0]);
        daemon_.emplace(Command{.argv = argv, .env = {{"HOME", home_.path()}}, .folder = home_.path()},
                        [&] { return send("PUT", "").ok(); });
    }

    HttpResponse send(const std::string& method, const std::string& path, const std::string& body = {}) const {
        return http_send({.method = method,
                          .url = url + "/" + bucket_ + path,
                          .headers = {{"x-amz-content-sha256", sha256_of(body)}},
                          .body = body,
                          .aws = AwsSigning{"us-east-1", "writer", "writer-secret"}});
    }

    std::string url;

private:
    std::string bucket_;
    TempDir home_;
    std::optional<Daemon> daemon_;
};

}  // namespace slipway::test
