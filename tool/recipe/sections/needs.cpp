#include "recipe/sections/sections.hpp"

namespace slipway {

Shape needs_shape() {
    using namespace shapes;
    return list(either(text(), conditional({{"path", text(), required}, {"set", table(text())}})));
}

std::vector<NeedSettings> read_needs(const View& root, const RecipeContext& context) {
    std::vector<NeedSettings> needs;
    for (const View& item : root["needs"].items()) {
        const View path = item.is(Node::Kind::map) ? item["path"] : item;
        if (!path.text().empty()) needs.push_back({context.existing_path(path), item["set"].table(), path.location()});
    }
    return needs;
}

}  // namespace slipway
