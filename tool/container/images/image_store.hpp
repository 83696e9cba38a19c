#pragma once

#include <mutex>
#include <string>

#include "container/engine.hpp"

namespace slipway {

struct Image {
    std::string id;
    // False if the engine already had it.
    bool made = false;
    // What `list_packages_script` prints in it, if that is known already.
    std::optional<std::string> packages;
};

// The name in the engine of the image with this key.
std::string image_tag(const std::string& key);

// Where other machines leave the images that they have made.
class OtherMachines {
public:
    OtherMachines() = default;
    OtherMachines(const OtherMachines&) = delete;
    OtherMachines& operator=(const OtherMachines&) = delete;
    virtual ~OtherMachines() = default;

    virtual std::optional<std::string> id_of(const std::string& key) = 0;
    // Loads it into the engine. False, after a warning, if it cannot.
    virtual bool load(const std::string& key) = 0;
    virtual void offer(const std::string& key, const std::string& id) = 0;
};

// An image of another machine could not be loaded. Asking for it again gives one of this machine, with another id.
class ImageLost : public Error {
public:
    ImageLost() : Error{"the image could not be loaded from the shared cache", "run the same command again"} {}
};

struct ImageStoreOptions {
    // For this run alone.
    fs::path scratch;
    // Shared with other runs.
    fs::path locks;
    // Makes each image anew, once.
    bool refresh = false;
    // The key of an image's record, which becomes its tag.
    std::function<std::string(const ImageSpec&)> key_of;
    // The folder for the downloads of that image's package manager.
    std::function<fs::path(const ImageSpec&)> downloads_of;
    // Is told the key of each image that is used.
    std::function<void(const std::string&)> on_use;
    // May be null.
    OtherMachines* others = nullptr;
};

// The key of the image that has `choice`, as choose_packages prints it, installed over the image `parent_id`.
std::string dependencies_key(const std::string& parent_id, const std::string& choice);

// Makes images and keeps them in the engine, each tagged by the hash of its inputs. Safe to share between threads.
class ImageStore {
public:
    ImageStore(Engine& engine, ImageStoreOptions options) : engine_{engine}, options_{std::move(options)} {}

    // Asks the engine for all of these at once, which spares `find` a call for each.
    void look_up(const std::vector<ImageSpec>& specs);
    // The image's id, if there is no need to make it.
    std::optional<std::string> find(const ImageSpec& spec);

    // Takes the image from another machine, the engine or its registry, else builds it on top of its parent.
    Image provide(const ImageSpec& spec, Log& log);
    // Must come before a container starts: an image of another machine is loaded only then. Throws ImageLost.
    void load(const std::string& id);
    // Stands for all that the image has besides packages and Pythons: images with the same origin and the same
    // packages have the same programs. Throws ImageLost.
    std::string origin_of(const ImageSpec& spec, const std::string& id);
    // What `list_packages_script` printed when the image was made, if the image has kept that.
    std::optional<std::string> listed_packages(const ImageSpec& spec, const std::string& id);

private:
    Image provide_locally(const ImageSpec& spec, bool ask_registry, Log& log);
    [[nodiscard]] bool is_shared(const ImageSpec& spec) const;
    std::optional<std::string> ask_engine(const std::string& key);
    void make_base(const ImageSpec& spec, const std::string& tag, Log& log);
    // Returns its packages.
    std::string add_layer(const ImageSpec& spec, const std::string& tag, Log& log);

    Engine& engine_;
    ImageStoreOptions options_;
    std::mutex mutex_;
    // By key: the images that this run has found or made.
    Variables ids_;
    // The keys, by id, of those that the engine does not have yet.
    Variables not_loaded_;
    // The keys of those that could not be loaded.
    std::set<std::string> lost_;
};

}  // namespace slipway
