#pragma once

#include "cache/cache.hpp"
#include "container/images/image_store.hpp"

namespace slipway {

// Images in the shared cache. A layer is stored once, however many images have it:
//   images/HASH     the image's id, the blob of its small files, then the SHA-256 and name of each large file
//   layers/SHA256   the blob that has that large file
class SharedImages : public OtherMachines {
public:
    SharedImages(const Cache& cache, const Engine& engine) : cache_{cache}, shared_{*cache.shared()}, engine_{engine} {}
    SharedImages(const SharedImages&) = delete;
    SharedImages& operator=(const SharedImages&) = delete;
    // Uploads use the engine.
    ~SharedImages() override { shared_.finish(); }

    std::optional<std::string> id_of(const std::string& key) override;
    bool load(const std::string& key) override;
    void offer(const std::string& key, const std::string& id) override;

private:
    [[nodiscard]] std::string entry_name(const std::string& key) const;
    Strings entry_of(const std::string& key);
    bool has_layer(const std::string& digest);
    bool is_complete(const Strings& entry);
    void download(const Strings& entry, const std::set<std::string>& left_out);
    void upload(const std::string& key, const std::string& id);

    const Cache& cache_;
    SharedCache& shared_;
    const Engine& engine_;
    std::mutex mutex_;
    // By key: the lines of each entry that was read.
    std::map<std::string, Strings> entries_;
    std::set<std::string> offered_;
    // Held while loading, so that two images do not both download the layers that they share.
    std::mutex loading_;
    std::set<std::string> loaded_layers_;
};

}  // namespace slipway
