#include "fsm/json/lookahead.h"

#include <algorithm>

namespace maskwright::fsm {

const grammar::LiteralSet* Lookahead::named_texts(const Position& at, const Thread& thread) const {
  if (thread.range.is_empty()) return nullptr;
  return thread.kind == Thread::Kind::kLiterals ? &store_.grammar().literals[thread.rule]
                                                : &store_.object_rule(at, thread).names;
}

std::array<SeenId, 2> Lookahead::earlier_texts(const Position& at) const {
  return {at.phase == Phase::kInKey ? at.seen : kNoneSeen,
          at.watches.size > 0 ? store_.watches(at).back().cursor : kNoneSeen};
}

bool Lookahead::ends_named(const Position& at) const {
  const auto [keys, facts] = earlier_texts(at);
  return store_.seen.has_empty(keys) || store_.seen.has_empty(facts) ||
         std::ranges::any_of(store_.threads(at), [&](const Thread& thread) {
           const grammar::LiteralSet* texts = named_texts(at, thread);
           return texts != nullptr && texts->ends_at(thread.range, at.bytes);
         });
}

ByteSet Lookahead::named_bytes(const Position& at) const {
  ByteSet bytes;
  for (const SeenId texts : earlier_texts(at))
    store_.seen.for_each_byte(texts, [&](std::uint8_t byte, SeenId) { bytes.insert(byte); });
  for (const Thread& thread : store_.threads(at)) {
    if (const grammar::LiteralSet* texts = named_texts(at, thread))
      texts->for_each_next(thread.range, at.bytes, [&](std::uint8_t byte) { bytes.insert(byte); });
  }
  return bytes;
}

// A string's threads are copied only when one of them changes.
bool Lookahead::allows_the_same(const Position& before, const Position& after) const {
  const auto ignores_length = [&](const Thread& thread) {
    if (!thread.has_pattern()) return false;
    const grammar::CountRange length = store_.grammar().patterns[thread.rule].set.length;
    return length.min <= before.chars && length.max == grammar::kUnbounded;
  };
  return before.phase == Phase::kInString && after.phase == Phase::kInString &&
         before.threads == after.threads && before.frame == after.frame &&
         after.watches.size == 0 && before.reader.pending() == 0 && after.reader.pending() == 0 &&
         std::ranges::all_of(store_.threads(after), ignores_length);
}

AsciiSet Lookahead::possible_bytes(const Position& at) const {
  static constexpr AsciiSet kAfterValue = AsciiSet::of(",]} \t\r\n");
  static constexpr AsciiSet kBeforeKey = AsciiSet::of("\"} \t\r\n");
  static constexpr AsciiSet kInQuotes = AsciiSet::of("\"\\");
  static constexpr AsciiSet kBeforeValue = AsciiSet::of("\"[]{-0123456789tfn \t\r\n");
  constexpr std::uint32_t kFewTexts = 8;
  if (at.phase == Phase::kAfterValue) return kAfterValue;
  if (at.phase == Phase::kKey || at.phase == Phase::kFirstKey) return kBeforeKey;
  if (at.phase == Phase::kValue || at.phase == Phase::kFirstItem) return kBeforeValue;
  if (!at.is_in_lexeme() || at.reader.pending() > 0) return AsciiSet::all();

  AsciiSet bytes = at.is_in_quotes() ? kInQuotes : AsciiSet();
  if (at.phase == Phase::kInWord && !store_.frame(at).is_sealed()) bytes = kAfterValue;
  const auto add_next = [&](std::string_view text) {
    if (text.size() > at.bytes) bytes.insert(text[at.bytes]);
  };
  for (const Thread& thread : store_.threads(at)) {
    if (thread.has_pattern()) {
      bytes |= store_.grammar().patterns[thread.rule].set.dfa->ascii_read(thread.state);
      continue;
    }
    const grammar::LiteralSet& texts = *named_texts(at, thread);
    std::uint32_t count = 0;
    const auto add_member = [&](std::uint32_t member, const ObjectProgress& /*next*/) {
      add_next(texts[store_.object_rule(at, thread).members[member].name]);
      return ++count == kFewTexts;
    };
    if (thread.kind == Thread::Kind::kMembers ? store_.any_member(at, thread, add_member)
                                              : thread.range.end - thread.range.first > kFewTexts) {
      bytes |= texts.ascii_held();
    } else if (thread.kind == Thread::Kind::kLiterals) {
      for (std::uint32_t i = thread.range.first; i < thread.range.end; ++i) add_next(texts[i]);
    }
  }
  return bytes;
}

// A string that is a whole item must also leave the next item infinitely many texts to choose from.
bool Lookahead::new_texts_are_alike(const Position& at) const {
  const std::span<const Watch> watches = store_.watches(at);
  if (!std::ranges::all_of(watches.first(watches.size() - 1), &Watch::is_new)) return false;
  if (watches.back().depth != store_.frame(at).depth) return true;
  const auto loops = [&](const Branch& branch) {
    const auto& edges = store_.grammar().arrays[branch.rule].states[branch.progress.place].edges;
    return edges.size() == 1 && edges[0].item == branch.child &&
           edges[0].next == branch.progress.place;
  };
  return at.threads.size == 1 && store_.thread(at, 0).has_pattern() &&
         store_.grammar().patterns[store_.thread(at, 0).rule].is_endless &&
         std::ranges::all_of(store_.branches(store_.frame(at)), loops);
}

}  // namespace maskwright::fsm
