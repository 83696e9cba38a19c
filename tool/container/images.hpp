#pragma once

#include <mutex>
#include <set>
#include <string>

#include "container/engine.hpp"

namespace slipway {

struct Image {
    std::string id;
    // False if the engine already had it.
    bool made = false;
};

// Makes images and keeps them in the engine, each tagged by the hash of its inputs. Safe to share between threads.
class ImageStore {
public:
    // `scratch` is for this run alone; `locks` is shared with other runs. `refresh` makes each image anew, once.
    ImageStore(Engine& engine, fs::path scratch, fs::path locks, bool refresh);

    // Takes the image from the engine, else from its registry, else builds it on top of its parent.
    Image provide(const ImageSpec& spec, Log& log);

private:
    Image provide_locally(const ImageSpec& spec, bool ask_registry, Log& log);
    std::optional<std::string> known(const std::string& tag, bool list_again);
    void make_base(const ImageSpec& spec, const std::string& tag, Log& log);
    void add_layer(const ImageSpec& spec, const std::string& tag, Log& log);

    Engine& engine_;
    fs::path scratch_;
    fs::path locks_;
    bool refresh_;
    std::mutex mutex_;
    std::optional<Variables> ids_;
    std::set<std::string> made_;
};

// The hash of everything that goes into an image.
std::string image_key(const ImageSpec& spec);
// Its name in the engine.
std::string image_tag(const ImageSpec& spec);

}  // namespace slipway
