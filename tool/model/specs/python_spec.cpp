#include "model/specs/python_spec.hpp"

#include "model/python.hpp"

namespace slipway {

bool WheelBuild::fits(const std::string& other_python) const {
    return python == other_python || takes_tags(other_python, wheel.python_tag, wheel.abi_tag);
}

std::string WheelBuild::planned_name() const {
    WheelSpec named = wheel;
    if (named.abi_tag == auto_tag) named.python_tag = named.abi_tag = "*";
    if (named.platform_tag == auto_tag)
        named.platform_tag = named.abi_tag == "*" || named.abi_tag == "none" ? "*" : "manylinux*";
    return file_name(named);
}

std::string wheel_symbols_name(const std::string& wheel) {
    return wheel.substr(0, wheel.rfind(".whl")).append(wheel_symbols_ending);
}

}  // namespace slipway
