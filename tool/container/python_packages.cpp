#include "container/python_packages.hpp"

#include "support/embedded.hpp"

namespace slipway {

std::string python_package_functions() {
    return std::string{embedded_files().at("tool/container/assets/python-packages.sh")};
}

void keep_bytecode(Container& container, const fs::path& venv) {
    // If it fails, the next container only takes longer.
    container.run({.text = python_package_functions() + "keep_bytecode", .env = {{"VIRTUAL_ENV", venv}}}, nullptr);
}

}  // namespace slipway
