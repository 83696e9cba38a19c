#include "builder/python/wheel_name.hpp"

#include "builder/python/backend.hpp"
#include "model/python.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

std::string tags_of(const WheelSpec& wheel) { return wheel.python_tag + "-" + wheel.abi_tag; }

std::string hint_for_tags(const WheelBuild& build, const WheelSpec& made) {
    const bool is_for_any = build.wheel.platform_tag == "any" || build.wheel.platform_tag == auto_tag;
    std::string abi = made.abi_tag == abi_tag_of(build.python) ? "cpython" : tags_of(made);
    if (made.platform_tag != "any" || is_for_any) return fmt::format("set 'packages.wheel.abi: {}'", abi);
    const bool is_usual = tags_of(made) == "py3-none" && (build.wheel.abi_tag == abi_tag_of(build.python));
    return "it is pure Python: set 'packages.wheel.platform: any'" +
           (is_usual ? "" : fmt::format(" and 'abi: {}'", abi));
}

void check_tags(const WheelBuild& build, const WheelSpec& made, Strings& warnings) {
    const WheelSpec& planned = build.wheel;
    const std::set<std::string> theirs = pythons_of_tags(made.python_tag, made.abi_tag);
    if (!theirs.contains(build.python)) {
        throw Error{
            fmt::format("the project made a {} wheel, which is not for Python {}", tags_of(made), build.python),
            "leave that Python out of the matrix, or have the project choose its tag by the Python that builds it"};
    }
    if (planned.platform_tag == "any" && made.platform_tag != "any") {
        throw Error{"the project made a wheel with native code, which is not for 'any' platform",
                    "set 'packages.wheel.platform: auto', and remove any 'arch: noarch'"};
    }
    if (planned.abi_tag == auto_tag) return;
    const std::set<std::string> ours = pythons_of_tags(planned.python_tag, planned.abi_tag);
    if (ours == theirs && made.abi_tag == planned.abi_tag) return;
    const std::string difference =
        fmt::format("the project made a {} wheel, and the recipe plans {}", tags_of(made), tags_of(planned));
    if (build.states_tags || made.abi_tag != planned.abi_tag || !std::ranges::includes(theirs, ours))
        throw Error{difference, hint_for_tags(build, made)};
    warnings.push_back(
        fmt::format("{}, which fewer Pythons can install; to keep the project's tags, set 'packages.wheel.abi: {}'",
                    difference, tags_of(made)));
}

}  // namespace

WheelSpec settle_wheel_name(const WheelBuild& build, const WheelSpec& made, Strings& warnings) {
    WheelSpec wheel = build.wheel;
    check_name_and_release("wheel", {made.name, made.version}, {wheel.name, wheel.version});
    check_tags(build, made, warnings);
    if (!made.version.equals(build.base_version) && !made.version.equals(wheel.version)) {
        warnings.push_back(
            fmt::format("the project says {}, and the wheel is labelled {}, so its __version__ and its metadata may "
                        "differ; set 'version: project'",
                        made.version.text(), wheel.version.text()));
    }
    if (wheel.abi_tag == auto_tag) {
        wheel.python_tag = made.python_tag;
        wheel.abi_tag = made.abi_tag;
    }
    if (wheel.platform_tag == auto_tag && made.platform_tag == "any") wheel.platform_tag = "any";
    if (build.is_named_by_build()) {
        wheel.build_tag = made.build_tag;
        if (wheel.label.empty()) wheel.label = made.label;
    }
    if (!made.label.empty() && wheel_version({.label = made.label}) != wheel_version({.label = wheel.label}))
        warnings.push_back(fmt::format(
            "the project's local version +{0} is not kept; to keep it, set 'packages.wheel.label: {0}'", made.label));
    if (wheel.build_tag != made.build_tag)
        warnings.push_back(fmt::format(
            "the project's build tag {} is not kept; to keep it, set 'packages.wheel.abi: auto'", made.build_tag));
    return wheel;
}

}  // namespace slipway
