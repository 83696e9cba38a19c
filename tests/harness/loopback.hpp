#pragma once

#include <httplib.h>

#include <thread>

#include "support/error.hpp"

namespace slipway::test {

// A cpp-httplib server on a free port of 127.0.0.1. Costly to compile, so for the harness's own files.
class LoopbackServer {
public:
    explicit LoopbackServer(const std::function<void(httplib::Server&)>& set_up) {
        set_up(server_);
        // An idle connection would hold a thread, and delay the end of the test.
        server_.set_keep_alive_max_count(1).set_read_timeout(60).set_tcp_nodelay(true);
        port_ = server_.bind_to_any_port("127.0.0.1");
        if (port_ < 0) throw Error{"cannot listen on 127.0.0.1"};
        thread_ = std::thread{[this] { server_.listen_after_bind(); }};
        while (!server_.is_running()) std::this_thread::yield();
    }
    LoopbackServer(const LoopbackServer&) = delete;
    LoopbackServer& operator=(const LoopbackServer&) = delete;
    ~LoopbackServer() {
        server_.stop();
        thread_.join();
    }

    [[nodiscard]] int port() const { return port_; }
    [[nodiscard]] std::string url() const { return fmt::format("http://127.0.0.1:{}", port_); }

private:
    httplib::Server server_;
    int port_ = 0;
    std::thread thread_;
};

}  // namespace slipway::test
