// The normal form that a JSON Schema compiles to. (GBNF and Lark compile to a Cfg.)
//
// A node is a set of values: a union of alternatives, each of one JSON type and free of negation.
// `{"type": ["string", "array"], "items": {"enum": [1, 2]}}` is a node with a pattern for any
// string, and an array rule whose items are a second node. That one has the words `1` and `2`.
//
// Invariant: every alternative that a node lists has a value, and so has every node that an
// alternative mentions. So a text that still follows some alternative can always be completed.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "grammar/text/literal_set.h"
#include "grammar/text/spelling.h"
#include "grammar/text/text_set.h"
#include "grammar/values/alphabet.h"
#include "grammar/values/conditions.h"
#include "grammar/values/embedding.h"
#include "maskwright/schema_options.h"
#include "maskwright/warning.h"

namespace maskwright::grammar {

using NodeId = std::uint32_t;
/// An index into the Grammar's list of the kind that the context names.
using RuleId = std::uint32_t;
inline constexpr std::uint32_t kNone = ~0U;

/// The texts of a TextSet, in one spelling.
struct PatternRule {
  TextSet set;
  Spelling spelling;
  /// Every string that can be written and has the right length.
  bool is_any_text;
  /// Every prefix that can end at all can do so in infinitely many ways.
  bool is_endless;
  ShortestEndings endings;
  /// By how many characters a shortest ending can exceed those that the minimum length still asks
  /// for, in any state after the first character. kUnbounded if some state cannot reach the
  /// minimum.
  std::uint32_t overshoot;

  /// The characters still missing from the minimum after `count`.
  std::uint32_t owed(std::uint32_t count) const {
    return set.length.min - std::min(set.length.min, count);
  }
  /// Whether a text that is in `state` after `count` characters can end within the lengths.
  bool can_end(DfaState state, std::uint32_t count) const {
    if (state == kDead) return false;
    const std::uint32_t more = endings(state, owed(count));
    return more != kUnbounded && std::uint64_t{count} + more <= set.length.max;
  }
  /// Whether any `more` characters can follow the first `count`.
  bool has_room_for_any(std::uint32_t count, std::uint32_t more) const {
    return is_any_text && std::uint64_t{count} + more <= set.length.max;
  }
  bool ends_here(DfaState state, std::uint32_t count) const {
    return set.dfa->is_accepting(state) && count >= set.length.min;
  }
  std::size_t memory_bytes() const {
    return sizeof(*this) + set.dfa->memory_bytes() + sizeof(std::uint32_t) * endings.cells();
  }
};

/// An automaton over items. Every state can reach an accepting one.
struct ArrayRule {
  struct Edge {
    NodeId item;
    std::uint32_t next;
    /// For an item that is required and must be unique: a length in bytes within which one can be
    /// found that differs from the earlier items. kUnbounded if there may be none.
    std::uint32_t distinct_bytes = 0;
    /// For an array with `contains`: the most earlier items that could equal this one, or
    /// kUnbounded.
    std::uint32_t rivals = kUnbounded;
  };
  struct State {
    std::vector<Edge> edges;
    bool is_accepting = false;
  };

  std::vector<State> states;
  /// Bounds on the number of items, which the matcher enforces by counting. They are set only if
  /// the states are a chain that ends in a loop. The minimum is set only if it is longer than the
  /// chain.
  CountRange count;
  /// Beneath such an array each value has one spelling, but for the trailing zeros of a number.
  bool is_unique = false;
  /// Edge::distinct_bytes, for each item that `count.min` requires of the final loop.
  std::vector<std::uint32_t> looped_distinct_bytes;
  bool has_tally = false;         ///< It has a `contains`. Otherwise the states are a chain.
  bool has_exact_rivals = false;  ///< Edge::rivals is a count, and not only a bound.
  bool is_styled = false;         ///< See Embedding.
};

struct ObjectRule {
  struct Member {
    std::uint32_t name;  ///< An index into `names`.
    NodeId value;
    bool required;
  };
  /// Keys that are not among `names`.
  struct Region {
    RuleId keys;
    NodeId value;
    std::uint32_t capacity;  ///< How many such keys there are, up to kPlenty.
    bool required;           ///< Takes at least one key. Only these overlap other regions.
  };
  static constexpr std::uint32_t kPlenty = 1U << 30U;

  /// Spelled canonically, or as the style has them. A name without a member is forbidden.
  LiteralSet names;
  std::vector<std::uint32_t> member_of_name;
  /// The first `ordered` come in that order. The rest, and the regions, follow in any order.
  std::vector<Member> members;
  std::uint32_t ordered = 0;
  /// If so, the unordered keys may also come before and among the ordered ones. The ordered ones
  /// are then all required.
  bool interleaves = false;
  /// For each place up to `ordered`, the first required member from there on, or `ordered`.
  std::vector<std::uint32_t> next_required;
  std::vector<Region> regions;  ///< The required ones are first.
  CountRange count;
  std::uint32_t required = 0;  ///< Members and regions.
  std::uint32_t capacity = 0;  ///< The most keys that an object can have, up to kPlenty.
  bool is_styled = false;      ///< See Embedding.
  /// With any, no region is required, and `count` asks for nothing that `required` does not.
  Conditions conditions;

  /// Whether no region is required, and each alone has enough keys for the minimum.
  bool has_keys_to_spare() const {
    return std::ranges::all_of(regions, [&](const Region& region) {
      return !region.required && region.capacity >= count.min;
    });
  }
};

/// The strings, or the bare words, of a node.
struct Lexemes {
  RuleId literals = kNone;
  std::vector<RuleId> patterns;

  bool is_empty() const { return literals == kNone && patterns.empty(); }
};

struct Node {
  Lexemes strings;  ///< Without their quotes.
  Lexemes words;    ///< Numbers, true, false and null.
  std::vector<RuleId> arrays;
  std::vector<RuleId> objects;
  bool has_raw_strings = false;

  bool is_empty() const {
    return strings.is_empty() && words.is_empty() && arrays.empty() && objects.empty();
  }
};

struct Grammar {
  static constexpr NodeId kRoot = 0;

  Whitespace whitespace = Whitespace::kFlexible;
  std::uint32_t indent = 0;
  bool leading_space = false;
  Embedding::Styled styled = Embedding::Styled::kNowhere;
  std::uint32_t most_blanks = kUnbounded;
  bool pads_items = false;  ///< Whether a number beneath a unique array can have trailing zeros.
  std::bitset<256> bytes;   ///< Those that the output may hold.
  std::vector<Node> nodes;
  std::vector<LiteralSet> literals;
  std::vector<PatternRule> patterns;
  std::vector<ArrayRule> arrays;
  std::vector<ObjectRule> objects;
  std::vector<Narrowing> narrowings;
  std::vector<Warning> warnings;

  std::size_t memory_bytes() const;
};

}  // namespace maskwright::grammar
