#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "support/text.hpp"
#include "yaml/node.hpp"

namespace slipway {

struct Field;

// What may stand at one place of a YAML file: a scalar, a list, a mapping, or a choice among them.
struct Shape {
    enum class Scalar : std::uint8_t { none, text, flag, duration, number, condition };

    Scalar scalar = Scalar::none;
    Strings choices;
    // A list of these. One alone may stand for a list of one.
    std::shared_ptr<const Shape> item;
    // A mapping with these keys...
    std::vector<Field> fields;
    // ...or with keys of the user's choosing.
    std::shared_ptr<const Shape> entry;
    bool anything = false;
};

struct Field {
    std::string name;
    Shape shape;
    bool required = false;
};

// The words in which schemas are written.
namespace shapes {
inline constexpr bool required = true;
Shape text();
Shape flag();
Shape duration();
Shape number();
Shape one_of(Strings choices);
Shape anything();
Shape record(std::vector<Field> fields);
// A record that also takes `if`.
Shape conditional(std::vector<Field> fields);
Shape table(Shape entry);
Shape list(Shape item);
// A list of texts, each of which may be `{value, if}`.
Shape texts();
// The first two take different kinds of node.
Shape either(const Shape& first, Shape second);
// Returns the fields of both lists, in order.
std::vector<Field> joined(std::vector<Field> fields, const std::vector<Field>& more);
}  // namespace shapes

// Reports unknown keys and values of the wrong kind, and compiles the expressions in `node`.
void check_shape(Node& node, const Shape& shape, Mistakes& mistakes);
// Throws UsageError, without a place, if the text is not of the scalar's type.
void check_scalar(const std::string& text, const Shape& shape);
// Visits each name that an expression below `node` uses.
void for_each_name(const Node& node, const std::function<void(const Node&, const std::string&)>& visit);

}  // namespace slipway
