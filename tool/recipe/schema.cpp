#include "recipe/schema.hpp"

#include "recipe/sections/publish.hpp"

namespace slipway {
namespace {

using namespace shapes;

std::vector<Field> joined(std::vector<Field> fields, const std::vector<Field>& more) {
    append(fields, more);
    return fields;
}

Shape package_list_shape() {
    return either(texts(), record({{"apt", texts()}, {"dnf", texts()}, {"zypper", texts()}}));
}

Shape source_shape() {
    const Shape patch = conditional({{"path", text()}, {"url", text()}, {"sha256", text()}, {"strip", number()}});
    const Shape archive =
        conditional({{"url", text(), required}, {"sha256", text()}, {"only", texts()}, {"into", text()}});
    return record({{"path", text()},
                   {"git", text()},
                   {"ref", text()},
                   {"submodules", either(flag(), texts())},
                   {"url", text()},
                   {"sha256", text()},
                   {"epoch", number()},
                   {"exclude", texts()},
                   {"archives", list(either(text(), archive))},
                   {"patches", list(either(text(), patch))}});
}

Shape environment_shape() {
    const Shape mount = conditional(
        {{"source", text(), required}, {"target", text(), required}, {"read-only", flag()}, {"verify", flag()}});
    const Shape container = conditional({{"devices", texts()},
                                         {"groups", texts()},
                                         {"gpus", text()},
                                         {"ipc", text()},
                                         {"user", text()},
                                         {"env-file", text()},
                                         {"mounts", list(either(text(), mount))},
                                         {"network", text()}});
    return record(
        {{"distro", text()},
         {"rocm", text()},
         {"python", text()},
         {"gpu", texts()},
         {"arch", text()},
         {"packages", package_list_shape()},
         {"setup", text()},
         {"mirror", text()},
         {"image", text()},
         {"dockerfile", either(text(), record({{"path", text()}, {"context", text()}, {"depends", texts()}}))},
         {"registry",
          either(text(), record({{"repository", text(), required}, {"push", flag()}, {"insecure", flag()}}))},
         {"timeout", duration()},
         {"runner", texts()},
         {"container", container}});
}

Shape build_shape() {
    const Shape cmake = conditional({{"options", table(text())},
                                     {"folder", text()},
                                     {"build-type", text()},
                                     {"generator", text()},
                                     {"targets", texts()}});
    return record(
        {{"cmake", cmake}, {"run", text()}, {"python", texts()}, {"env", table(text())}, {"timeout", duration()}});
}

std::vector<Field> command_fields(bool needs_run) {
    return {{"name", text()}, {"run", text(), needs_run}, {"env", table(text())}, {"timeout", duration()}};
}

Shape checks_shape() {
    const Shape benchmark = conditional({{"file", text(), required},
                                         {"threshold", text()},
                                         {"branch", text()},
                                         {"repository", text()},
                                         {"history", text()},
                                         {"suite", text()},
                                         {"record", flag()},
                                         {"comment", flag()}});
    return list(
        conditional(joined(command_fields(true), {{"keep", texts()}, {"once", flag()}, {"benchmark", benchmark}})));
}

Shape ci_shape() {
    return record({{"install", text()},
                   {"runner", texts()},
                   {"tags", texts()},
                   {"branches", texts()},
                   {"nightly", text()},
                   {"pull-requests", one_of({"build", "publish", "none"})},
                   {"paths", texts()},
                   {"timeout", duration()},
                   {"cache-size", text()},
                   {"secrets", texts()},
                   {"variables", texts()}});
}

std::vector<Field> relation_fields() {
    const Shape relations = either(texts(), record({{"deb", texts()}, {"rpm", texts()}}));
    return {
        {"depends", relations},
        {"recommends", relations},
        {"provides", relations},
        {"conflicts", relations},
        {"replaces", relations},
        {"scripts",
         record({{"pre-install", text()}, {"post-install", text()}, {"pre-remove", text()}, {"post-remove", text()}})}};
}

Shape wheel_shape() {
    return conditional({{"file", text()},
                        {"project", text()},
                        {"name", text()},
                        {"platform", text()},
                        {"label", text()},
                        {"abi", one_of({"cpython", "abi3", "none"})},
                        {"isolation", flag()},
                        {"config-settings", table(text())},
                        {"env", table(text())},
                        {"exclude", texts()},
                        {"bundle-rocm", flag()},
                        {"folder", text()},
                        {"scripts", table(text())},
                        {"requires", texts()},
                        {"extras", table(texts())},
                        {"requires-python", text()}});
}

Shape packages_shape() {
    const Shape format = conditional({{"file", text()}});
    const Shape component = conditional(
        joined({{"package", text()}, {"summary", text()}, {"cmake", texts()}, {"paths", texts()}, {"needs", texts()}},
               relation_fields()));
    const Shape previous = conditional({{"folder", text()}, {"github", text()}, {"tag", text()}});
    return record(
        joined({{"prefix", text()},
                {"label", text()},
                {"compression", text()},
                {"packager", one_of({"native", "cpack"})},
                {"cpack", table(text())},
                {"components", table(component)},
                {"debug-symbols", flag()},
                {"find-dependencies", flag()},
                {"config-files", texts()},
                {"license-file", text()},
                {"changelog", text()},
                {"system-requires", package_list_shape()},
                {"host-libraries", texts()},
                {"leftovers", texts()},
                {"waive", texts()},
                {"upgrade-from", either(text(), previous)},
                {"deb", format},
                {"rpm", format},
                {"stgz", conditional({{"file", text()}, {"relocatable", flag()}})},
                {"wheel", wheel_shape()},
                {"archive", list(conditional({{"file", text()}, {"include", texts()}, {"exclude", texts()}}))}},
               relation_fields()));
}

Shape verify_shape() {
    const Shape install = record({{"pip", texts()},
                                  {"index-url", text()},
                                  {"find-links", texts()},
                                  {"files", texts()},
                                  {"retries", number()},
                                  {"retry-wait", duration()}});
    return list(conditional(
        joined(command_fields(false), {{"formats", list(one_of({"deb", "rpm", "stgz", "wheel", "archive"}))},
                                       {"matrix", table(anything())},
                                       {"needs-gpu", flag()},
                                       {"optional", flag()},
                                       {"install", install}})));
}

std::vector<Field> layer_fields() {
    const Shape repository = conditional(
        {{"name", text(), required}, {"url", text(), required}, {"suite", text()}, {"key", text(), required}});
    return {{"before", text()}, {"repositories", list(repository)}, {"packages", texts()}, {"run", text()}};
}

}  // namespace

const Shape& recipe_shape() {
    static const Shape shape = record(
        joined({{"schema", one_of({"1"})},
                {"name", text(), required},
                {"version", text()},
                {"summary", text()},
                {"description", text()},
                {"license", text()},
                {"maintainer", text()},
                {"homepage", text()},
                {"cell-id", text()},
                {"inputs",
                 table(either(text(), record({{"default", text()}, {"required", flag()}, {"description", text()}})))},
                {"source", source_shape()},
                {"matrix", table(anything())},
                {"environment", environment_shape()},
                {"build", build_shape()},
                {"checks", checks_shape()},
                {"packages", packages_shape()},
                {"verify", verify_shape()},
                {"ci", ci_shape()}},
               publishing_fields()));
    return shape;
}

const Shape& distro_shape() {
    static const Shape manager = one_of({"apt", "dnf", "zypper"});
    static const Shape shape = record(
        {{"schema", one_of({"1"})},
         {"extends", text()},
         {"vars", table(text())},
         {"image", text()},
         {"bootstrap", text()},
         {"mirrors", texts()},
         {"package-manager", manager},
         {"installer", manager},
         {"format", one_of({"deb", "rpm"})},
         {"compression", list(one_of({"gzip", "zstd", "xz"}))},
         {"glibc", text()},
         {"setup", record(layer_fields())},
         {"installer-setup", record(layer_fields())},
         {"tools", table(texts())},
         {"python", list(conditional({{"version", text(), required}, {"runtime", texts()}, {"packages", texts()}}))},
         {"rocm", list(conditional(joined(
                      {{"version", text()}, {"from", text()}, {"to", text()}, {"runtime", texts()}, {"prefix", text()}},
                      layer_fields())))}});
    return shape;
}

}  // namespace slipway
