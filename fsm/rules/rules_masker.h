// Works out the tokens that are allowed after some items, without trying each.
//
// A token either stays inside the terminal that it starts in, or crosses into the next. For the
// first kind, a text or a JSON value has ready-made sets, from which the few tokens that would
// complete a banned marker are removed. The second kind is found by stepping a trie of tokens, but
// only a small part of it:
//
//   - a literal follows the vocabulary's trie along its own bytes;
//   - a JSON container has a small trie of the tokens that close it (value_exits.h);
//   - a pattern skips the subtrees that hold no byte which could follow it;
//   - a grammar's parser lists the nodes at which a token can leave its text;
//   - free text needs none, since it takes those tokens anyway. Where a token crosses into free
//     text, as `>Hello` does, the whole subtree is taken.
//
// Items are alternatives, so each adds terms of its own to the recipe.
#pragma once

#include "fsm/rules/item_costs.h"
#include "fsm/text/recipe.h"

namespace maskwright::fsm {

class RulesMasker {
 public:
  /// It leaves things in the recogniser's arenas, for the caller to restore.
  RulesMasker(Recogniser& recogniser, CostLimit limit, Recipe& recipe)
      : recogniser_(recogniser),
        costs_(recogniser),
        automaton_(recogniser.automaton()),
        tables_(automaton_.tables()),
        limit_(limit),
        recipe_(recipe) {}

  /// Returns whether the limit may have left out a token.
  bool add_tokens_after(Items items);

 private:
  using Node = TokenTrie::Node;

  // What each kind of terminal needs.
  void add_literal(const Item& item);
  void follow_literals(const Item& item, const Node& node, grammar::LiteralRange range,
                       std::uint32_t read);
  void add_text(const Item& item, Items open);
  ByteSet bytes_after(const Item& text, Items open) const;
  void add_unfinished_character(const Item& item);
  void add_controls(const Item& item, const Node& node, const Item& named);
  bool add_grammar_text(const Item& item);
  void add_value_text(const Item& item);
  void add_value_exits(const Item& item);
  void keep_markers_out(const Item& item, bool has_controls);
  template <class Visit>
  void for_each_completer(const TokenTrie& trie, const Item& item, Visit visit) const;
  bool takes_any_text(const Item& item, std::uint32_t chars) const;

  // Stepping tries.
  void add_if_allowed(Items items, TokenId token, std::size_t depth);
  void visit(const TokenTrie& trie, const Node& node, Items items, std::size_t depth);
  void walk(const TokenTrie& trie, const Node& node, Items open, std::size_t depth);
  void take_subtree(const Node& node, Items open, const Item& free_text, std::size_t depth);
  void add_crossing(const Item& item, const ByteSet& after);
  void cross_below(const TokenTrie& trie, const Node& node, const Item& item, const ByteSet& after,
                   ByteClasses classes_after, std::size_t depth);

  Recogniser& recogniser_;
  ItemCosts costs_;
  const RulesAutomaton& automaton_;
  const TokenTables& tables_;
  CostLimit limit_;
  Recipe& recipe_;
};

}  // namespace maskwright::fsm
