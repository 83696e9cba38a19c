#pragma once

#include "harness/github.hpp"

// What the GitHub stand-in answers, apart from how it is served and how it fails.
namespace slipway::test {

struct ApiCall {
    SeenRequest request;
    Variables query;
    std::string accept;
    // The body of an upload.
    StoredAsset upload;
    // Where the replies' links point.
    std::string api_url;
    std::string files_url;
};

struct ApiReply {
    int status = 200;
    std::string body;
    Variables headers;
};

ApiReply answer_github_call(GithubState& state, const ApiCall& call);
ApiReply github_error(int status, const std::string& message);

}  // namespace slipway::test
