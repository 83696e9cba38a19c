#include "container/images/image_lock.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <utility>

#include "support/cancel.hpp"
#include "support/error.hpp"

namespace slipway {

// The lock is a name in Linux's abstract socket namespace, since the runs may have no folder in common.
// Nothing listens on it.
ImageLock::ImageLock(const Engine& engine, const std::string& key, Log& log)
    : socket_{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
    if (!socket_.is_open()) throw_errno("lock the image " + key);
    // With podman each user has their own images; docker's belong to all.
    const std::string owner = engine.is_podman() ? std::to_string(::geteuid()) : "docker";
    sockaddr_un address{.sun_family = AF_UNIX};
    fmt::format("slipway-image-{}-{}", owner, key).copy(&address.sun_path[1], sizeof address.sun_path - 1);
    bool has_waited = false;
    while (::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        if (errno != EADDRINUSE) throw_errno("lock the image " + key);
        if (!std::exchange(has_waited, true)) log.line("Waiting for another run that is making this image.");
        pause_for(std::chrono::milliseconds{50});
    }
}

}  // namespace slipway
