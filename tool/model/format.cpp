#include "model/format.hpp"

#include "support/error.hpp"

namespace slipway {

// A format without a row does not compile. The empty row ends `all_formats`.
FormatTraits traits_of(Format format) {
    switch (format) {
        case Format::deb: return {"deb", InstalledBy::package_manager, 0644, false, "apt", "DEB"};
        case Format::rpm: return {"rpm", InstalledBy::package_manager, 0644, true, "rpm", "RPM"};
        case Format::stgz: return {"stgz", InstalledBy::itself, 0755, false, "", "STGZ"};
        case Format::wheel: return {"wheel", InstalledBy::pip, 0644, false, "pip", ""};
        case Format::archive: return {"archive", InstalledBy::unpacking, 0644, false, "", "TGZ"};
    }
    return {};
}

const std::vector<Format>& all_formats() {
    static const std::vector<Format> formats = [] {
        std::vector<Format> all;
        while (!traits_of(static_cast<Format>(all.size())).name.empty()) all.push_back(static_cast<Format>(all.size()));
        return all;
    }();
    return formats;
}

Strings format_names() {
    Strings names;
    for (const Format format : all_formats()) names.push_back(to_text(format));
    return names;
}

std::string to_text(Format format) { return std::string{traits_of(format).name}; }

Format parse_format(std::string_view text) {
    for (const Format format : all_formats()) {
        if (traits_of(format).name == text) return format;
    }
    throw UsageError{fmt::format("unknown format '{}'", printable(text)), suggest(text, format_names())};
}

}  // namespace slipway
