// The output is replayed on a recogniser of its own, up to the last place at which some item is
// alive. Inside a JSON value, the value's own diagnosis says the rest.
//
// The cost is usually linear in the output, but under an ambiguous grammar it can grow with the
// cube of the output's length. None of it is on the path of masks.
#include "fsm/rules/diagnosis.h"

#include <map>

#include "fsm/json/diagnosis.h"
#include "fsm/parser/parser.h"
#include "fsm/rules/item_costs.h"
#include "fsm/text/wording.h"
#include "grammar/base/interner.h"

namespace maskwright::fsm {
namespace {

using Kind = Item::Kind;

/// A parser does not count its work in passing a hole, which under an ambiguous grammar can be most
/// of the time. So each byte is charged enough that an observer is called at every 16th.
constexpr std::size_t kWorkOfAParsedByte = grammar::WorkObserver::kLongCompile / 16;

class Replay {
 public:
  Replay(const RulesAutomaton& automaton, grammar::WorkMeter* meter)
      : tables_(automaton.tables()), recogniser_(automaton, false), items_(recogniser_.only({})) {
    recogniser_.set_meter(meter);
  }

  Diagnosis of_text(std::string_view text) && {
    const grammar::Rules& rules = recogniser_.automaton().rules();
    const auto counts = [](const grammar::TextRule& rule) {
      return rule.max_tokens != grammar::kUnbounded;
    };
    const bool minds_tokens = rules.names_text_tokens || std::ranges::any_of(rules.texts, counts);
    std::map<std::size_t, Items> ahead{{0, items_}};
    const auto arrive = [&](std::size_t offset, Items items) {
      if (!is_viable(items)) return;
      const auto [known, is_new] = ahead.try_emplace(offset, items);
      if (!is_new) known->second = recogniser_.joined(known->second, items);
    };
    while (!ahead.empty()) {
      std::tie(offset_, items_) = *ahead.begin();
      ahead.erase(ahead.begin());
      if (offset_ == text.size()) break;
      if (!rules.grammars.empty()) spend(recogniser_.meter(), kWorkOfAParsedByte);
      if (ahead.empty()) items_ = recogniser_.settle(items_, 0);
      items_.size = std::min<std::uint32_t>(items_.size, grammar::limits::kReadings);
      const std::string_view rest = text.substr(offset_);
      if (tables_.alphabet.can_write(rest.substr(0, 1)))
        arrive(offset_ + 1, uncounted(recogniser_.step(items_, rest[0], offset_)));
      for (const TokenTrie* trie : {&tables_.controls.trie(), &tables_.trie}) {
        if (trie == &tables_.trie && !minds_tokens) continue;
        trie->follow(rest, [&](const TokenTrie::Node& node, std::size_t size) {
          for (const TokenId token : trie->own_tokens(node))
            arrive(offset_ + size, uncounted(recogniser_.step_token(items_, token, offset_)));
        });
      }
    }
    return diagnosis(text);
  }

  Diagnosis of_tokens(std::span<const TokenId> output) && {
    std::string text;
    for (const TokenId token : output) {
      text += tables_.spelling(token);
      const Items next = recogniser_.step_token(items_, token, offset_);
      if (!is_viable(next)) return at_misfit(text, token);
      items_ = recogniser_.settle(next, 0);
      offset_ = text.size();
    }
    return diagnosis(text);
  }

 private:
  bool is_viable(Items items) { return ItemCosts(recogniser_).is_viable(items, std::nullopt); }
  Items uncounted(Items newest) { return recogniser_.settle(newest, newest.first); }

  Diagnosis at_misfit(std::string_view text, TokenId token) {
    const std::string_view bytes = tables_.usable[token];
    for (std::size_t i = 0; i + 1 < bytes.size(); ++i, ++offset_) {
      const Items next = recogniser_.step(items_, bytes[i], offset_);
      if (!is_viable(next)) break;
      items_ = next;
    }
    if (!bytes.empty()) return diagnosis(text);
    Diagnosis found = diagnosis(text.substr(0, offset_));
    found.misfit = "token " + std::to_string(token);
    if (offset_ < text.size()) found.misfit += ", " + quote(text.substr(offset_));
    return found;
  }

  Diagnosis diagnosis(std::string_view text) {
    const bool is_complete = recogniser_.finish(items_, offset_).has_value();
    const Items open = recogniser_.open(items_, offset_);
    if (open.size == 1 && !is_complete) {
      if (std::optional<Diagnosis> inner = of_json(recogniser_.item(open.first), text))
        return *inner;
    }
    std::vector<std::string> options;
    Diagnosis found{.offset = offset_, .is_complete = is_complete};
    for (std::uint32_t i = open.first; i < open.first + open.size; ++i) {
      const Item item = recogniser_.item(i);
      describe(item, options);
      if (offset_ < text.size() && found.hint.empty()) found.hint = hint(item, text[offset_]);
    }
    grammar::sort_unique(options);
    if (is_complete) options.insert(options.begin(), "the end");
    found.expected = either(std::move(options));
    if (offset_ < text.size()) found.misfit = quote(first_character(text.substr(offset_)));
    return found;
  }

  std::optional<Diagnosis> of_json(const Item& item, std::string_view text) const {
    if (item.terminal.kind != Kind::kValueText ||
        recogniser_.stepper(item).grammar().styled != grammar::Embedding::Styled::kNowhere)
      return std::nullopt;
    const RulesAutomaton& automaton = recogniser_.automaton();
    const std::size_t start = recogniser_.trails().value_start(item.trail);
    const JsonAutomaton& leaf = *automaton.leaves()[automaton.rules().values[item.value.rule].leaf];
    Diagnosis inner =
        diagnose_json(leaf.grammar(), tables_.alphabet, text.substr(start), recogniser_.meter());
    inner.offset += start;
    return inner.offset == offset_ ? std::optional(inner) : std::nullopt;
  }

  ByteSet next_bytes(const Item& item) {
    ByteSet next;
    recogniser_.bytes_within(item).for_each([&](std::uint8_t byte) {
      if (Item moved = item; recogniser_.advance(moved, byte)) next.insert(byte);
    });
    return next;
  }

  /// The byte, and the bytes that must follow it. A message is clearer with `yes` than with `[y]`.
  std::string forced_word(Item item, std::uint8_t first) {
    constexpr std::size_t kLongest = 40;
    std::string word(1, static_cast<char>(first));
    while (recogniser_.advance(item, word.back()) && !recogniser_.may_leave(item) &&
           word.size() < kLongest && next_bytes(item).size() == 1)
      next_bytes(item).for_each([&](std::uint8_t byte) { word += static_cast<char>(byte); });
    return word;
  }

  void describe(const Item& item, std::vector<std::string>& options) {
    const Item::Terminal& at = item.terminal;
    if (at.kind == Kind::kRepeatedKey)
      return options.push_back(quote(recogniser_.repeated_key(item)));
    const grammar::Rules& rules = recogniser_.automaton().rules();
    for (std::uint32_t i = at.literals.first; i < at.literals.end; ++i) {
      std::string marker;
      grammar::for_each_part(
          rules.states[at.state].literals[i], [&](std::string_view bytes) { marker += bytes; },
          [&](TokenId token) { marker += tables_.spelling(token); });
      options.push_back(quote(marker));
    }
    if (at.kind == Kind::kLiteral) return;
    if (at.kind == Kind::kText && rules.texts[at.rule].is_tokens) {
      if (at.tokens < rules.texts[at.rule].max_tokens)
        options.emplace_back("a token that is not excluded");
      return;
    }
    ByteSet next = next_bytes(item);
    if (at.kind == Kind::kGrammarText) {
      const Parser::Expected expected = recogniser_.parser(item).expected(item.parse.place);
      for (const std::string& literal : expected.literals) options.push_back(quote(literal));
      next &= expected.other_bytes;
    }
    constexpr int kMostWordsShown = 8;
    if (at.kind == Kind::kText && next.size() <= kMostWordsShown) {
      ByteSet(next).for_each([&](std::uint8_t byte) {
        const std::string word = forced_word(item, byte);
        if (word.size() < 2 || !grammar::decode_utf8(word)) return;
        options.push_back(quote(word));
        next.erase(byte);
      });
    }
    constexpr int kMostBytesShown = 100;
    if (next.size() > 0)
      options.push_back(next.size() > kMostBytesShown ? "text" : byte_class(next));
  }

  std::string hint(const Item& item, char byte) const {
    const bool is_text =
        item.terminal.kind == Kind::kText || item.terminal.kind == Kind::kValueText;
    if (!is_text || recogniser_.scanner_of(item) == grammar::kNone) return "";
    const grammar::MarkerScanner& scanner =
        recogniser_.automaton().rules().scanners[recogniser_.scanner_of(item)];
    const bool completes = scanner.found(scanner.next(item.terminal.scan, byte)) > 0;
    return completes ? "that would spell a marker which is not allowed as text here" : "";
  }

  const TokenTables& tables_;
  Recogniser recogniser_;
  Items items_;
  std::size_t offset_ = 0;
};

}  // namespace

Diagnosis diagnose_rules(const RulesAutomaton& automaton, std::string_view text,
                         grammar::WorkMeter* meter) {
  return Replay(automaton, meter).of_text(text);
}

Diagnosis diagnose_rules(const RulesAutomaton& automaton, std::span<const TokenId> output) {
  return Replay(automaton, nullptr).of_tokens(output);
}

}  // namespace maskwright::fsm
