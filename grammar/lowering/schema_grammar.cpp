// The last stage of compiling a schema: shapes become the nodes of a Grammar.
//
// It starts from the root's conjunction and goes breadth first. Each conjunction that it reaches is
// lowered to a shape, which becomes a node, and the shape's children are queued. A conjunction that
// is met again reuses its node, so `{"items": {"$ref": "#"}}` gives a node that refers to itself.
//
// The grammar is then pruned (grammar/values/fixpoint.h), so that every alternative left has a
// value.
#include "grammar/lowering/schema_grammar.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "grammar/lowering/array_automaton.h"
#include "grammar/lowering/extra_keys.h"
#include "grammar/lowering/lookalikes.h"
#include "grammar/lowering/lowering.h"
#include "grammar/lowering/rule_circuit.h"
#include "grammar/lowering/unwritable.h"
#include "grammar/schema/reader.h"
#include "grammar/values/embedded_text.h"
#include "grammar/values/fixpoint.h"
#include "grammar/values/lexeme_builder.h"
#include "grammar/values/unique_items.h"

namespace maskwright::grammar {
namespace {

constexpr std::string_view kLacksEscapes =
    "in this style, a constrained string holds no backslash, and no quote of the kind around it";
constexpr std::string_view kHoldsAMarker = "a string or a key holds a marker that is banned here";
constexpr std::string_view kNotAKey = "a key cannot be written in this argument style";
constexpr std::string_view kLooksLikeAnotherType =
    "raw strings that a parser would read as another type are not generated";

/// How much of a value an argument style writes.
enum class Styling : std::uint8_t { kNone, kStrings, kAlsoContainers, kOnlyAnObject, kCount };

/// What a node is made from.
struct NodeKey {
  ConjunctionId conjunction;
  bool is_compared;  // It lies beneath an array of unique items.
  Styling styling;

  std::size_t slot() const {
    const std::size_t plain = 2 * std::size_t{conjunction} + (is_compared ? 1 : 0);
    return plain * static_cast<std::size_t>(Styling::kCount) + static_cast<std::size_t>(styling);
  }
};

/// Finding a key that is not taken yet is quadratic in the characters that it needs.
bool may_need_long_text(const TextSet& keys, WorkMeter& work) {
  work.spend(keys.dfa->size());
  std::uint32_t most = 0;
  for (DfaState state = 0; state < keys.dfa->size(); ++state)
    most = std::max(most, keys.dfa->shortest(state));
  return std::max(most, keys.length.min) > limits::kUnnamedKeyLength;
}

/// How far the options about keys are applied. If the schema does not compile at one level, the
/// next is tried.
enum class KeyRules : std::uint8_t {
  kAll,
  kOutsideUniqueItems,  ///< Items may need extra keys to differ from one another.
  kOrderOnly,           ///< It takes no more work than the default options do.
};

class SchemaGrammarBuilder {
 public:
  SchemaGrammarBuilder(std::string_view schema, const SchemaOptions& options,
                       const Embedding& embedding, KeyRules key_rules, const Alphabet& alphabet,
                       WorkObserver* observer)
      : options_(options),
        embedding_(embedding),
        key_rules_(key_rules),
        alphabet_(alphabet),
        work_(observer),
        resources_(schema, options),
        graph_(read_schemas(resources_, options, warnings_, work_)) {}

  Grammar build() && {
    choose_whitespace();
    node_for({lowering_.root(), false, root_styling()});
    NodeId culprit = kNone;
    try {
      while (grammar_.nodes.size() < keys_.size()) {
        current_ = keys_[grammar_.nodes.size()];
        grammar_.nodes.push_back(node(lowering_.shape(current_.conjunction)));
      }
      const auto on_narrowed = [&](NodeId id) {
        report({&lowering_.source(keys_[id].conjunction),
                "an array might run out of distinct items before its minimum"});
      };
      current_ = keys_[Grammar::kRoot];
      do {
        culprit = prune(grammar_, work_);
      } while (culprit == kNone && secure_unique_items(grammar_, on_narrowed, work_));
      if (culprit == kNone) warn_of_unwritable_properties();
    } catch (const ConstraintError& error) {
      if (!error.pointer().empty()) throw;
      resources_.fail(error.code(), lowering_.source(current_.conjunction), error.reason());
    }
    grammar_.warnings = warnings_.take();
    if (culprit == kNone) return std::move(grammar_);
    if (grammar_.narrowings.empty()) {
      resources_.fail(ErrorCode::kUnsatisfiable, lowering_.source(keys_[culprit].conjunction),
                      embedding_.is_object ? "no object satisfies the schema"
                                           : "no value satisfies the schema");
    }
    const Narrowing& first = grammar_.narrowings[0];
    throw ConstraintError(ErrorCode::kUnsupported, first.pointer,
                          "no valid value is left, since " + first.reason);
  }

 private:
  void choose_whitespace() {
    grammar_.bytes = alphabet_.bytes();
    grammar_.whitespace = options_.whitespace;
    grammar_.indent = options_.indent;
    grammar_.leading_space = options_.leading_space;
    grammar_.styled = embedding_.styled;
    grammar_.most_blanks = embedding_.most_blanks;
    if (options_.whitespace == Whitespace::kIndent && !alphabet_.can_write(" \n")) {
      throw ConstraintError(ErrorCode::kUnsupported, "", "the vocabulary cannot write an indent");
    }
  }

  void warn_of_unwritable_properties() {
    const auto lacks_a_name = [](const ObjectRule& rule) {
      return rule.members.size() < rule.names.size();
    };
    if (std::ranges::none_of(grammar_.objects, lacks_a_name)) return;
    std::vector<ObjectKeys> values;
    for (NodeId id = 0; id < grammar_.nodes.size(); ++id) {
      if (!grammar_.nodes[id].objects.empty()) values.push_back(keys_of(id));
    }
    for (const Json* property : unwritable_properties(graph_, values, work_))
      warnings_.add(*property, "this property can never be written: no value is left for it");
  }

  ObjectKeys keys_of(NodeId id) const {
    ObjectKeys keys{lowering_.declaring_schemas(keys_[id].conjunction)};
    for (const RuleId rule : grammar_.nodes[id].objects) {
      for (std::size_t name = 0; name < names_of_rule_[rule].size(); ++name) {
        const bool is_writable = grammar_.objects[rule].member_of_name[name] != kNone;
        (is_writable ? keys.writable : keys.forbidden).push_back(names_of_rule_[rule][name]);
      }
    }
    sort_unique(keys.writable);
    sort_unique(keys.forbidden);
    std::erase_if(keys.forbidden,
                  [&](NameId name) { return std::ranges::binary_search(keys.writable, name); });
    return keys;
  }

  Styling root_styling() const {
    if (embedding_.styled == Embedding::Styled::kNowhere) return Styling::kNone;
    return embedding_.is_object ? Styling::kOnlyAnObject : Styling::kAlsoContainers;
  }
  bool has_raw_strings() const { return current_.styling != Styling::kNone; }
  bool has_styled_containers() const { return current_.styling >= Styling::kAlsoContainers; }

  /// For a value in a container of the current node.
  NodeId node_for(ConjunctionId id, bool is_unique_item = false) {
    const Styling inner =
        embedding_.styled == Embedding::Styled::kAll ? Styling::kAlsoContainers : Styling::kStrings;
    return node_for({id, current_.is_compared || is_unique_item,
                     has_styled_containers() ? inner : Styling::kNone});
  }

  NodeId node_for(const NodeKey& key) {
    const std::size_t slot = key.slot();
    if (slot >= nodes_.size()) nodes_.resize(2 * slot + 1, kNone);
    if (nodes_[slot] == kNone) {
      nodes_[slot] = static_cast<NodeId>(keys_.size());
      keys_.push_back(key);
    }
    return nodes_[slot];
  }

  Node node(const Shape& shape) {
    for (const Loss& loss : shape.losses) report(loss);
    const bool is_object = current_.styling == Styling::kOnlyAnObject;
    Node result = is_object ? Node{} : Node{strings(shape), words(shape)};
    result.has_raw_strings = has_raw_strings();
    if (!shape.arrays.empty() && !is_object && can_write("[]")) {
      for (const ArrayShape& array : shape.arrays) add_array(array, result);
    }
    if (!shape.objects.empty() && can_write("{}")) add_objects(shape.objects, result);
    return result;
  }

  void add_objects(std::span<const ObjectShape> objects, Node& node) {
    std::vector<ObjectShape> closed;
    if (forbids_extra_keys()) {
      const auto has_rules = [](const ObjectShape& object) { return !object.rules.empty(); };
      if (std::ranges::any_of(objects, has_rules)) {
        closed.assign(objects.begin(), objects.end());
        for (ObjectShape& object : closed) lowering_.declare_keys_of_rules(object);
        objects = closed;
      }
      objects = closed = without_extra_keys(objects);
    }
    for (const ObjectShape& object : objects) {
      std::optional<RuleCircuit> circuit;
      if (!object.rules.empty() && alphabet_.can_write(",\":"))
        circuit = rule_circuit(object, lowering_, work_);
      if (circuit || object.rules.empty()) {
        add_object(object, node);
        if (circuit) add_conditions(*std::move(circuit), grammar_.objects.back());
        continue;
      }
      const Shape product = lowering_.multiplied(object);
      for (const Loss& loss : product.losses) report(loss);
      for (const ObjectShape& alternative : product.objects) add_object(alternative, node);
    }
  }

  /// For the rule that was added last.
  void add_conditions(RuleCircuit circuit, ObjectRule& rule) {
    std::map<NameId, const ObjectRule::Member*> members;
    for (const ObjectRule::Member& member : rule.members)
      members[names_of_rule_.back()[member.name]] = &member;
    for (const auto& [key, value, required] : circuit.tests) {
      const ObjectRule::Member& member = *members.at(key);
      rule.conditions.tests.push_back({member.name, node_for(value), member.value, required});
    }
    rule.conditions.circuit = std::move(circuit.circuit);
    rule.count = {rule.regions.empty() ? 0 : rule.count.min};  // The circuit has a closed one's.
  }

  bool forbids_extra_keys() const {
    return options_.extra_keys == ExtraKeys::kForbid && key_rules_ != KeyRules::kOrderOnly &&
           (key_rules_ == KeyRules::kAll || !current_.is_compared);
  }

  Lexemes strings(const Shape& shape) {
    if ((shape.types() & types::kString) == 0 || !can_write("\"")) return {};
    std::vector<std::string> texts;
    texts.reserve(shape.string_values.size());
    const Spelling spelling = has_raw_strings() ? Spelling::kBare : Spelling::kCanonical;
    const DfaPtr misread =
        has_raw_strings() && embedding_.has_untyped_strings ? lookalikes(shape, work_) : nullptr;
    for (const std::string_view text : shape.string_values) {
      if (misread && TextSet{misread}.contains(text)) {
        report(kLooksLikeAnotherType);
      } else if (is_allowed(text)) {
        texts.push_back(spell(text, spelling));
      }
    }
    Lexemes result{literals(std::move(texts))};
    for (TextSet wanted : shape.string_sets) {
      if (misread && !intersection(wanted, {misread}, work_).is_empty(work_)) {
        report(kLooksLikeAnotherType);
        wanted.dfa = difference(wanted.dfa, misread, work_);
        if (wanted.is_empty(work_)) continue;
      }
      const TextSet set = embedded_.allowed(wanted, current_.is_compared);
      const bool is_free = set.dfa == any_text() && !current_.is_compared && !has_raw_strings();
      if (set.dfa != wanted.dfa && set.is_empty(work_)) {
        report(kHoldsAMarker);
      } else {
        if (set.dfa != wanted.dfa && std::ranges::count(embedding_.banned, "\\") > 0)
          report(kLacksEscapes);
        add_pattern(set, is_free ? alphabet_.free_spelling() : spelling, result);
      }
    }
    return result;
  }

  Lexemes words(const Shape& shape) {
    Lexemes result;
    std::vector<std::string> texts;
    if ((shape.keywords & types::kNull) != 0) texts.emplace_back("null");
    if ((shape.keywords & types::kFalse) != 0) texts.emplace_back("false");
    if ((shape.keywords & types::kTrue) != 0) texts.emplace_back("true");
    for (const NumberValue& number : shape.number_values) add_number(number, texts);
    for (const NumberSet& set : shape.number_sets) add_numbers(set, result, texts);
    result.literals = literals(std::move(texts));
    return result;
  }

  void add_number(const NumberValue& number, std::vector<std::string>& texts) {
    static const Decimal largest("1.7976931348623157e308");
    if (number.value > largest || -number.value > largest)
      return report("a number is too large for a double");
    texts.push_back(number.value.to_string());
    work_.spend(10);
    if (number.written.empty() || number.written == texts.back()) return;
    if (current_.is_compared && !fully_padded(texts.back()).starts_with(number.written)) return;
    grammar_.pads_items = grammar_.pads_items || current_.is_compared;
    texts.emplace_back(number.written);
  }

  void add_numbers(const NumberSet& set, Lexemes& words, std::vector<std::string>& texts) {
    auto known = std::ranges::find(number_texts_, set, &std::pair<NumberSet, NumberTexts>::first);
    work_.spend(known - number_texts_.begin());
    try {
      if (known == number_texts_.end())
        known = number_texts_.insert(known, {set, number_texts(set, work_)});
    } catch (const ConstraintError&) {
      if (set.multiple_of.empty() || work_.is_exhausted()) throw;
      report("multipleOf has too many digits to generate every multiple");
      for (const Decimal& multiple : {Decimal(), set.multiple_of[0], -set.multiple_of[0]}) {
        if (set.contains(multiple)) add_number({multiple}, texts);
      }
      return;
    }
    if (known->second.is_partial) report("the numbers in range are too large or too long to write");
    TextSet spellings = known->second.texts;
    if (spellings.is_empty(work_)) return;
    if (current_.is_compared)
      spellings.dfa = intersection(spellings.dfa, comparable_numbers(), work_);
    if (spellings.is_empty(work_)) return report("the numbers in range are too long to compare");
    grammar_.pads_items = grammar_.pads_items || (current_.is_compared && !set.is_integer);
    add_pattern(spellings, Spelling::kBare, words);
  }

  void add_array(ArrayShape array, Node& node) {
    if (array.count.max > 1 && !can_write(",")) array.count.max = 1;
    if (const std::uint32_t most = std::max(limits::kCounted, array.count.min);
        !array.tallies.empty() && array.count.max != kUnbounded && array.count.max > most) {
      report("an array whose matching items are counted stops short of this maxItems");
      array.count.max = most;
    }
    if (array.count.is_empty()) return;
    ArrayRule rule = array_automaton(array, lowering_, work_);
    rule.is_styled = has_styled_containers();
    work_.spend(20 * rule.states.size());
    for (ArrayRule::State& state : rule.states) {
      for (ArrayRule::Edge& edge : state.edges) edge.item = node_for(edge.item, rule.is_unique);
    }
    node.arrays.push_back(static_cast<RuleId>(grammar_.arrays.size()));
    grammar_.arrays.push_back(std::move(rule));
  }

  void add_object(const ObjectShape& object, Node& node) {
    ObjectRule rule{.count = object.count, .is_styled = has_styled_containers()};
    if (rule.count.max > 1 && !can_write(",")) rule.count.max = 1;
    if (rule.count.max > 0 && !can_write("\":")) rule.count.max = 0;
    add_members(object, rule);
    for (const ObjectShape::Region& region : object.required_regions)
      add_region(region, true, object, rule);
    for (const ObjectShape::Region& region : object.regions)
      add_region(region, false, object, rule);
    if (!rule.regions.empty() && rule.count.min > rule.required) {
      (rule.has_keys_to_spare() ? limits::kUnnamedProperties : limits::kScarceProperties)
          .check(rule.count.min - rule.required);
    }
    node.objects.push_back(static_cast<RuleId>(grammar_.objects.size()));
    grammar_.objects.push_back(std::move(rule));
  }

  void add_members(const ObjectShape& object, ObjectRule& rule) {
    work_.spend(20 * object.members.size());
    std::vector<std::pair<std::string, const ObjectShape::Member*>> by_name;
    by_name.reserve(object.members.size());
    for (const ObjectShape::Member& member : object.members) {
      const std::string_view name = lowering_.name(member.name);
      by_name.emplace_back(
          rule.is_styled ? embedded_.spell_raw_key(name) : spell(name, Spelling::kCanonical),
          &member);
      work_.spend(2 * by_name.back().first.size());
    }
    std::ranges::sort(by_name);

    std::vector<bool> keeps_order(object.declared);  // By rank.
    rule.members.resize(object.declared);
    std::vector<std::string> names;
    names.reserve(by_name.size());
    std::vector<NameId>& ids = names_of_rule_.emplace_back();
    ids.reserve(by_name.size());
    for (auto& [name, member] : by_name) {
      const bool is_writable = member->value != kNothing && can_write(name) &&
                               is_allowed_key(lowering_.name(member->name));
      const ConjunctionId value = is_writable ? member->value : kNothing;
      ObjectRule::Member& added = member->rank == ObjectShape::kUndeclared
                                      ? rule.members.emplace_back()
                                      : rule.members[member->rank];
      added = {static_cast<std::uint32_t>(names.size()), node_for(value), member->required};
      if (member->required) ++rule.required;
      if (member->rank != ObjectShape::kUndeclared) keeps_order[member->rank] = is_ordered(*member);
      names.push_back(std::move(name));
      ids.push_back(member->name);
    }
    rule.names = LiteralSet(names);

    // Each member moves only past those that are in no order.
    for (std::uint32_t rank = 0; rank < object.declared; ++rank) {
      if (keeps_order[rank]) std::swap(rule.members[rule.ordered++], rule.members[rank]);
    }
    rule.interleaves = options_.key_order == KeyOrder::kRequired;
  }

  bool is_ordered(const ObjectShape::Member& member) const {
    if (options_.key_order != KeyOrder::kRequired) return options_.key_order == KeyOrder::kSchema;
    return key_rules_ == KeyRules::kOrderOnly ? member.required : member.is_demanded;
  }

  void add_region(const ObjectShape::Region& region, bool required, const ObjectShape& object,
                  ObjectRule& rule) {
    const RuleId keys = lexemes_.pattern(
        embedded_.allowed(rule.is_styled ? embedded_.raw_keys(region.keys) : region.keys, false),
        rule.is_styled ? Spelling::kBare : Spelling::kCanonical);
    if (required) ++rule.required;
    std::uint32_t capacity = 0;
    if (keys == kNone) {
      report(rule.is_styled ? kNotAKey : kCannotSpell);
    } else if (may_need_long_text(grammar_.patterns[keys].set, work_)) {
      report("keys that have no name and may have to be this long are not generated");
    } else {
      const TextSet& writable = grammar_.patterns[keys].set;
      capacity = writable.count(ObjectRule::kPlenty, work_);
      for (const ObjectShape::Member& member : object.members) {
        if (capacity < ObjectRule::kPlenty && writable.contains(lowering_.name(member.name)))
          --capacity;
      }
    }
    // With no more keys than the region has names, other keys cannot use it up.
    if (required && capacity < std::min(rule.count.max, ObjectRule::kPlenty)) {
      report("the number of properties is capped, so that a required kind of key cannot run out");
      rule.count.max = capacity;
    }
    if (capacity > 0) rule.regions.push_back({keys, node_for(region.value), capacity, required});
  }

  RuleId literals(std::vector<std::string> texts) {
    std::erase_if(texts, [&](const std::string& text) { return !can_write(text); });
    return lexemes_.literals(std::move(texts));
  }

  void add_pattern(const TextSet& texts, Spelling spelling, Lexemes& lexemes) {
    const RuleId rule = lexemes_.pattern(texts, spelling);
    if (rule == kNone) return report(kCannotSpell);
    if (std::ranges::count(lexemes.patterns, rule) == 0) lexemes.patterns.push_back(rule);
  }

  // Each of these three reports a narrowing when it returns false.

  bool is_allowed(std::string_view text) {
    if (embedded_.allows(text)) return true;
    report(kHoldsAMarker);
    return false;
  }

  bool is_allowed_key(std::string_view name) {
    if (!has_styled_containers() || embedded_.allows_raw_key(name)) return is_allowed(name);
    report(kNotAKey);
    return false;
  }

  bool can_write(std::string_view bytes) {
    if (alphabet_.can_write(bytes)) return true;
    report(kCannotSpell);
    return false;
  }

  void report(std::string_view reason) {
    report({&lowering_.source(current_.conjunction), reason});
  }
  void report(const Loss& loss) {
    if (!reported_.insert(loss).second) return;
    grammar_.narrowings.push_back({resources_.pointer(*loss.source), std::string(loss.reason)});
    work_.spend(grammar_.narrowings.back().pointer.size());
  }

  const SchemaOptions& options_;
  const Embedding& embedding_;
  KeyRules key_rules_;
  const Alphabet& alphabet_;
  WorkMeter work_;
  Resources resources_;
  SchemaWarnings warnings_{resources_};
  SchemaGraph graph_;
  Lowering lowering_{graph_, resources_, key_rules_ != KeyRules::kOrderOnly, work_};
  Grammar grammar_;
  LexemeBuilder lexemes_{grammar_, alphabet_, work_};
  EmbeddedText embedded_{embedding_, work_};

  std::vector<NodeId> nodes_;                       // By key.
  std::vector<NodeKey> keys_;                       // By node.
  std::vector<std::vector<NameId>> names_of_rule_;  // As each object rule's names are sorted.
  NodeKey current_{kAnything, false, Styling::kNone};
  std::vector<std::pair<NumberSet, NumberTexts>> number_texts_;
  std::set<Loss> reported_;
};

}  // namespace

Grammar grammar_from_schema(std::string_view schema, const SchemaOptions& options,
                            const Alphabet& alphabet, WorkObserver* observer,
                            const Embedding& embedding) {
  const auto build = [&](KeyRules rules) {
    return SchemaGrammarBuilder(schema, options, embedding, rules, alphabet, observer).build();
  };
  const bool forbids = options.extra_keys == ExtraKeys::kForbid;
  if (!forbids && options.key_order != KeyOrder::kRequired) return build(KeyRules::kOrderOnly);
  for (const KeyRules rules : {KeyRules::kAll, KeyRules::kOutsideUniqueItems}) {
    try {
      return build(rules);
    } catch (const ConstraintError& error) {
      if (error.code() == ErrorCode::kInvalid) throw;
      if (error.code() == ErrorCode::kLimit || !forbids) break;
    }
  }
  return build(KeyRules::kOrderOnly);
}

}  // namespace maskwright::grammar
