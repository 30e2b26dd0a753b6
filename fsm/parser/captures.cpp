// Finds the spans of the rules that capture.
//
// Masks need to know only what may come next, so the parser's frames forget how the text was
// derived. Captures are instead found on request, by parsing the text again with a textbook Earley
// parser whose items remember the captures that they have passed. If two items differ only in
// those, the first is kept.
//
// Each call parses the whole text, which takes linear time for most grammars.
#include "fsm/parser/captures.h"

#include <algorithm>
#include <map>
#include <set>

#include "fsm/parser/places.h"

namespace maskwright::fsm {
namespace {

constexpr std::uint32_t kNoId = ~0U;
constexpr std::size_t kNoOffset = ~std::size_t{0};

class CaptureParser {
 public:
  CaptureParser(const grammar::Cfg& cfg, std::string_view output, std::size_t start)
      : cfg_(cfg), tables_(cfg), output_(output), offset_(start) {
    const PositionId root = tables_.positions.start(cfg.rules[grammar::Cfg::kRoot].body, cfg.root);
    add_column({{{root, kNoId}}, tables_.frames.start()}, Lexer::kNoBar);
  }

  void read_text(std::size_t end) {
    for (grammar::CharReader reader; offset_ < end;) {
      if (reader.feed(output_[offset_++], grammar::Spelling::kBare) ==
          grammar::CharReader::Result::kComplete)
        read(reader.character());
    }
  }

  void read_hole(const FilledHole& filled) {
    const ExprId hole = cfg_.holes[filled.hole];
    Column next;
    for (std::uint32_t column = first_current_; column < columns_.size(); ++column)
      shift(column, tables_.symbol_sets.of({hole}), next);
    scans_.clear();
    first_current_ = static_cast<std::uint32_t>(columns_.size());
    offset_ = filled.end;
    add_column(std::move(next), Lexer::kNoBar);
  }

  /// The spans of a derivation that waits for the hole. Without a hole, those of any derivation.
  std::vector<Span> spans(std::optional<std::uint32_t> hole) {
    std::vector<Span> found;
    const auto [column, item] = hole ? waiting_for(cfg_.holes[*hole]) : any_item();
    if (item == nullptr) return found;
    const bool is_in_symbol =
        columns_[column].offset < output_.size() && !is_ignored(symbol_of(*item));
    std::size_t start = is_in_symbol ? columns_[column].offset : kNoOffset;
    for (const Item* at = item; at != nullptr; at = caller_of(*at)) {
      start = std::min(start, at->start);
      if (const auto& name = rule_of(*at).capture; name && start != kNoOffset)
        found.push_back({*name, start, start, output_.size(), output_.size()});
      add_complete(at->captures, found);
    }
    std::ranges::stable_sort(found, {}, [](const Span& span) {
      return std::tuple(span.start, ~span.end, span.complete);
    });
    return found;
  }

 private:
  struct Item {
    PositionId position;
    std::uint32_t origin;            ///< The column at which its rule began.
    std::uint32_t captures = kNoId;  ///< The last that it has passed.
    std::size_t start = kNoOffset;   ///< Of its rule's first text that is not ignored.
  };
  struct Column {
    std::vector<Item> items;
    Frames::Id frame = Frames::kDead;  ///< Columns with equal frames accept the same texts.
    std::size_t offset = 0;
  };
  /// A rule that is complete, and captures or has captures inside.
  struct Capture {
    std::uint32_t previous, inside;
    const grammar::Nonterminal* rule;
    std::size_t start, end;
  };
  struct Scan {
    Lexer::State state;
    std::uint32_t column;
  };
  using Found = std::pair<std::uint32_t, const Item*>;

  ExprId symbol_of(const Item& item) const {
    const grammar::Position& at = tables_.positions[item.position];
    return at.is_end() ? grammar::Expressions::kNothing : at.expr;
  }
  const grammar::Nonterminal& rule_of(const Item& item) const {
    return cfg_.rules[cfg_.exprs[tables_.positions[item.position].owner].id];
  }
  bool is_ignored(ExprId symbol) const {
    const grammar::Expr& node = cfg_.exprs[symbol];
    return node.kind == grammar::Expr::Kind::kTerminal && cfg_.exprs.traits_of(node).is_ignored;
  }
  Item advanced(Item item, std::size_t start) const {
    item.position = tables_.positions[item.position].next;
    item.start = std::min(item.start, start);
    return item;
  }

  // Parsing.

  void read(char32_t c) {
    std::map<Lexer::Bar, Column> next;
    std::set<std::pair<Lexer::State, Frames::Id>> seen;
    for (auto [state, column] : std::exchange(scans_, {})) {
      state = tables_.lexer.next(state, c);
      if (!seen.emplace(state, columns_[column].frame).second) continue;
      if (tables_.lexer.can_go_on(state)) scans_.push_back({state, column});
      for (const auto [terminals, bar] : tables_.lexer.endings(state))
        shift(column, terminals, next[bar]);
    }
    first_current_ = static_cast<std::uint32_t>(columns_.size());
    for (auto& [bar, column] : next) add_column(std::move(column), bar);
  }

  void shift(std::uint32_t column, SymbolSets::Id symbols, Column& into) {
    const Column& from = columns_[column];
    into.frame = tables_.frames.united(into.frame, tables_.frames.shift(from.frame, symbols));
    for (const Item& item : from.items) {
      if (std::ranges::binary_search(tables_.symbol_sets[symbols], symbol_of(item)))
        into.items.push_back(advanced(item, is_ignored(symbol_of(item)) ? kNoOffset : from.offset));
    }
  }

  /// The column's items may be at any positions. Each is replaced by the leaves that it reaches.
  void add_column(Column column, Lexer::Bar bar) {
    const auto here = static_cast<std::uint32_t>(columns_.size());
    std::vector<Item> open = std::exchange(column.items, {});
    std::set<std::pair<PositionId, std::uint32_t>> seen;
    std::set<ExprId> predicted;
    for (std::size_t i = 0; i < open.size(); ++i) {
      Item item = open[i];
      std::vector<PositionId> leaves{item.position};
      tables_.positions.close(leaves);
      for (const PositionId leaf : leaves) {
        item.position = leaf;
        if (!seen.emplace(leaf, item.origin).second) continue;
        if (tables_.positions[leaf].is_end()) {
          if (item.origin < here) complete(item, open);
          continue;
        }
        column.items.push_back(item);
        const ExprId symbol = symbol_of(item);
        if (cfg_.exprs[symbol].kind == grammar::Expr::Kind::kRule &&
            predicted.insert(symbol).second)
          open.push_back(
              {tables_.positions.start(cfg_.rules[cfg_.exprs[symbol].id].body, symbol), here});
      }
    }
    column.offset = offset_;
    for (const Lexer::State state :
         tables_.lexer.starts(tables_.frames.expected(column.frame), bar).states)
      scans_.push_back({state, here});
    columns_.push_back(std::move(column));
  }

  void complete(const Item& end, std::vector<Item>& open) {
    for (const Item& caller : columns_[end.origin].items) {
      if (symbol_of(caller) != tables_.positions[end.position].owner) continue;
      open.push_back(advanced(caller, end.start));
      if (!rule_of(end).capture && end.captures == kNoId) continue;
      captures_.push_back({caller.captures, end.captures, &rule_of(end), end.start, offset_});
      open.back().captures = static_cast<std::uint32_t>(captures_.size() - 1);
    }
  }

  // Reading off the spans.

  const Item* first_waiting_for(std::uint32_t column, ExprId symbol) const {
    const std::vector<Item>& items = columns_[column].items;
    const auto item =
        std::ranges::find(items, symbol, [&](const Item& each) { return symbol_of(each); });
    return item == items.end() ? nullptr : &*item;
  }

  /// The item that predicted the rule, so that callers never go in a circle.
  const Item* caller_of(const Item& item) const {
    if (item.origin == kNoId) return nullptr;
    return first_waiting_for(item.origin, tables_.positions[item.position].owner);
  }

  Found waiting_for(ExprId hole) const {
    for (std::uint32_t column = first_current_; column < columns_.size(); ++column) {
      if (const Item* item = first_waiting_for(column, hole)) return {column, item};
    }
    return {};
  }

  /// In the terminal that began first, if there is one.
  Found any_item() const {
    if (scans_.empty()) return {first_current_, &columns_.at(first_current_).items.at(0)};
    const auto [state, column] = scans_[0];
    return {column,
            first_waiting_for(column, tables_.positions[tables_.lexer.leaves(state)[0]].owner)};
  }

  void add_complete(std::uint32_t last, std::vector<Span>& spans) {
    for (std::vector<std::uint32_t> open{last}; !open.empty();) {
      const std::uint32_t id = open.back();
      open.pop_back();
      if (id == kNoId) continue;
      const auto [previous, inside, rule, start, end] = captures_[id];
      if (rule->capture && start != kNoOffset)
        spans.push_back({*rule->capture, start, start, suffix_start(*rule, start, end), end, true});
      open.insert(open.end(), {previous, inside});
    }
  }

  /// Of the longest match of the rule's suffix that ends at `end`.
  std::size_t suffix_start(const grammar::Nonterminal& rule, std::size_t start, std::size_t end) {
    if (rule.suffix == grammar::Expressions::kEmpty) return end;
    const std::u32string text =
        grammar::decode_utf8(output_.substr(start, end - start)).value_or(U"");
    for (std::u32string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
      if (tables_.positions.matches(rule.suffix, rest)) break;
      start += grammar::utf8_size(rest[0]);
    }
    return start;
  }

  const grammar::Cfg& cfg_;
  ParseTables tables_;
  std::string_view output_;
  std::size_t offset_;
  std::vector<Column> columns_;
  std::uint32_t first_current_ = 0;  // The columns from here on are at `offset_`.
  std::vector<Scan> scans_;
  std::vector<Capture> captures_;
};

}  // namespace

std::vector<Span> find_captures(const grammar::Cfg& cfg, std::string_view output, std::size_t start,
                                std::span<const FilledHole> holes, bool is_whole) {
  CaptureParser parser(cfg, output, start);
  for (const FilledHole& hole : holes) {
    parser.read_text(hole.start);
    if (!hole.is_complete) return parser.spans(hole.hole);
    parser.read_hole(hole);
  }
  parser.read_text(output.size());
  return parser.spans(is_whole ? std::optional(grammar::Cfg::kExit) : std::nullopt);
}

}  // namespace maskwright::fsm
