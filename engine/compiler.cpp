#include "maskwright/compiler.h"

#include "engine/compile_rules.h"
#include "engine/constraint_cache.h"
#include "engine/observed_compiler.h"
#include "engine/reply_rules.h"
#include "engine/styled_arguments.h"
#include "engine/text_argument.h"
#include "fsm/rules/vocabulary_names.h"
#include "grammar/lowering/schema_grammar.h"
#include "grammar/notations/grammar_rules.h"
#include "grammar/notations/read_grammar.h"
#include "grammar/notations/structural_tag.h"

namespace maskwright {
namespace {

/// With its length in front, so that different lists of parts never make the same key.
void add_part(std::string& key, std::string_view part) {
  key.append(std::to_string(part.size())).append(":").append(part);
}

std::string key_of(std::string_view schema, const SchemaOptions& options,
                   const grammar::Embedding& embedding) {
  std::string key{'s',
                  static_cast<char>(options.key_order),
                  static_cast<char>(options.assert_formats),
                  static_cast<char>(options.default_dialect),
                  static_cast<char>(options.whitespace),
                  static_cast<char>(options.indent),
                  static_cast<char>(options.extra_keys),
                  static_cast<char>(options.leading_space)};
  add_part(key, schema);
  add_part(key, embedding.key());
  for (const auto& [uri, text] : options.resources) {
    add_part(key, uri);
    add_part(key, text);
  }
  return key;
}

}  // namespace

struct Compiler::Impl {
  std::shared_ptr<const fsm::TokenTables> tables;
  engine::ConstraintCache cache;

  Impl(std::shared_ptr<const fsm::TokenTables> vocabulary, std::size_t cache_bytes)
      : tables(std::move(vocabulary)), cache(cache_bytes) {}

  engine::ConstraintCache::AutomatonPtr compile_schema(std::string_view schema,
                                                       const SchemaOptions& options,
                                                       const grammar::Embedding& embedding,
                                                       grammar::WorkObserver* observer) {
    return cache.get(key_of(schema, options, embedding), [&] {
      return std::make_shared<fsm::JsonAutomaton>(
          tables,
          grammar::grammar_from_schema(schema, options, tables->alphabet, observer, embedding));
    });
  }

  /// Compiles rules_from(input..., the tokens, an observer).
  template <class RulesFrom, class... Input>
  engine::ConstraintCache::AutomatonPtr compile_rules(std::string key,
                                                      grammar::WorkObserver* observer,
                                                      RulesFrom rules_from, Input... input) {
    const auto read_rules = [&](const grammar::TokenNames& tokens, grammar::WorkObserver* work) {
      return rules_from(input..., tokens, work);
    };
    const auto compile_leaf = [&](auto&&... arguments) {
      return std::static_pointer_cast<const fsm::JsonAutomaton>(compile_schema(arguments...));
    };
    return cache.get(std::move(key), [&] {
      return engine::compile_rules(read_rules, tables, compile_leaf, observer);
    });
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

Constraint Compiler::structural_tag(std::string_view tag) const {
  return engine::ObservedCompiler(*this, nullptr).structural_tag(tag);
}

Constraint Compiler::grammar(std::string_view text, Notation syntax) const {
  return engine::ObservedCompiler(*this, nullptr).grammar(text, syntax);
}

Constraint Compiler::substring(std::string_view text) const {
  return engine::ObservedCompiler(*this, nullptr).substring(text);
}

CacheStats Compiler::cache_stats() const { return impl_->cache.stats(); }

namespace engine {

Constraint ObservedCompiler::json_schema(std::string_view schema,
                                         const SchemaOptions& options) const {
  return Constraint(compiler_->impl_->compile_schema(schema, options, {}, observer_));
}

Constraint ObservedCompiler::structural_tag(std::string_view tag) const {
  return Constraint(compiler_->impl_->compile_rules(std::string("t").append(tag), observer_,
                                                    grammar::rules_from_structural_tag, tag));
}

Constraint ObservedCompiler::grammar(std::string_view text, Notation syntax) const {
  return Constraint(
      compiler_->impl_->compile_rules(std::string{'g', static_cast<char>(syntax)}.append(text),
                                      observer_, grammar::rules_from_grammar, text, syntax));
}

Constraint ObservedCompiler::substring(std::string_view text) const {
  return Constraint(compiler_->impl_->compile_rules(std::string("q").append(text), observer_,
                                                    grammar::rules_from_substrings, text));
}

Constraint ObservedCompiler::regex(std::string_view pattern) const {
  return Constraint(compiler_->impl_->compile_rules(std::string("r").append(pattern), observer_,
                                                    grammar::rules_from_regex, pattern));
}

Constraint ObservedCompiler::choice(std::span<const std::string> choices) const {
  std::string key = "c";
  for (const std::string& choice : choices) add_part(key, choice);
  return Constraint(compiler_->impl_->compile_rules(std::move(key), observer_,
                                                    grammar::rules_from_choices, choices));
}

Constraint ObservedCompiler::arguments(std::string_view schema, SchemaOptions options,
                                       std::string_view style) const {
  const grammar::Style read = grammar::read_style(style);
  if (read.family == grammar::Style::Family::kJson) return json_schema(schema, options);
  options.whitespace = Whitespace::kFlexible;
  options.leading_space = false;
  const grammar::Embedding embedding = embedding_of_arguments(read);
  Compiler::Impl& impl = *compiler_->impl_;
  return Constraint(impl.cache.get("p" + key_of(schema, options, embedding), [&] {
    const auto leaf = std::static_pointer_cast<const fsm::JsonAutomaton>(
        impl.compile_schema(schema, options, embedding, observer_));
    grammar::Rules rules = rules_of_arguments(read, fsm::VocabularyNames(*impl.tables));
    rules.narrowings.assign(leaf->narrowings().begin(), leaf->narrowings().end());
    rules.warnings.assign(leaf->warnings().begin(), leaf->warnings().end());
    return std::make_shared<fsm::RulesAutomaton>(impl.tables, std::move(rules), std::vector{leaf});
  }));
}

/// The source is read on a cache hit too, to tell how the text is written.
template <class Read>
TextArgument ObservedCompiler::text_argument(char kind, std::string_view source, bool escapes,
                                             Read read) const {
  grammar::GrammarSyntax syntax = [&] {
    grammar::WorkMeter work(observer_);
    return read(source, work);
  }();
  const bool is_escaped = escapes && can_be_escaped(syntax);
  const auto rules_from = [&](const grammar::TokenNames& tokens, grammar::WorkObserver* work) {
    return rules_of_argument(std::move(syntax), source, is_escaped, tokens, work);
  };
  return {Constraint(compiler_->impl_->compile_rules(
              std::string{is_escaped ? 'a' : 'b', kind}.append(source), observer_, rules_from)),
          is_escaped};
}

TextArgument ObservedCompiler::regex_argument(std::string_view pattern, bool escapes) const {
  return text_argument('r', pattern, escapes, syntax_of_regex);
}

TextArgument ObservedCompiler::lark_argument(std::string_view text, bool escapes) const {
  return text_argument('l', text, escapes, [](std::string_view source, grammar::WorkMeter& work) {
    return read_grammar(source, Notation::kLark, work);
  });
}

Constraint ObservedCompiler::reply(const ReplyParts& parts) const {
  return Constraint(compile_reply(parts, compiler_->impl_->tables,
                                  [](const Constraint& part) { return part.automaton_; }));
}

const fsm::TokenTexts& ObservedCompiler::tokens() const { return *compiler_->impl_->tables; }

std::size_t ObservedCompiler::min_tokens(const Constraint& constraint) const {
  constraint.automaton_->witness(observer_);
  return constraint.min_tokens();
}

}  // namespace engine
}  // namespace maskwright
