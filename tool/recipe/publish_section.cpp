#include "recipe/publish_section.hpp"

namespace slipway {
namespace {

GithubTarget read_github(const View& view, const RecipeContext& context) {
    const ReleaseFacts& release = context.release;
    const CheckoutFacts& checkout = context.invocation.checkout;
    GithubTarget target{.repository = view["repository"].text(),
                        .tag = context.invocation.tag,
                        .draft = view["draft"].flag(true),
                        .prerelease = view["prerelease"].flag(release.version.is_prerelease()),
                        .notes = view["notes"].text()};
    if (target.repository.empty()) target.repository = checkout.repository(context.recipe.folder);
    const Strings parts = split(target.repository, '/');
    if (parts.size() != 2 || has(parts, "") || !made_of(target.repository, "._/-")) {
        view["repository"].fail(fmt::format("'{}' is not a repository", target.repository),
                                "write 'repository: OWNER/NAME'");
    }
    if (target.tag.empty())
        target.tag = view["tag"].text(release.tag.empty() ? "v" + release.version.text() : release.tag);
    target.commit = checkout.commit(context.recipe.folder, target.repository);
    return target;
}

}  // namespace

std::vector<Field> publishing_fields() {
    using namespace shapes;
    const Shape github = conditional(
        {{"repository", text()}, {"tag", text()}, {"draft", flag()}, {"prerelease", flag()}, {"notes", text()}});
    return {{"publish", conditional({{"allow-unverified", texts()}, {"github", list(github)}})}};
}

PublishSpec read_publish(const View& root, const RecipeContext& context) {
    const View section = root["publish"];
    // The gate runs even when `if` leaves no target, so its exceptions count regardless.
    const Node* written = context.recipe.root.find("publish");
    PublishSpec spec{.name = context.release.name, .version = context.release.version.text()};
    if (written != nullptr) spec.allow_unverified = View{*written, root.scope()}["allow-unverified"].texts();
    for (const View& target : section["github"].items()) spec.github.push_back(read_github(target, context));
    return spec;
}

}  // namespace slipway
