#include "model/jinja/parser.h"

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <utility>

#include "model/jinja/expression_parser.h"
#include "model/jinja/limits.h"
#include "model/jinja/token_reader.h"

namespace maskwright::model::jinja {
namespace {

/// What encloses a block.
struct Place {
  std::size_t depth = 0;
  bool in_loop = false;
  bool in_top_scope = true;
};

class Parser {
 public:
  explicit Parser(std::string_view source) : tokens_(lex(source)) {}

  /// Reads up to the name of a tag among `enders`, or without any to the end of the source.
  Block block(std::initializer_list<std::string_view> enders, Place place) {
    if (++place.depth > kMaxNesting)
      tokens_.fail(ErrorCode::kLimit, "blocks are nested too deeply");
    Block statements;
    while (tokens_.peek().kind != Token::Kind::kEnd) {
      const Token& token = tokens_.take();
      Statement statement{.line = token.line};
      if (token.kind == Token::Kind::kText) {
        statement.expressions.push_back({.constant = {token.text, Origin::kTemplate}});
      } else if (token.kind == Token::Kind::kOpenOutput) {
        statement.expressions.push_back(parse_expression(tokens_));
        close();
      } else if (std::any_of(enders.begin(), enders.end(),
                             [&](auto ender) { return tokens_.sees(ender); })) {
        return statements;
      } else {
        tag(statement, place);
        close();
      }
      statements.push_back(std::move(statement));
    }
    if (!std::empty(enders)) tokens_.expected("'" + std::string(*std::rbegin(enders)) + "'");
    return statements;
  }

 private:
  void close() {
    if (tokens_.peek().kind != Token::Kind::kClose) tokens_.expected("the end of the tag");
    tokens_.take();
  }

  /// Closes the current tag, and reads a block of the statement. Returns the tag that ends it.
  const std::string& body(Statement& statement, std::initializer_list<std::string_view> enders,
                          Place place) {
    close();
    statement.blocks.push_back(block(enders, place));
    return tokens_.take_name();
  }

  void tag(Statement& statement, Place place) {
    const std::string& name = tokens_.take_name();
    if (name == "if") {
      conditional(statement, place);
    } else if (name == "for") {
      loop(statement, place);
    } else if (name == "set") {
      assignment(statement, place);
    } else if (name == "macro") {
      macro(statement, place);
    } else if ((name == "break" || name == "continue") && place.in_loop) {
      statement.kind = name == "break" ? Statement::Kind::kBreak : Statement::Kind::kContinue;
    } else if (name == "filter") {
      statement.expressions.push_back(parse_block_filters(tokens_));
      body(statement, {"endfilter"}, {place.depth, false, false});
    } else if (name == "with") {
      with(statement, place);
    } else if (name == "generation" || name == "raw") {
      // The first marks the assistant's text for training. Both render as a bare else does.
      statement.kind = Statement::Kind::kIf;
      body(statement, {name == "raw" ? "endraw" : "endgeneration"}, place);
    } else {
      tokens_.fail(ErrorCode::kUnsupported, "the tag '" + name + "' is not supported here");
    }
  }

  void conditional(Statement& statement, Place place) {
    statement.kind = Statement::Kind::kIf;
    std::string ender = "elif";
    while (ender == "elif") {
      statement.expressions.push_back(parse_expression(tokens_));
      ender = body(statement, {"elif", "else", "endif"}, place);
    }
    if (ender == "else") body(statement, {"endif"}, place);
  }

  void loop(Statement& statement, Place place) {
    statement.kind = Statement::Kind::kFor;
    targets(statement);
    tokens_.expect("in");
    statement.expressions.push_back(parse_loop_sequence(tokens_));
    if (tokens_.accept("if")) statement.expressions.push_back(parse_expression(tokens_));
    if (body(statement, {"else", "endfor"}, {place.depth, true, false}) == "else") {
      body(statement, {"endfor"}, {place.depth, place.in_loop, false});
    }
  }

  void assignment(Statement& statement, Place place) {
    statement.kind = Statement::Kind::kSet;
    targets(statement);
    if (statement.names.size() == 1 && tokens_.accept(".")) {
      statement.kind = Statement::Kind::kSetAttribute;
      statement.names.push_back(tokens_.take_name());
    }
    if (tokens_.accept("=")) {
      statement.expressions.push_back(parse_tuple(tokens_));
    } else {
      if (tokens_.accept("|")) statement.expressions.push_back(parse_block_filters(tokens_));
      body(statement, {"endset"}, {place.depth, false, false});
    }
  }

  void with(Statement& statement, Place place) {
    statement.kind = Statement::Kind::kWith;
    for (bool has_more = tokens_.sees("=", 1); has_more; has_more = tokens_.accept(",")) {
      statement.names.push_back(tokens_.take_name());
      tokens_.expect("=");
      statement.expressions.push_back(parse_expression(tokens_));
    }
    body(statement, {"endwith"}, {place.depth, place.in_loop, false});
  }

  void macro(Statement& statement, Place place) {
    statement.kind = Statement::Kind::kMacro;
    statement.is_local = !place.in_top_scope;
    statement.names.push_back(tokens_.take_name());
    tokens_.expect("(");
    while (!tokens_.sees(")")) {
      statement.names.push_back(tokens_.take_name());
      statement.expressions.push_back(tokens_.accept("=") ? parse_expression(tokens_)
                                                          : Expression());
      if (!tokens_.accept(",")) break;
    }
    tokens_.expect(")");
    body(statement, {"endmacro"}, {place.depth, false, false});
  }

  void targets(Statement& statement) {
    const bool parenthesized = tokens_.accept("(");
    statement.names.push_back(tokens_.take_name());
    while (tokens_.accept(",")) statement.names.push_back(tokens_.take_name());
    if (parenthesized) tokens_.expect(")");
  }

  TokenReader tokens_;
};

}  // namespace

Block parse(std::string_view source) { return Parser(source).block({}, {}); }

}  // namespace maskwright::model::jinja
