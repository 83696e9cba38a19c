#include "container/host.hpp"

#include "support/error.hpp"

namespace slipway {
namespace {

Variables callers_variables(const Strings& names) {
    Variables variables = environment_variables();
    std::erase_if(variables, [&](const auto& entry) { return !has(names, entry.first); });
    return variables;
}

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
        variables.merge(callers_variables({"PATH", "SSL_CERT_FILE", "PIP_CERT", "TMPDIR"}));
        variables.merge(callers_variables(host_library_variables));
        variables.merge(callers_variables(host_gpu_variables));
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

}  // namespace slipway
