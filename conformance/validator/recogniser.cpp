// Earley's algorithm, over the nodes of the syntax as they stand. An item is a node, the number of
// its children that are matched, and the offset where it began. In `"a" b` on the text "ab", column
// 1 has the item (the sequence, 1, 0), which waits there for `b`.
//
// A column holds an item exactly if some derivation from the start reaches it with the text so far.
// Leaves and terminals are matched whole by TextMatcher, and their finished items go straight into
// the columns where they end. Nothing recurses over the text, and the cost is at worst cubic in it.
#include "conformance/validator/recogniser.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "conformance/validator/text.h"
#include "conformance/validator/text_matcher.h"

namespace maskwright::conformance {
namespace {

using grammar::SyntaxId;
using grammar::SyntaxNode;
using grammar::TerminalSyntax;
using Kind = SyntaxNode::Kind;

struct Item {
  SyntaxId node;
  std::uint32_t matched;
  std::size_t origin;

  auto operator<=>(const Item&) const = default;
};

struct Column {
  std::set<Item> items;
  std::vector<Item> unvisited;
  std::map<SyntaxId, std::vector<Item>> waiting;  ///< By the child that they wait for.
  std::set<SyntaxId> empty;                       ///< The nodes that began and ended here.
};

/// Where a JSON value that begins at `start` might end. The validator has the last word.
Offsets possible_json_ends(std::string_view text, std::size_t start) {
  Offsets ends;
  const auto is_in_scalar = [](unsigned char c) {
    return is_letter_or_digit(c) || is_among(c, U"+-.");
  };
  for (std::size_t at = start; at < text.size() && is_in_scalar(text[at]);) ends.insert(++at);
  if (start == text.size() || !is_among(static_cast<unsigned char>(text[start]), U"\"[{"))
    return ends;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = start; at < text.size(); ++at) {
    if (text[at] == '"') in_string = !in_string;
    if (in_string && text[at] == '\\') ++at;
    if (in_string) continue;
    if (text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ']' || text[at] == '}') --depth;
    if (depth == 0) return {at + 1};
  }
  return {};
}

class Recogniser {
 public:
  Recogniser(const grammar::GrammarSyntax& syntax, std::string_view text,
             const RecogniserOptions& options)
      : syntax_(syntax),
        text_(text),
        options_(options),
        steps_(options.most_steps),
        columns_(text.size() + 1) {}

  Verdict run() {
    const SyntaxId root = syntax_.rules[syntax_.start].body;
    add({root, 0, 0}, 0);
    for (std::size_t at = 0; at <= text_.size(); ++at) fill(at);
    if (is_derived_) return Verdict::kValid;
    return is_in_doubt_ ? Verdict::kCannotJudge : Verdict::kInvalid;
  }

 private:
  void add(const Item& item, std::size_t at) {
    steps_.spend(1);
    if (columns_[at].items.insert(item).second) columns_[at].unvisited.push_back(item);
  }

  void fill(std::size_t at) {
    Column& column = columns_[at];
    while (!column.unvisited.empty()) {
      const Item item = column.unvisited.back();
      column.unvisited.pop_back();
      visit(item, at);
    }
    pass_leaves(at);
    column.items.clear();
    column.empty.clear();
  }

  void visit(const Item& item, std::size_t at) {
    const SyntaxNode& node = syntax_.nodes[item.node];
    if (node.kind == Kind::kSequence) {
      if (item.matched == node.children.size()) return complete(item, at);
      predict(node.children[item.matched], item, at);
    } else if (node.kind == Kind::kRepeat) {
      if (item.matched >= node.count.min) complete(item, at);
      if (item.matched < node.count.max) predict(node.children[0], item, at);
    } else if (item.matched == 1) {
      complete(item, at);
    } else if (node.kind == Kind::kChoice) {
      for (const SyntaxId child : node.children) predict(child, item, at);
    } else if (node.kind == Kind::kRule) {
      predict(syntax_.rules[node.id].body, item, at);
    } else {
      Offsets ends = leaf_ends(item.node, at);
      if (ends.erase(at) > 0) add({item.node, 1, at}, at);
      if (!ends.empty()) leaves_.emplace_back(item.node, std::move(ends));
    }
  }

  void predict(SyntaxId child, const Item& parent, std::size_t at) {
    columns_[at].waiting[child].push_back(parent);
    add({child, 0, at}, at);
    if (columns_[at].empty.contains(child)) advance(parent, at, true);
  }

  void complete(const Item& item, std::size_t at) {
    if (item.node == syntax_.rules[syntax_.start].body && item.origin == 0 && at == text_.size())
      is_derived_ = true;
    if (item.origin == at) columns_[at].empty.insert(item.node);
    for (const Item& parent : columns_[item.origin].waiting[item.node])
      advance(parent, at, item.origin == at);
  }

  void advance(Item item, std::size_t at, bool is_child_empty) {
    const SyntaxNode& node = syntax_.nodes[item.node];
    const bool has_enough = node.kind == Kind::kRepeat && item.matched >= node.count.min;
    // Past a repeat's minimum, only children with text count, and only towards a maximum.
    if (!has_enough || (!is_child_empty && node.count.max != grammar::kUnbounded)) ++item.matched;
    add(item, at);
  }

  /// Null unless the node is a kTerminal.
  const TerminalSyntax* terminal_of(SyntaxId id) const {
    const SyntaxNode& node = syntax_.nodes[id];
    return node.kind == Kind::kTerminal ? &syntax_.terminals[node.id] : nullptr;
  }

  /// The first match of a lazy terminal ends the other terminals that began with it. Only those
  /// that are lazy too may end at that very place.
  void pass_leaves(std::size_t at) {
    std::size_t cut = text_.size() + 1;
    for (const auto& [id, ends] : leaves_) {
      const TerminalSyntax* terminal = terminal_of(id);
      if (terminal != nullptr && terminal->is_lazy) cut = std::min(cut, *ends.begin());
    }
    for (const auto& [id, ends] : leaves_) {
      const TerminalSyntax* terminal = terminal_of(id);
      for (const std::size_t end : ends) {
        if (terminal == nullptr || end < cut || (end == cut && terminal->is_lazy))
          add({id, 1, at}, end);
      }
    }
    leaves_.clear();
  }

  Offsets leaf_ends(SyntaxId id, std::size_t start) {
    const SyntaxNode& node = syntax_.nodes[id];
    if (node.kind == Kind::kJson) return json_ends(id, start);
    if (node.kind == Kind::kTokens) return token_ends(node, start);
    Offsets ends = ends_in(text_, id, start);
    const TerminalSyntax* terminal = terminal_of(id);
    if (terminal == nullptr || !terminal->ignored_rule) return ends;

    Offsets kept;
    for (const std::size_t end : ends) {
      const std::optional<Character> next = character_at(text_, end);
      const bool is_extended = end > start && next && ends.contains(next->end);
      if (!is_extended || !blank_would_end(id, *terminal->ignored_rule, start, end))
        kept.insert(end);
    }
    return kept;
  }

  /// Whether some blank is ignored, and would not itself extend this match of the terminal.
  bool blank_would_end(SyntaxId id, std::uint32_t ignored_rule, std::size_t start,
                       std::size_t end) {
    return std::ranges::any_of(std::array{" ", "\n", "\t"}, [&](const char* blank) {
      if (!ends_in(blank, syntax_.rules[ignored_rule].body, 0).contains(1)) return false;
      const std::string longer = std::string(text_.substr(start, end - start)) + blank;
      return !ends_in(longer, id, 0).contains(longer.size());
    });
  }

  Offsets ends_in(std::string_view text, SyntaxId id, std::size_t start) {
    return TextMatcher(syntax_, text, steps_).ends(id, {start});
  }

  Offsets json_ends(SyntaxId id, std::size_t start) {
    Validator& validator = validators_.try_emplace(id, syntax_.nodes[id].text).first->second;
    steps_.spend(text_.size() - start);
    Offsets ends;
    for (const std::size_t end : possible_json_ends(text_, start)) {
      steps_.spend(end - start);
      const Verdict verdict = validator.judge(text_.substr(start, end - start)).verdict;
      if (verdict == Verdict::kValid) ends.insert(end);
      if (verdict == Verdict::kCannotJudge) is_in_doubt_ = true;
    }
    return ends;
  }

  Offsets token_ends(const SyntaxNode& node, std::size_t start) {
    if (start == text_.size()) return {};
    if (!options_.token_ends) {
      is_in_doubt_ = true;
      return {};
    }
    const std::vector<std::size_t> ends = options_.token_ends(syntax_.token_sets[node.id], start);
    return {ends.begin(), ends.end()};
  }

  const grammar::GrammarSyntax& syntax_;
  std::string_view text_;
  const RecogniserOptions& options_;
  Steps steps_;
  std::vector<Column> columns_;
  std::vector<std::pair<SyntaxId, Offsets>> leaves_;  // Those that begin in the current column.
  std::map<SyntaxId, Validator> validators_;
  bool is_derived_ = false;
  bool is_in_doubt_ = false;
};

}  // namespace

Verdict derives(const grammar::GrammarSyntax& syntax, std::string_view text,
                const RecogniserOptions& options) try {
  return Recogniser(syntax, text, options).run();
} catch (const GaveUp&) {
  return Verdict::kCannotJudge;
}

}  // namespace maskwright::conformance
