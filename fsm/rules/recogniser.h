// Runs rules over bytes and whole tokens. This is what defines correctness for a tag: every mask
// must equal the result of trying each token here.
//
// No lexer decides where a terminal ends. Instead there is a set of items, one for each way to read
// the output. After `Hi <to` in free text with the trigger `<tool>`, one item is still in the text,
// and one is three bytes into the literal. Free text may not hold the trigger, so at `>` the first
// item dies, and the output is committed to the call.
//
// An item leaves its terminal only when a byte comes that something after it could take. So free
// text and JSON pay nothing for what follows them.
//
// Invariant: every item can be completed, apart from the two cases that ItemCosts::is_viable()
// checks.
//
// Items and all that they refer to are immutable and live in arenas. A step takes time for each
// item and for the edges that read nothing after it, and none for the length of the output.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fsm/json/masker.h"
#include "fsm/rules/automaton.h"
#include "fsm/rules/item.h"
#include "fsm/rules/trail.h"

namespace maskwright::fsm {

/// A set of items in a Recogniser.
using Items = Slice;

class Parser;

class Recogniser {
 public:
  /// The stepper of one leaf, which all items in that leaf's values share.
  struct Reader {
    const JsonAutomaton& leaf;
    Stepper stepper;
    SuffixMemo memo;
  };

  struct Mark {
    std::uint32_t items, trails, keys, key_bytes;
    Slice steppers;
  };

  /// The automaton must outlive this. Without costs, no limit may be passed.
  Recogniser(const RulesAutomaton& automaton, bool with_costs);

  const RulesAutomaton& automaton() const { return automaton_; }
  const Item& item(std::uint32_t index) const { return items_[index]; }
  Reader& reader(const Item& item) { return readers_[item.value.reader]; }
  const Stepper& stepper(const Item& item) const { return readers_[item.value.reader].stepper; }
  Parser& parser(const Item& item) const { return *parsers_[item.parse.rule]; }
  /// Whether a parser that this uses has been replaced, for having grown too large.
  bool has_stale_parser() const;
  const RuleCosts* costs() const { return costs_; }
  const Trails& trails() const { return trails_; }
  std::string_view repeated_key(const Item& item) const;
  /// Of the keys that the item has remembered, and not begun to repeat.
  Cost remembered_bytes(const Item& item) const {
    return item.value.keys == grammar::kNone ? 0 : keys_[item.value.keys].all_bytes;
  }
  /// In the rules' scanners, or kNone.
  std::uint32_t scanner_of(const Item& item) const;
  /// Null while work is not counted.
  grammar::WorkMeter* meter() const { return meter_; }
  void set_meter(grammar::WorkMeter* meter) noexcept;

  // Each of these puts its result on top of the arena of items. `offset` counts the bytes read
  // before.

  Items only(Item item);
  Items step(Items from, std::uint8_t byte, std::size_t offset);
  /// Reads the token both by its bytes and as a whole symbol.
  Items step_token(Items from, TokenId token, std::size_t offset);
  /// The items that go on from `from` by taking the token as a whole.
  Items step_whole(Items from, TokenId token, std::size_t offset);
  /// The same readings, each in the terminal that will take its next byte.
  Items open(Items from, std::size_t offset);
  /// A step in which no item leaves its terminal.
  Items advance(Items from, std::uint8_t byte);
  /// A step in which the item does leave.
  Items leave(const Item& item, std::uint8_t byte);
  Items joined(Items first, Items second);

  /// Within a text, or a value's or a grammar's. After a refusal the item is of no further use.
  bool advance(Item& item, std::uint8_t byte);
  bool advance_whole(Item& item, TokenId token);

  /// The trail of a reading that ends the output here.
  std::optional<std::uint32_t> finish(Items from, std::size_t offset);

  /// The item's trail, with the marks that it is sure to pass before it reads again.
  std::uint32_t trail_after(const Item& item, std::size_t offset);

  /// Whether the item's terminal may be at its end.
  bool may_leave(const Item& item) const;
  /// Supersets of the bytes that can come first after the item's terminal, and next within it.
  ByteSet bytes_after(const Item& item) const;
  ByteSet bytes_within(const Item& item) const;

  /// A mark lasts until an earlier one is restored, or it is itself released.
  Mark mark();
  void restore(const Mark& mark);
  /// Forgets the newest mark, and keeps what was made since.
  void release(const Mark& mark) { stepper_marks_.truncate(mark.steppers.first); }
  /// Moves `newest` down to `floor`, and frees every other item from there up. Call it between
  /// tokens.
  Items settle(Items newest, std::uint32_t floor);
  void drop_from(std::uint32_t item) { items_.truncate(item); }
  void forget_memos();

 private:
  struct Key {
    std::uint32_t previous;
    Slice bytes;
    Cost all_bytes;  ///< With those of the keys before it.
  };

  template <class Visit>
  void follow(const Item& from, std::optional<std::uint8_t> next, std::size_t offset, Visit visit);
  template <class Visit>
  bool cross(const grammar::Edge& edge, Item& item, std::size_t offset, Visit& visit);
  void begin_following();
  ByteSet bytes_from(const Item& item, StateId state) const;
  bool can_read(const Item& item, StateId state, std::uint8_t byte) const;
  bool is_first_trigger(const Item& text, std::string_view trigger) const;
  void enter_value(Item& item, const grammar::Edge& edge, std::size_t offset);
  bool enter_hole(Item& item, const grammar::Edge& edge) const;
  void remember_key(Item& item);

  void take_symbol(Item item, std::string_view symbol, Items& into);
  bool advance_text(Item::Terminal& text, std::uint8_t byte) const;
  bool advance_alone(Item& item, std::string_view text, std::size_t& read);
  bool advance_value(Item& item, std::uint8_t byte);
  void take_byte(const Item& item, std::uint8_t byte, Items& into);
  void take_token(const Item& item, TokenId token, Items& into);
  bool try_unite(Item& known, const Item& other) const;
  void add(const Item& item, Items& into);

  const RulesAutomaton& automaton_;
  const grammar::Rules& rules_;
  const RuleCosts* costs_;
  Arena<Item> items_;
  std::vector<Reader> readers_;
  std::vector<std::shared_ptr<Parser>> parsers_;  // By grammar.
  Trails trails_;
  Arena<Key> keys_;
  Arena<char> key_bytes_;
  Arena<Stepper::Mark> stepper_marks_;
  grammar::WorkMeter* meter_ = nullptr;

  // Scratch, for following the edges that read nothing.
  Arena<Item> unfollowed_;
  std::vector<std::uint32_t> followed_in_;  // By state, the last round that came to it.
  std::uint32_t round_ = 0;
};

}  // namespace maskwright::fsm
