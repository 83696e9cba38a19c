#include "model/specs/image_spec.hpp"

namespace slipway {

std::string ImageSpec::name() const {
    // A reference's last part, without its digest.
    const std::string reference = split(split(base.reference, '@').front(), '/').back();
    std::string text = base.bootstrap + reference + base.dockerfile.path.filename().string();
    if (text.empty()) text = "host";
    for (const Layer& layer : layers) text += "+" + layer.name;
    return text;
}

std::string to_text(PackageManager manager) {
    static const Strings names{"found", "apt", "dnf", "zypper"};
    return names.at(static_cast<std::size_t>(manager));
}

}  // namespace slipway
