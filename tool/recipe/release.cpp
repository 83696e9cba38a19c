#include "recipe/recipe.hpp"
#include "support/process.hpp"
#include "yaml/view.hpp"

namespace slipway {
namespace {

void add_inputs(const View& declared, const Variables& given, Scope& scope) {
    Mistakes mistakes;
    Strings names;
    for (const View& input : declared.entries()) {
        const std::string& name = input.key();
        names.push_back(name);
        const View fallback = input.is(Node::Kind::map) ? input["default"] : input;
        const std::string value = given.contains(name) ? given.at(name) : fallback.text();
        if (value.empty() && input["required"].flag()) {
            const std::string about = input["description"] ? fmt::format(" ({})", input["description"].text()) : "";
            mistakes.add({input.location(), fmt::format("the input '{}' is required", name),
                          fmt::format("pass --set {}=VALUE{}", name, about)});
        }
        scope.values["inputs." + name] = {value};
    }
    for (const auto& [name, value] : given) {
        if (has(names, name)) continue;
        mistakes.add(UsageError{fmt::format("--set names '{}', which is not an input of the recipe", name),
                                names.empty() ? "declare it under 'inputs'" : suggest(name, names)});
    }
    mistakes.throw_if_any();
}

// Tags often carry a project's name: "rocm-6.2.4", "release/v1.4".
Version version_of_tag(const std::string& tag) {
    std::size_t start = 0;
    while (start < tag.size() && !parse_number(tag.substr(tag[start] == 'v' ? start + 1 : start, 1))) {
        start = std::min(tag.find_first_of("-/_", start), tag.size() - 1) + 1;
    }
    return Version::parse(start < tag.size() ? tag.substr(start) : tag);
}

// An untagged commit sorts after the last tag and before whatever is released next.
Version version_after(const std::string& tag, std::uint64_t distance) {
    if (tag.empty()) {
        throw UsageError{"the version comes from git, but the checkout has no version tag",
                         "pass --tag, tag a commit as v1.0.0, or fetch the tags of a shallow clone"};
    }
    Version version = version_of_tag(tag);
    if (distance == 0) return version;
    if (!version.stage.empty()) {
        ++version.stage_number;
    } else if (!version.dev) {
        version.release.resize(std::max<std::size_t>(version.release.size(), 3));
        ++version.release.back();
    }
    version.post.reset();
    version.dev = version.dev.value_or(0) + distance;
    return version;
}

}  // namespace

Shape inputs_shape() {
    using namespace shapes;
    return table(either(text(), record({{"default", text()}, {"required", flag()}, {"description", text()}})));
}

ReleaseFacts read_release(const Recipe& recipe, const Invocation& invocation) {
    ReleaseFacts release;
    auto& values = release.scope.values;
    for (const auto& [name, value] : invocation.environment) {
        if (!is_token_variable(name)) values["env." + name] = {value};
    }
    values["channel"] = {invocation.channel};
    const View root{recipe.root, release.scope};
    add_inputs(root["inputs"], invocation.inputs, release.scope);

    const View version = root["version"];
    const View source_path = root["source"]["path"];
    const Node* source = recipe.root.find("source");
    const bool is_fixed_path = source_path && !source->find("path")->compiled;
    const fs::path checkout = is_fixed_path ? recipe.folder / source_path.text() : recipe.folder;
    release.tag = invocation.tag.empty() ? invocation.checkout.tag(checkout) : invocation.tag;
    values["tag"] = {release.tag};

    release.name = root["name"].text();
    if (release.name.empty() || !made_of(release.name, "._+-") || !made_of(release.name.substr(0, 1), "")) {
        root["name"].fail(fmt::format("'{}' cannot be a name", release.name), "use only A-Z a-z 0-9 . _ + -");
    }
    values["name"] = {release.name};

    if (!version && root["packages"]) {
        root["packages"].fail("a recipe that makes packages needs a 'version'",
                              "add 'version: 1.0.0' or 'version: git'");
    }
    release.base_version = version.located([&] {
        if (version.text() != "git") return Version::parse(version ? version.text() : "0");
        if (!release.tag.empty()) return version_of_tag(release.tag);
        const auto [tag, distance] = invocation.checkout.last_tag(checkout);
        return version_after(tag, distance);
    });
    release.version = release.base_version;
    if (invocation.channel == "nightly") release.version.dev = invocation.date;
    values["version"] = {release.version.text()};
    return release;
}

}  // namespace slipway
