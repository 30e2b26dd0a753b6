// Each node maps a set of start offsets to the set of offsets where it can end. On "aab", `"a"+`
// maps {0} to {1, 2}, and `"b"` maps that to {3}. An offset is in the result exactly if the node
// matches the text from one of the starts up to it.
//
// The recursion follows the syntax and never the text. A repeat passes each offset to its child
// once, so the cost is polynomial in the text, of a degree that grows with the nesting.
#include "conformance/validator/text_matcher.h"

#include <algorithm>
#include <array>

namespace maskwright::conformance {
namespace {

using grammar::RegexNode;
using grammar::RegexSyntax;
using grammar::SyntaxNode;

/// Only a terminal that uses itself, or a very long chain of them, is deeper.
constexpr std::size_t kDeepest = 1000;

template <class Once>
Offsets repeat(grammar::CountRange count, Offsets reached, Once once) {
  for (std::uint32_t done = 0; done < count.min; ++done) {
    Offsets next = once(reached);
    if (next == reached) break;
    reached = std::move(next);
  }
  Offsets newest = reached;
  for (std::uint32_t done = count.min; done < count.max && !newest.empty(); ++done) {
    newest = once(newest);
    std::erase_if(newest, [&](std::size_t end) { return !reached.insert(end).second; });
  }
  return reached;
}

bool is_assertion(const RegexNode& node) {
  using Kind = RegexNode::Kind;
  return node.kind == Kind::kStart || node.kind == Kind::kEnd || node.kind == Kind::kLookahead ||
         node.kind == Kind::kLookbehind;
}

struct RegexMatcher {
  using Kind = RegexNode::Kind;

  const RegexSyntax& regex;
  std::string_view text;
  Steps& steps;
  bool heeds_assertions;

  Offsets ends(std::uint32_t id, Offsets starts) const {
    steps.spend(1 + starts.size());
    if (starts.empty()) return {};
    const RegexNode& node = regex.nodes[id];
    Offsets found;
    switch (node.kind) {
      case Kind::kChars:
        for (const std::size_t start : starts) {
          const std::optional<Character> next = character_at(text, start);
          if (next && regex.sets[node.chars].contains(next->value)) found.insert(next->end);
        }
        return found;
      case Kind::kSequence:
        for (const std::uint32_t child : node.children) starts = ends(child, std::move(starts));
        return starts;
      case Kind::kChoice:
        for (const std::uint32_t child : node.children) found.merge(ends(child, starts));
        return found;
      case Kind::kRepeat:
        return repeat(node.repeats, std::move(starts),
                      [&](const Offsets& from) { return ends(node.children[0], from); });
      default:
        std::erase_if(starts, [&](std::size_t at) { return heeds_assertions && !holds(node, at); });
        return starts;
    }
  }

  bool holds(const RegexNode& assertion, std::size_t at) const {
    if (assertion.kind == Kind::kStart) return at == 0;
    if (assertion.kind == Kind::kEnd) return at == text.size();
    if (assertion.kind == Kind::kLookahead)
      return ends(assertion.children[0], {at}).empty() == assertion.negated;
    Offsets before;
    for (std::size_t start = 0; start <= at; ++start) before.insert(start);
    return ends(assertion.children[0], std::move(before)).contains(at) != assertion.negated;
  }
};

}  // namespace

std::optional<Character> character_at(std::string_view text, std::size_t at) {
  static constexpr std::array<char32_t, 5> kLeastOfSize{0, 0, 0x80, 0x800, 0x10000};
  if (at == text.size()) return std::nullopt;
  const auto lead = static_cast<unsigned char>(text[at]);
  if (lead < 0x80) return Character{lead, at + 1};
  const std::size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC0 || lead > 0xF4 || size > text.size() - at) return std::nullopt;
  char32_t value = lead & (0x7FU >> size);
  for (const char c : text.substr(at + 1, size - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xC0U) != 0x80) return std::nullopt;
    value = value << 6U | (byte & 0x3FU);
  }
  if (value < kLeastOfSize.at(size) || value > grammar::kLastCodePoint ||
      grammar::is_surrogate(value)) {
    return std::nullopt;
  }
  return Character{value, at + size};
}

Offsets TextMatcher::ends(grammar::SyntaxId id, const Offsets& starts, std::size_t depth) {
  using Kind = SyntaxNode::Kind;
  steps_.spend(1 + starts.size());
  if (starts.empty()) return {};
  if (++depth > kDeepest) throw GaveUp();
  const SyntaxNode& node = syntax_.nodes[id];
  Offsets found;
  switch (node.kind) {
    case Kind::kSequence:
      found = starts;
      for (const grammar::SyntaxId child : node.children) found = ends(child, found, depth);
      return found;
    case Kind::kChoice:
      for (const grammar::SyntaxId child : node.children) found.merge(ends(child, starts, depth));
      return found;
    case Kind::kRepeat:
      return repeat(node.count, starts,
                    [&](const Offsets& from) { return ends(node.children[0], from, depth); });
    case Kind::kRule: return ends(syntax_.rules[node.id].body, starts, depth);
    default:
      for (const std::size_t start : starts) found.merge(ends_from(node, start, depth));
      return found;
  }
}

Offsets TextMatcher::ends_from(const SyntaxNode& node, std::size_t start, std::size_t depth) {
  using Kind = SyntaxNode::Kind;
  const auto child = [&](std::size_t i) { return ends(node.children[i], {start}, depth); };
  const auto filtered = [](Offsets offsets, const Offsets& others, bool keeps_shared) {
    std::erase_if(offsets, [&](std::size_t end) { return others.contains(end) != keeps_shared; });
    return offsets;
  };
  switch (node.kind) {
    case Kind::kLiteral:
      if (!text_.substr(start).starts_with(node.text)) return {};
      return {start + node.text.size()};
    case Kind::kRegex: return regex_ends(syntax_.regexes[node.id], start);
    case Kind::kSubstring: return substring_ends(syntax_.sources[node.id], start);
    case Kind::kBoth: return filtered(child(0), child(1), true);
    case Kind::kNot: return filtered(any_text_ends(start, text_.size()), child(0), false);
    case Kind::kShortest: {
      const Offsets all = child(0);
      return all.empty() ? Offsets() : Offsets{*all.begin()};
    }
    case Kind::kTerminal: {
      const std::uint32_t most = syntax_.terminals[node.id].max_chars;
      if (most == grammar::kUnbounded) return child(0);
      return filtered(child(0), any_text_ends(start, most), true);
    }
    default: throw GaveUp();
  }
}

/// Assertions see only the match itself. So they are tested once its end is chosen.
Offsets TextMatcher::regex_ends(const RegexSyntax& regex, std::size_t start) {
  Offsets found = RegexMatcher{regex, text_, steps_, false}.ends(regex.root, {start});
  if (found.empty() || std::ranges::none_of(regex.nodes, is_assertion)) return found;
  std::erase_if(found, [&](std::size_t end) {
    const RegexMatcher whole{regex, text_.substr(start, end - start), steps_, true};
    return !whole.ends(regex.root, {0}).contains(end - start);
  });
  return found;
}

Offsets TextMatcher::substring_ends(const grammar::ChunkedText& source, std::size_t start) {
  const auto is_boundary = [&](std::size_t at) {
    if (at == 0 || at == source.text.size()) return true;
    return source.ends.empty() ? character_at(source.text, at).has_value()
                               : std::ranges::binary_search(source.ends, at);
  };
  Offsets found{start};
  for (std::size_t first = 0; first < source.text.size(); ++first) {
    steps_.spend(1);
    if (!is_boundary(first)) continue;
    const std::size_t most = std::min(source.text.size() - first, text_.size() - start);
    for (std::size_t i = 0; i < most && source.text[first + i] == text_[start + i]; ++i) {
      steps_.spend(1);
      if (is_boundary(first + i + 1)) found.insert(start + i + 1);
    }
  }
  return found;
}

Offsets TextMatcher::any_text_ends(std::size_t start, std::size_t most_chars) {
  Offsets found{start};
  for (std::optional<Character> next = character_at(text_, start);
       next && found.size() <= most_chars; next = character_at(text_, next->end)) {
    found.insert(next->end);
  }
  steps_.spend(found.size());
  return found;
}

}  // namespace maskwright::conformance
