#pragma once

#include <functional>

#include "support/text.hpp"

namespace slipway {

// An HTML page of links, as a pip index has. It is edited in place, so all else that its maker wrote stays.
class LinkPage {
public:
    explicit LinkPage(std::string html) : html_{std::move(html)} {}
    // `links` has the attributes of each target, as for `set`.
    static LinkPage listing(const std::string& title, const Variables& links);

    [[nodiscard]] const std::string& html() const { return html_; }
    // Decoded, without "./" or a fragment.
    [[nodiscard]] Strings targets() const;

    // `attributes` is the whole inside of the tag. It takes the place of a link to the same target.
    void set(const std::string& target, const std::string& attributes);
    void remove_if(const std::function<bool(const std::string&)>& is_its_target);
    // From every link.
    void remove_attribute(const std::string& name);

private:
    struct Link {
        std::size_t start = 0;
        std::size_t size = 0;
        std::string target;
    };
    [[nodiscard]] std::vector<Link> links() const;

    std::string html_;
};

}  // namespace slipway
