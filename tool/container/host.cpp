#include "container/host.hpp"

#include "support/error.hpp"

namespace slipway {
namespace {

class HostContainer : public Container {
public:
    explicit HostContainer(ContainerRequest request) : request_{std::move(request)} {
        if (request_.settings.network == "none") {
            throw Error{"the host engine cannot cut a step off from the network",
                        "use podman or docker, or remove 'network: none'"};
        }
        fs::create_directories(request_.workspace);
    }

    [[nodiscard]] fs::path inside(const fs::path& relative) const override {
        const auto mount = std::ranges::find(request_.mounts, relative, &Mount::target);
        if (mount != request_.mounts.end()) return mount->source;
        return relative == "." ? request_.workspace : request_.workspace / relative;
    }
    [[nodiscard]] bool is_host() const override { return true; }

protected:
    [[nodiscard]] Command command_for(const Strings& argv, const Script& /*script*/) const override {
        return {.argv = argv, .inherit_env = false};
    }

    [[nodiscard]] Variables site_variables() const override {
        Variables variables = network_variables();
        for (const char* name : {"PATH", "LD_LIBRARY_PATH", "ROCM_PATH", "SSL_CERT_FILE", "PIP_CERT", "TMPDIR",
                                 "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
            if (const std::string value = environment_variable(name); !value.empty()) variables[name] = value;
        }
        // Keeps git in a build from finding a repository that merely surrounds the cache.
        variables["GIT_CEILING_DIRECTORIES"] = request_.workspace;
        variables.merge(read_env_file(request_.settings.env_file));
        return variables;
    }

private:
    ContainerRequest request_;
};

}  // namespace

std::unique_ptr<Container> start_on_host(const ContainerRequest& request) {
    return std::make_unique<HostContainer>(request);
}

std::string host_identity() {
    Hash hash;
    hash.update(environment_variable("PATH"));
    for (const char* path : {"/etc/os-release", "/var/lib/dpkg/status", "/var/lib/rpm", "/usr/bin"}) {
        std::error_code ignored;
        hash.update(std::to_string(fs::last_write_time(path, ignored).time_since_epoch().count()));
    }
    return "host-" + hash.hex();
}

}  // namespace slipway
