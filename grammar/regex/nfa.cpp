// Builds a regex's NFA by Thompson's construction. It works back to front, so each node's successor
// exists already and no edge needs patching.
//
// Counted repeats are written out, so the size is linear in the counts. Every optional copy leads
// straight to the exit: `a{1,3}` is built as `a(a(a)?)?`, and not as `aa?a?`. That keeps few nodes
// live at once.
#include "grammar/regex/nfa.h"

#include <map>
#include <ranges>

#include "maskwright/error.h"

namespace maskwright::grammar {
namespace {

class NfaBuilder {
 public:
  explicit NfaBuilder(const RegexSyntax& syntax) : syntax_(syntax) {
    nfa_.nodes = {{Nfa::Kind::kMatched}, {Nfa::Kind::kFinished}};
    nfa_.sets = syntax.sets;
    nfa_.sets.push_back(CharSet::all());
  }

  Nfa build(Anchoring anchoring) && {
    if (anchoring == Anchoring::kWhole) {
      nfa_.start = before(syntax_.root, Nfa::kFinishedNode);
    } else {
      nfa_.start = before(syntax_.root, Nfa::kMatchedNode);
      if (nfa_.nodes[nfa_.start].kind != Nfa::Kind::kStart) nfa_.start = after_any_text(nfa_.start);
    }
    return std::move(nfa_);
  }

 private:
  /// The node that matches `index` and goes on at `next`.
  std::uint32_t before(std::uint32_t index, std::uint32_t next) {
    limits::kRegexNodes.check(++visits_);
    const RegexNode& node = syntax_.nodes[index];
    switch (node.kind) {
      case RegexNode::Kind::kChars: return add({Nfa::Kind::kChars, false, next, node.chars});
      case RegexNode::Kind::kSequence:
        for (const std::uint32_t child : std::views::reverse(node.children))
          next = before(child, next);
        return next;
      case RegexNode::Kind::kChoice: return choice(node, next);
      case RegexNode::Kind::kRepeat: return repeat(node, next);
      case RegexNode::Kind::kStart: return add({Nfa::Kind::kStart, false, next});
      case RegexNode::Kind::kEnd:
        refuse_inside_lookbehind();
        return add({Nfa::Kind::kEnd, false, next});
      case RegexNode::Kind::kLookahead:
        refuse_inside_lookbehind();
        return add({Nfa::Kind::kLookahead, node.negated, next,
                    before(node.children[0], Nfa::kMatchedNode)});
      case RegexNode::Kind::kLookbehind:
        return add({Nfa::Kind::kLookbehind, node.negated, next, lookbehind(node.children[0])});
    }
    return next;
  }

  std::uint32_t choice(const RegexNode& node, std::uint32_t next) {
    std::uint32_t entry = before(node.children[0], next);
    for (const std::uint32_t child : std::span(node.children).subspan(1)) {
      entry = split(entry, before(child, next));
    }
    return entry;
  }

  std::uint32_t repeat(const RegexNode& node, std::uint32_t exit) {
    const std::uint32_t child = node.children[0];
    std::uint32_t entry = exit;
    std::uint32_t required = node.repeats.min;
    if (node.repeats.max == kUnbounded) {
      const std::uint32_t loop = split(exit, exit);
      const std::uint32_t body = before(child, loop);
      nfa_.nodes[loop].other = body;
      entry = required > 0 ? body : loop;
      if (required > 0) --required;
    } else {
      for (std::uint32_t i = required; i < node.repeats.max; ++i)
        entry = split(exit, before(child, entry));
    }
    for (; required > 0; --required) entry = before(child, entry);
    return entry;
  }

  std::uint32_t lookbehind(std::uint32_t inside) {
    if (const auto known = lookbehind_of_.find(inside); known != lookbehind_of_.end())
      return known->second;
    ++lookbehind_depth_;
    const std::uint32_t start = after_any_text(before(inside, Nfa::kFinishedNode));
    --lookbehind_depth_;
    nfa_.lookbehinds.push_back(start);
    return lookbehind_of_[inside] = static_cast<std::uint32_t>(nfa_.lookbehinds.size() - 1);
  }

  void refuse_inside_lookbehind() const {
    if (lookbehind_depth_ == 0) return;
    throw ConstraintError(ErrorCode::kUnsupported, "",
                          "regex: a lookbehind cannot hold a lookahead, '$' or a word boundary");
  }

  std::uint32_t after_any_text(std::uint32_t next) {
    const std::uint32_t loop = split(next, next);
    const std::uint32_t skip =
        add({Nfa::Kind::kChars, false, loop, static_cast<std::uint32_t>(nfa_.sets.size() - 1)});
    nfa_.nodes[loop].other = skip;
    return loop;
  }

  std::uint32_t split(std::uint32_t a, std::uint32_t b) {
    return add({Nfa::Kind::kSplit, false, a, b});
  }

  std::uint32_t add(Nfa::Node node) {
    nfa_.nodes.push_back(node);
    return static_cast<std::uint32_t>(nfa_.nodes.size() - 1);
  }

  const RegexSyntax& syntax_;
  Nfa nfa_;
  std::map<std::uint32_t, std::uint32_t> lookbehind_of_;
  std::size_t visits_ = 0;
  int lookbehind_depth_ = 0;
};

}  // namespace

Nfa build_nfa(const RegexSyntax& syntax, Anchoring anchoring) {
  return NfaBuilder(syntax).build(anchoring);
}

}  // namespace maskwright::grammar
