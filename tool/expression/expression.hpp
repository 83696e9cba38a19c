#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "expression/scope.hpp"
#include "support/error.hpp"

namespace slipway {

struct Expression {
    enum class Kind : std::uint8_t { literal, name, call };

    Kind kind = Kind::literal;
    // The literal, the name, or the function; an operator is a function too.
    std::string text;
    std::vector<Expression> arguments;
};

// Knows the piece of text at fault; whoever holds the YAML node adds the place.
class ExpressionError : public UsageError {
public:
    ExpressionError(std::string part, const std::string& message, std::string hint = {})
        : UsageError{message, std::move(hint)}, part_{std::move(part)} {}

    [[nodiscard]] const std::string& part() const { return part_; }

private:
    std::string part_;
};

Expression parse_expression(std::string_view text);
Value evaluate(const Expression& expression, const Scope& scope);

// Text with `${{ }}` in it.
class Template {
public:
    static Template parse(std::string_view text);
    // The value of `if:`: one expression, with or without `${{ }}`.
    static Template parse_condition(std::string_view text);

    // A template that is one expression keeps a list a list. `check` sees each value that is put in.
    [[nodiscard]] Value render(const Scope& scope,
                               const std::function<void(const std::string& source, const Value&)>& check = {}) const;
    [[nodiscard]] Strings names() const;

private:
    struct Piece {
        // The expression as written; empty for plain text.
        std::string source;
        Expression expression;
    };
    std::vector<Piece> pieces_;
};

}  // namespace slipway
