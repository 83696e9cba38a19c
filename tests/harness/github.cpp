#include "harness/github.hpp"

#include <mutex>

#include "harness/github_api.hpp"
#include "harness/loopback.hpp"
#include "support/hashing/hash.hpp"

namespace slipway::test {
namespace {

constexpr std::uint64_t largest_kept_asset = std::uint64_t{256} << 20U;

// Works for a request sent to a proxy too, whose target starts with scheme and host.
std::string path_below_repository(const std::string& path) {
    Strings parts = words(path, "/");
    const auto repos = std::ranges::find(parts, "repos");
    if (parts.end() - repos >= 3) parts.erase(parts.begin(), repos + 3);
    if (!parts.empty() && parts[0] == "http:") parts.erase(parts.begin(), parts.begin() + 2);
    return "/" + join(parts, "/");
}

// False if the client went away first.
bool receive_upload(const httplib::ContentReader& reader, std::uint64_t announced, StoredAsset& asset) {
    Hash hash;
    const bool whole = reader([&](const char* data, std::size_t size) {
        hash.update({data, size});
        asset.size += size;
        if (announced <= largest_kept_asset) asset.content.append(data, size);
        return true;
    });
    asset.sha256 = hash.hex();
    return whole && asset.size == announced;
}

ApiReply answer_with_fault(GithubState& state, ApiCall& call, Fault fault) {
    ApiReply limit = github_error(403, "You have exceeded a secondary rate limit.");
    switch (fault) {
        case Fault::server_error:
        case Fault::dropped_connection: return {.status = 503, .body = "<html>Unicorn!</html>"};
        case Fault::primary_limit:
            limit = github_error(403, "API rate limit exceeded");
            limit.headers = {{"x-ratelimit-remaining", "0"},
                             {"x-ratelimit-reset", std::to_string(std::time(nullptr) + state.retry_after)}};
            return limit;
        case Fault::secondary_limit: limit.headers["retry-after"] = std::to_string(state.retry_after); return limit;
        case Fault::secondary_limit_without_time: return limit;
        case Fault::half_made_asset: call.upload = {.state = "starter"}; break;
        case Fault::damaged_asset: call.upload.sha256 = sha256_of(call.upload.content.replace(0, 1, "\xff")); break;
        default: break;
    }
    const ApiReply reply = answer_github_call(state, call);
    if (fault == Fault::half_made_asset) return github_error(502, "Bad Gateway");
    return fault == Fault::late_error ? github_error(500, "Server Error") : reply;
}

}  // namespace

class GithubStandIn::Servers {
public:
    std::mutex mutex;
    GithubState state;
    LoopbackServer files{std::bind_front(&Servers::route, this)};
    LoopbackServer api{std::bind_front(&Servers::route, this)};

private:
    void route(httplib::Server& server) {
        const auto plain = [this](const httplib::Request& request, httplib::Response& response) {
            handle(request, response, nullptr);
        };
        server.Post(".*/assets", [this](const httplib::Request& request, httplib::Response& response,
                                        const httplib::ContentReader& reader) { handle(request, response, &reader); });
        server.Get(".*", plain).Post(".*", plain).Patch(".*", plain).Delete(".*", plain);
    }

    void handle(const httplib::Request& request, httplib::Response& response, const httplib::ContentReader* reader) {
        // `gh` cannot be given a port, so it comes by way of a proxy setting, under GitHub's own test name.
        const bool by_name = request.get_header_value("Host").ends_with(".localhost");
        ApiCall call{.request = {.method = request.method,
                                 .path = path_below_repository(request.path),
                                 .target = request.target,
                                 .authorization = request.get_header_value("Authorization"),
                                 .body = request.body,
                                 .time = std::chrono::steady_clock::now()},
                     .query = {request.params.begin(), request.params.end()},
                     .accept = request.get_header_value("Accept"),
                     .api_url = by_name ? "http://api.github.localhost" : api.url(),
                     .files_url = by_name ? "http://uploads.github.localhost" : files.url()};
        const std::uint64_t announced = parse_number(request.get_header_value("Content-Length")).value_or(0);
        const bool cut_short = reader != nullptr && !receive_upload(*reader, announced, call.upload);

        const std::scoped_lock lock{mutex};
        Fault fault = state.fault ? state.fault(call.request) : Fault::none;
        if (cut_short) fault = Fault::half_made_asset;
        const ApiReply reply = request.has_header("User-Agent") ? answer_with_fault(state, call, fault)
                                                                : github_error(403, "A User-Agent header is required");
        call.request.status = response.status = reply.status;
        call.request.reply = reply.body;
        state.requests.push_back(call.request);

        if (fault == Fault::dropped_connection || fault == Fault::lost_reply) {
            // Announces a body and then closes the connection.
            response.status = 200;
            response.set_content_provider(1, "application/json",
                                          [](std::size_t, std::size_t, httplib::DataSink&) { return false; });
            return;
        }
        response.body = reply.body;
        for (const auto& [name, value] : reply.headers) response.set_header(name, value);
        if (!response.has_header("Content-Type"))
            response.set_header("Content-Type", "application/json; charset=utf-8");
    }
};

Variables StoredRelease::contents() const {
    Variables contents;
    for (const StoredAsset& asset : assets) {
        if (asset.state == "uploaded") contents[asset.name] = asset.content;
    }
    return contents;
}

GithubStandIn::GithubStandIn() : servers_{std::make_unique<Servers>()} {}
GithubStandIn::~GithubStandIn() = default;

std::string GithubStandIn::url() const { return servers_->api.url(); }

Variables GithubStandIn::env() const {
    return {{"GITHUB_API_URL", url()},
            {"GITHUB_TOKEN", GithubState{}.token},
            {"SLIPWAY_RETRY_PAUSE_MS", "2"},
            {"no_proxy", "127.0.0.1"}};
}

void GithubStandIn::edit(const std::function<void(GithubState&)>& change) {
    const std::scoped_lock lock{servers_->mutex};
    change(servers_->state);
}

void GithubStandIn::fail(Fault fault, int times, const std::function<bool(const SeenRequest&)>& matches) {
    edit([&](GithubState& state) {
        state.fault = [=](const SeenRequest& request) mutable {
            return matches(request) && times-- > 0 ? fault : Fault::none;
        };
    });
}

std::vector<StoredRelease> GithubStandIn::releases() const {
    const std::scoped_lock lock{servers_->mutex};
    return servers_->state.releases;
}

StoredRelease GithubStandIn::only_release() const {
    const std::vector<StoredRelease> all = releases();
    if (all.size() != 1) throw Error{fmt::format("expected one release, found {}", all.size())};
    return all.front();
}

std::vector<SeenRequest> GithubStandIn::requests() const {
    const std::scoped_lock lock{servers_->mutex};
    return servers_->state.requests;
}

std::size_t GithubStandIn::count(const std::function<bool(const SeenRequest&)>& matches) const {
    return std::ranges::count_if(requests(), matches);
}

}  // namespace slipway::test
