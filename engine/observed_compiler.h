// A Compiler's calls, with an observer of their work.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "grammar/base/work_meter.h"
#include "maskwright/compiler.h"

namespace maskwright::fsm {
struct TokenTexts;
}

namespace maskwright::engine {

struct ReplyParts;

/// The constraint on a text that is an argument of a JSON call. See text_argument.h.
struct TextArgument {
  Constraint constraint;
  bool is_escaped = false;  ///< Whether the text is written as the inside of a JSON string.
};

/// It shares the compiler's cache, and a hit takes no work.
class ObservedCompiler {
 public:
  /// Both must outlive this. The observer may be null.
  ObservedCompiler(const Compiler& compiler, grammar::WorkObserver* observer)
      : compiler_(&compiler), observer_(observer) {}

  Constraint json_schema(std::string_view schema, const SchemaOptions& options) const;
  Constraint regex(std::string_view pattern) const;
  Constraint choice(std::span<const std::string> choices) const;
  Constraint structural_tag(std::string_view tag) const;
  Constraint grammar(std::string_view text, Notation syntax) const;
  Constraint substring(std::string_view text) const;
  /// A call's arguments. The style is what grammar::read_style() takes.
  Constraint arguments(std::string_view schema, SchemaOptions options,
                       std::string_view style) const;
  /// The pattern is in Rust's dialect. Without `escapes`, the text is written as it is.
  TextArgument regex_argument(std::string_view pattern, bool escapes = true) const;
  TextArgument lark_argument(std::string_view text, bool escapes = true) const;
  /// It is not cached: the constraints in it are, and the rest takes microseconds.
  Constraint reply(const ReplyParts& parts) const;
  const fsm::TokenTexts& tokens() const;
  /// The first call for a constraint searches for a short document, which is work like a compile's.
  std::size_t min_tokens(const Constraint& constraint) const;
  /// As Constraint::explain(), which can take minutes under an ambiguous grammar.
  std::optional<Rejection> explain(const Constraint& constraint, std::string_view text) const;

 private:
  template <class Read>
  TextArgument text_argument(char kind, std::string_view source, bool escapes, Read read) const;

  const Compiler* compiler_;
  grammar::WorkObserver* observer_;
};

}  // namespace maskwright::engine
