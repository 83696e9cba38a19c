#pragma once

#include <string>
#include <vector>

#include "expression/scope.hpp"
#include "yaml/node.hpp"

namespace slipway {

// A node as one cell sees it: expressions evaluated, and whatever has a false `if` gone.
// A view of a missing key is empty and gives the defaults. Every error it throws carries the place.
class View {
public:
    View(const Node& node, const Scope& scope) : View{&node, node, scope} {}

    explicit operator bool() const { return node_ != nullptr; }
    View operator[](std::string_view key) const;
    [[nodiscard]] View with(const Scope& scope) const { return {node_, *nearest_, scope}; }
    [[nodiscard]] bool is(Node::Kind kind) const { return node_ != nullptr && node_->kind == kind; }
    [[nodiscard]] const std::string& key() const { return nearest_->key; }
    [[nodiscard]] const Scope& scope() const { return *scope_; }
    // Of the nearest thing that is written, if this is not.
    [[nodiscard]] const Location& location() const;

    // Empty text also gives the fallback, so that an expression can leave a key unset.
    [[nodiscard]] std::string text(const std::string& fallback = {}) const;
    [[nodiscard]] Value value() const;
    [[nodiscard]] bool flag(bool fallback = false) const;
    [[nodiscard]] Seconds duration(Seconds fallback) const;
    [[nodiscard]] std::optional<std::uint64_t> number() const;
    [[nodiscard]] std::string choice(const Strings& choices, const std::string& fallback) const;
    // Text that a shell will read. Refuses to put a value in that the shell could take for code.
    [[nodiscard]] std::string script() const;

    // Of a list; a single value is a list of one.
    [[nodiscard]] std::vector<View> items() const;
    [[nodiscard]] std::vector<View> entries() const;
    // Empty texts are left out.
    [[nodiscard]] Strings texts() const;
    [[nodiscard]] Variables table() const;
    // A table whose keys must be names of environment variables.
    [[nodiscard]] Variables variables() const;

    [[noreturn]] void fail(const std::string& message, const std::string& hint = {}) const;

    // Calls `work`, and gives this place to a UsageError that has none.
    template <class Work>
    auto located(const Work& work) const {
        try {
            return work();
        } catch (const UsageError& error) {
            if (error.location().file) throw;
            fail(error.what(), error.hint());
        }
    }

private:
    View(const Node* node, const Node& nearest, const Scope& scope) : node_{node}, nearest_{&nearest}, scope_{&scope} {}
    [[nodiscard]] View child(const Node& node) const;

    const Node* node_;
    const Node* nearest_;
    const Scope* scope_;
};

}  // namespace slipway
