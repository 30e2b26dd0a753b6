#include "maskwright/compiler.h"

#include "engine/constraint_cache.h"
#include "engine/observed_compiler.h"
#include "fsm/json/automaton.h"
#include "grammar/lowering/schema_grammar.h"

namespace maskwright {
namespace {

/// With its length in front, so that different lists of parts never make the same key.
void add_part(std::string& key, std::string_view part) {
  key.append(std::to_string(part.size())).append(":").append(part);
}

}  // namespace

struct Compiler::Impl {
  std::shared_ptr<const fsm::TokenTables> tables;
  engine::ConstraintCache cache;

  Impl(std::shared_ptr<const fsm::TokenTables> vocabulary, std::size_t cache_bytes)
      : tables(std::move(vocabulary)), cache(cache_bytes) {}

  template <class MakeGrammar>
  Constraint compile(std::string key, MakeGrammar make_grammar) {
    return Constraint(cache.get(std::move(key), [&] {
      return std::make_shared<fsm::JsonAutomaton>(tables, make_grammar(tables->alphabet));
    }));
  }
};

Compiler::Compiler(const Vocabulary& vocabulary, std::size_t cache_bytes)
    : impl_(std::make_shared<Impl>(vocabulary.tables_, cache_bytes)) {}

Constraint Compiler::json_schema(std::string_view schema, const SchemaOptions& options) const {
  return engine::ObservedCompiler(*this, nullptr).json_schema(schema, options);
}

Constraint Compiler::regex(std::string_view pattern) const {
  return engine::ObservedCompiler(*this, nullptr).regex(pattern);
}

Constraint Compiler::choice(std::span<const std::string> choices) const {
  return engine::ObservedCompiler(*this, nullptr).choice(choices);
}

CacheStats Compiler::cache_stats() const { return impl_->cache.stats(); }

namespace engine {

Constraint ObservedCompiler::json_schema(std::string_view schema,
                                         const SchemaOptions& options) const {
  std::string key{'s',
                  static_cast<char>(options.key_order),
                  static_cast<char>(options.assert_formats),
                  static_cast<char>(options.default_dialect),
                  static_cast<char>(options.whitespace),
                  static_cast<char>(options.indent),
                  static_cast<char>(options.extra_keys),
                  static_cast<char>(options.leading_space)};
  add_part(key, schema);
  for (const auto& [uri, text] : options.resources) {
    add_part(key, uri);
    add_part(key, text);
  }
  return compiler_->impl_->compile(std::move(key), [&](const grammar::Alphabet& alphabet) {
    return grammar::grammar_from_schema(schema, options, alphabet, observer_);
  });
}

Constraint ObservedCompiler::regex(std::string_view pattern) const {
  return compiler_->impl_->compile(
      std::string("r").append(pattern), [&](const grammar::Alphabet& alphabet) {
        return grammar::grammar_from_regex(pattern, alphabet, observer_);
      });
}

Constraint ObservedCompiler::choice(std::span<const std::string> choices) const {
  std::string key = "c";
  for (const std::string& choice : choices) add_part(key, choice);
  return compiler_->impl_->compile(std::move(key), [&](const grammar::Alphabet& alphabet) {
    return grammar::grammar_from_choices(choices, alphabet, observer_);
  });
}

std::size_t ObservedCompiler::min_tokens(const Constraint& constraint) const {
  constraint.automaton_->witness(observer_);
  return constraint.min_tokens();
}

}  // namespace engine
}  // namespace maskwright
