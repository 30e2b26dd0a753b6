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
#include <utility>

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
  /// Terminals that the next character would extend. They may end here only if the text does.
  std::vector<Item> if_last;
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

  /// Without `tries_each_end`, only the answer for the whole text is exact.
  DerivedPrefixes run(bool tries_each_end) && {
    try {
      add({syntax_.rules[syntax_.start].body, 0, 0}, 0);
      for (std::size_t at = 0; at <= text_.size(); ++at) {
        visit_all(at);
        if (tries_each_end) try_as_last(at);
        pass_leaves(at);
        columns_[at] = {.waiting = std::move(columns_[at].waiting)};
      }
    } catch (const GaveUp&) {
      return {std::move(found_.sizes), true, options_.most_steps};
    }
    found_.steps = options_.most_steps - steps_.left();
    return std::move(found_);
  }

 private:
  void add(const Item& item, std::size_t at) {
    steps_.spend(1);
    if (columns_[at].items.insert(item).second) columns_[at].unvisited.push_back(item);
  }

  void visit_all(std::size_t at) {
    Column& column = columns_[at];
    while (!column.unvisited.empty()) {
      const Item item = column.unvisited.back();
      column.unvisited.pop_back();
      visit(item, at);
    }
  }

  /// Finds out whether the text could end here. The column is then put back as it was.
  void try_as_last(std::size_t at) {
    if (columns_[at].if_last.empty()) return;
    Column kept = columns_[at];
    const std::size_t leaves = leaves_.size();
    steps_.spend(kept.items.size());
    for (const Item& item : kept.if_last) add(item, at);
    visit_all(at);
    columns_[at] = std::move(kept);
    leaves_.resize(leaves);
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
    if (item.node == syntax_.rules[syntax_.start].body && item.origin == 0) found_.sizes.insert(at);
    if (item.origin == at) columns_[at].empty.insert(item.node);
    for (const Item& parent : columns_[item.origin].waiting[item.node])
      advance(parent, at, item.origin == at);
  }

  void advance(Item item, std::size_t at, bool is_child_empty) {
    const SyntaxNode& node = syntax_.nodes[item.node];
    const bool has_enough = node.kind == Kind::kRepeat && item.matched >= node.count.min;
    // Past a repeat's minimum, the count matters only if there is a maximum, and an empty match
    // does not raise it.
    if (!has_enough || (!is_child_empty && node.count.max != grammar::kUnbounded)) ++item.matched;
    add(item, at);
  }

  /// Null unless the node is a kTerminal.
  const TerminalSyntax* terminal_of(SyntaxId id) const {
    const SyntaxNode& node = syntax_.nodes[id];
    return node.kind == Kind::kTerminal ? &syntax_.terminals[node.id] : nullptr;
  }

  /// The first match of a lazy terminal also ends the other terminals that began in the same
  /// column, except ignored ones. Other lazy terminals may end at that same offset, and the rest
  /// must end before it.
  void pass_leaves(std::size_t at) {
    std::size_t cut = text_.size() + 1;
    for (const auto& [id, ends] : leaves_) {
      const TerminalSyntax* terminal = terminal_of(id);
      if (terminal != nullptr && terminal->is_lazy) cut = std::min(cut, *ends.begin());
    }
    for (const auto& [id, ends] : leaves_) {
      const TerminalSyntax* terminal = terminal_of(id);
      for (const std::size_t end : ends) {
        const bool can_be_cut = terminal != nullptr && !terminal->is_ignored;
        if (can_be_cut && (end > cut || (end == cut && !terminal->is_lazy))) continue;
        if (must_go_on(id, at, end, ends)) {
          columns_[end].if_last.push_back({id, 1, at});
        } else {
          add({id, 1, at}, end);
        }
      }
    }
    leaves_.clear();
  }

  Offsets leaf_ends(SyntaxId id, std::size_t start) {
    const SyntaxNode& node = syntax_.nodes[id];
    if (node.kind == Kind::kJson) return json_ends(id, start);
    if (node.kind == Kind::kTokens) return token_ends(node, start);
    return ends_in(text_, id, start);
  }

  /// Whether words must stay apart here: the next character would extend the terminal's match, and
  /// an ignored blank could have ended it.
  bool must_go_on(SyntaxId id, std::size_t start, std::size_t end, const Offsets& ends) {
    const TerminalSyntax* terminal = terminal_of(id);
    if (terminal == nullptr || !terminal->ignored_rule) return false;
    const std::optional<Character> next = character_at(text_, end);
    return next && ends.contains(next->end) &&
           blank_would_end(id, *terminal->ignored_rule, start, end);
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
      if (verdict == Verdict::kCannotJudge) found_.is_in_doubt = true;
    }
    return ends;
  }

  Offsets token_ends(const SyntaxNode& node, std::size_t start) {
    if (start == text_.size()) return {};
    if (!options_.token_ends) {
      found_.is_in_doubt = true;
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
  DerivedPrefixes found_;
};

}  // namespace

Verdict derives(const grammar::GrammarSyntax& syntax, std::string_view text,
                const RecogniserOptions& options) {
  const DerivedPrefixes found = Recogniser(syntax, text, options).run(false);
  if (found.sizes.contains(text.size())) return Verdict::kValid;
  return found.is_in_doubt ? Verdict::kCannotJudge : Verdict::kInvalid;
}

DerivedPrefixes derived_prefixes(const grammar::GrammarSyntax& syntax, std::string_view text,
                                 const RecogniserOptions& options) {
  return Recogniser(syntax, text, options).run(true);
}

}  // namespace maskwright::conformance
