#pragma once

#include <mutex>
#include <string>

#include "container/engine.hpp"

namespace slipway {

struct Image {
    std::string id;
    // False if the engine already had it.
    bool made = false;
};

// The name in the engine of the image with this key.
std::string image_tag(const std::string& key);

// Makes images and keeps them in the engine, each tagged by the hash of its inputs. Safe to share between threads.
class ImageStore {
public:
    using KeyOf = std::function<std::string(const ImageSpec&)>;

    // `scratch` is for this run alone; `locks` is shared with other runs. `refresh` makes each image anew, once.
    // `key_of` gives the key of an image's record, which becomes its tag.
    ImageStore(Engine& engine, fs::path scratch, fs::path locks, bool refresh, KeyOf key_of);

    // The image's id, if the engine has it.
    std::optional<std::string> find(const ImageSpec& spec) { return known(image_tag(key_of_(spec))); }

    // Takes the image from the engine, else from its registry, else builds it on top of its parent.
    Image provide(const ImageSpec& spec, Log& log);

private:
    Image provide_locally(const ImageSpec& spec, bool ask_registry, Log& log);
    std::optional<std::string> known(const std::string& tag);
    std::optional<std::string> ask_engine(const std::string& tag);
    void make_base(const ImageSpec& spec, const std::string& tag, Log& log);
    void add_layer(const ImageSpec& spec, const std::string& tag, Log& log);

    Engine& engine_;
    fs::path scratch_;
    fs::path locks_;
    bool refresh_;
    KeyOf key_of_;
    std::mutex mutex_;
    // By tag: the images that this run has found or made.
    Variables ids_;
};

}  // namespace slipway
