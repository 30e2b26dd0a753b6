// Turns schemas, regexes, choices, grammars and structural tags into constraints for one
// vocabulary.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "maskwright/constraint.h"
#include "maskwright/error.h"
#include "maskwright/grammar_notation.h"
#include "maskwright/schema_options.h"
#include "maskwright/vocabulary.h"

namespace maskwright {

namespace engine {
class ObservedCompiler;
}

/// The first three count from the Compiler's creation.
struct CacheStats {
  std::size_t hits = 0;    ///< Calls that found their constraint compiled, or being compiled.
  std::size_t misses = 0;  ///< Calls that compiled, whether or not they succeeded.
  std::size_t evictions = 0;
  std::size_t entries = 0;
  std::size_t bytes = 0;  ///< As of the last compile call: constraints grow while they are used.
  std::size_t max_bytes = 0;
};

/// A handle: cheap to copy, and safe to share between threads. Recent constraints are cached, up
/// to `cache_bytes`. Every compile throws ConstraintError for what it cannot enforce.
class Compiler {
 public:
  static constexpr std::size_t kDefaultCacheBytes = std::size_t{256} << 20U;

  explicit Compiler(const Vocabulary& vocabulary, std::size_t cache_bytes = kDefaultCacheBytes);

  /// The output is a JSON document that is valid under `schema`, which is JSON text.
  Constraint json_schema(std::string_view schema, const SchemaOptions& options = {}) const;

  /// The whole output matches `pattern`, in ECMA-262 syntax.
  Constraint regex(std::string_view pattern) const;

  /// The output is one of `choices`.
  Constraint choice(std::span<const std::string> choices) const;

  /// The output has the format of `tag`, which is the JSON text of one of xgrammar's structural
  /// tags, new or legacy. Each of its schemas is cached by itself.
  Constraint structural_tag(std::string_view tag) const;

  /// The output is a text that a context-free grammar derives. Errors have a line and a column.
  Constraint grammar(std::string_view text, Notation syntax = Notation::kAuto) const;

  /// The output is a span of `text`, which may be empty.
  Constraint substring(std::string_view text) const;

  CacheStats cache_stats() const;

 private:
  friend class engine::ObservedCompiler;
  struct Impl;

  std::shared_ptr<Impl> impl_;
};

}  // namespace maskwright
