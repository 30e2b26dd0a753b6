// Recursive descent, with one function for each of Jinja's levels of precedence, loosest first.
// Both the descent and the height of the tree are bounded by kMaxNesting, since a long chain such
// as a + b + c + ... makes a tall tree without any descent.
#include "model/jinja/expression_parser.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "model/jinja/limits.h"

namespace maskwright::model::jinja {
namespace {

using Kind = Expression::Kind;

Expression constant(Value value) { return {.constant = std::move(value)}; }

class ExpressionParser {
 public:
  explicit ExpressionParser(TokenReader& tokens) : tokens_(tokens) {}

  Expression conditional() {
    check_nesting(++depth_);
    Expression result = disjunction();
    while (tokens_.accept("if")) {
      result = node(Kind::kConditional, "", std::move(result), disjunction());
      add(result, tokens_.accept("else") ? conditional() : constant({}));
    }
    --depth_;
    return result;
  }

  Expression disjunction() { return chain(Kind::kOr, {"or"}, &ExpressionParser::conjunction); }

  Expression tuple() {
    Expression first = conditional();
    if (!tokens_.sees(",")) return first;
    Expression result = node(Kind::kList, "", std::move(first));
    while (tokens_.accept(",") && tokens_.peek().kind != Token::Kind::kClose)
      add(result, conditional());
    return result;
  }

  Expression block_filters() {
    Expression result = filter({.kind = Kind::kVariable, .name = kBlockOutput});
    while (tokens_.accept("|")) result = filter(std::move(result));
    return result;
  }

 private:
  using Level = Expression (ExpressionParser::*)();
  using Words = std::initializer_list<std::string_view>;

  Expression conjunction() { return chain(Kind::kAnd, {"and"}, &ExpressionParser::negation); }

  Expression negation() {
    std::size_t count = 0;
    while (tokens_.accept("not")) ++count;
    Expression result = comparison();
    while (count-- > 0) result = node(Kind::kNot, "", std::move(result));
    return result;
  }

  Expression comparison() {
    Expression result = sum();
    if (sees_comparison()) result = node(Kind::kComparison, "", std::move(result));
    while (sees_comparison()) {
      const std::string prefix = tokens_.accept("not") ? "not " : "";
      result.symbols.push_back(prefix + tokens_.take().text);
      add(result, sum());
    }
    return result;
  }

  Expression sum() { return chain(Kind::kOperator, {"+", "-"}, &ExpressionParser::concatenation); }
  Expression concatenation() { return chain(Kind::kOperator, {"~"}, &ExpressionParser::product); }
  Expression product() {
    return chain(Kind::kOperator, {"*", "/", "//", "%"}, &ExpressionParser::power);
  }
  Expression power() { return chain(Kind::kOperator, {"**"}, &ExpressionParser::filtered); }

  Expression filter(Expression subject) {
    Expression result = node(Kind::kFilter, tokens_.take_name(), std::move(subject));
    if (tokens_.accept("(")) arguments(result);
    return result;
  }

  Expression filtered() {
    Expression result = signed_operand();
    while (true) {
      if (tokens_.accept("|")) {
        result = filter(std::move(result));
      } else if (tokens_.accept("is")) {
        result = test(std::move(result));
      } else {
        return result;
      }
    }
  }

  Expression test(Expression subject) {
    const bool negated = tokens_.accept("not");
    Expression result = node(Kind::kTest, tokens_.take_name(), std::move(subject));
    if (tokens_.accept("(")) {
      arguments(result);
    } else if (sees_operand()) {
      add(result, operand());
    }
    if (negated) result = node(Kind::kNot, "", std::move(result));
    return result;
  }

  Expression signed_operand() {
    if (!sees_any({"+", "-"})) return operand();
    const std::int64_t sign = tokens_.take().text == "-" ? -1 : 1;
    return node(Kind::kOperator, "*", constant(Value(sign)), operand());
  }

  Expression operand() {
    Expression result = primary();
    while (true) {
      if (tokens_.accept(".")) {
        result = attribute(std::move(result));
      } else if (tokens_.accept("[")) {
        result = subscript(std::move(result));
      } else if (tokens_.accept("(")) {
        result = node(Kind::kCall, "", std::move(result));
        arguments(result);
      } else {
        return result;
      }
    }
  }

  Expression attribute(Expression subject) {
    if (tokens_.peek().kind == Token::Kind::kNumber) {
      return node(Kind::kItem, "", std::move(subject), number());
    }
    const std::string& name = tokens_.take_name();
    if (!tokens_.accept("(")) {
      return node(Kind::kItem, "", std::move(subject), constant({name, Origin::kTemplate}));
    }
    Expression result = node(Kind::kMethod, name, std::move(subject));
    arguments(result);
    return result;
  }

  Expression subscript(Expression subject) {
    const auto bound = [&] {
      return sees_any({":", "]"}) ? constant(Value(nullptr)) : conditional();
    };
    Expression result = node(Kind::kItem, "", std::move(subject));
    add(result, tokens_.sees(":") ? bound() : conditional());
    if (tokens_.accept(":")) {
      result.kind = Kind::kSlice;
      add(result, bound());
      add(result, tokens_.accept(":") ? bound() : constant(Value(nullptr)));
    }
    tokens_.expect("]");
    return result;
  }

  Expression primary() {
    if (tokens_.accept("(")) return parenthesized();
    if (tokens_.accept("[")) {
      Expression list{.kind = Kind::kList};
      separated("]", [&] { add(list, conditional()); });
      return list;
    }
    if (tokens_.accept("{")) {
      Expression dict{.kind = Kind::kDict};
      separated("}", [&] {
        add(dict, conditional());
        tokens_.expect(":");
        add(dict, conditional());
      });
      return dict;
    }
    switch (tokens_.peek().kind) {
      case Token::Kind::kName: return word();
      case Token::Kind::kNumber: return number();
      case Token::Kind::kString: return string();
      default: tokens_.expected("an expression");
    }
  }

  Expression parenthesized() {
    Expression tuple{.kind = Kind::kList};
    bool has_comma = false;
    separated(")", [&] {
      add(tuple, conditional());
      has_comma = has_comma || tokens_.sees(",");
    });
    if (has_comma || tuple.operands.empty()) return tuple;
    return std::move(tuple.operands[0]);
  }

  Expression word() {
    const std::string& name = tokens_.take().text;
    if (name == "true" || name == "True") return constant(Value(true));
    if (name == "false" || name == "False") return constant(Value(false));
    if (name == "none" || name == "None") return constant(Value(nullptr));
    return {.kind = Kind::kVariable, .name = name};
  }

  Expression number() {
    const std::string& digits = tokens_.take().text;
    const auto read = [&](auto value) {
      if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
        tokens_.fail(ErrorCode::kLimit, digits + " is out of range");
      }
      return constant(Value(value));
    };
    return digits.find_first_of(".eE") == std::string::npos ? read(std::int64_t{}) : read(double{});
  }

  Expression string() {
    std::string text;
    while (tokens_.peek().kind == Token::Kind::kString) text += tokens_.take().text;
    return constant({text, Origin::kTemplate});
  }

  void arguments(Expression& call) {
    separated(")", [&] {
      if (tokens_.sees("=", 1) || !call.keywords.empty()) {
        call.keywords.push_back(tokens_.take_name());
        tokens_.expect("=");
      }
      add(call, conditional());
    });
  }

  /// Reads items with commas between them, and maybe after them, up to `closer`.
  template <typename ReadItem>
  void separated(std::string_view closer, ReadItem read_item) {
    while (!tokens_.sees(closer)) {
      read_item();
      if (!tokens_.accept(",")) break;
    }
    tokens_.expect(closer);
  }

  Expression chain(Kind kind, Words symbols, Level next) {
    Expression result = (this->*next)();
    while (sees_any(symbols)) {
      const std::string& symbol = tokens_.take().text;
      result = node(kind, symbol, std::move(result), (this->*next)());
    }
    return result;
  }

  bool sees_any(Words words) const {
    return std::any_of(words.begin(), words.end(), [&](auto word) { return tokens_.sees(word); });
  }

  bool sees_comparison() const {
    return sees_any({"==", "!=", "<", "<=", ">", ">=", "in"}) ||
           (tokens_.sees("not") && tokens_.sees("in", 1));
  }

  bool sees_operand() const {
    const Token::Kind kind = tokens_.peek().kind;
    if (kind == Token::Kind::kName) return !sees_any({"and", "or", "if", "else", "is"});
    return kind == Token::Kind::kString || kind == Token::Kind::kNumber || sees_any({"[", "{"});
  }

  template <typename... Operands>
  Expression node(Kind kind, const std::string& name, Operands... operands) const {
    Expression result{.kind = kind, .name = name};
    (add(result, std::move(operands)), ...);
    return result;
  }

  void add(Expression& parent, Expression operand) const {
    parent.height = std::max(parent.height, operand.height + 1);
    check_nesting(parent.height);
    parent.operands.push_back(std::move(operand));
  }

  void check_nesting(std::size_t nesting) const {
    if (nesting > kMaxNesting)
      tokens_.fail(ErrorCode::kLimit, "an expression is nested too deeply");
  }

  TokenReader& tokens_;
  std::size_t depth_ = 0;
};

}  // namespace

Expression parse_expression(TokenReader& tokens) { return ExpressionParser(tokens).conditional(); }

Expression parse_tuple(TokenReader& tokens) { return ExpressionParser(tokens).tuple(); }

Expression parse_block_filters(TokenReader& tokens) {
  return ExpressionParser(tokens).block_filters();
}

Expression parse_loop_sequence(TokenReader& tokens) {
  return ExpressionParser(tokens).disjunction();
}

}  // namespace maskwright::model::jinja
