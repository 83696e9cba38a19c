#pragma once

#include "publish/release_files.hpp"

namespace slipway {

inline constexpr const char* install_script_name = "install.sh";

// The script that picks among the stgz installers of `files`.
std::string install_script_text(const PublishSpec& spec, const std::vector<LocalFile>& files);

}  // namespace slipway
