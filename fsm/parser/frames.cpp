#include "fsm/parser/frames.h"

#include <algorithm>

namespace maskwright::fsm {

Frames::Frames(Cores& cores, SymbolSets& symbol_sets, ParseWork& work)
    : cores_(cores), symbol_sets_(symbol_sets), work_(work) {
  intern({});
}

Frames::Id Frames::intern(std::span<const Entry> entries) {
  work_.owe(60 + 8 * entries.size());
  const Id frame = keys_.intern(entries);
  facts_.resize(keys_.size());
  return frame;
}

void Frames::enqueue(Cores::Id core, Id origin) {
  if (core == Cores::kEmpty) return;
  Cores::Id& queued = facts_[origin].queued;
  if (queued == Cores::kEmpty) {
    queue_.push_back(origin);
    std::ranges::push_heap(queue_);
  }
  queued = cores_.united(queued, core);
}

void Frames::enqueue_shifted(Id frame, SymbolSets::Id symbols) {
  work_.owe(6 * entries(frame).size());
  for (const Entry each : entries(frame))
    enqueue(cores_.shift(core_of(each), symbols), origin_of(each));
}

Frames::Entry Frames::take_latest() {
  const Id origin = queue_.front();
  std::ranges::pop_heap(queue_);
  queue_.pop_back();
  return entry(std::exchange(facts_[origin].queued, Cores::kEmpty), origin);
}

/// A rule that ends moves on only what waits at its origin, and the origins of that are earlier
/// still. So by taking the latest origin first, each is handled once.
Frames::Id Frames::find_shift(Id frame, SymbolSets::Id symbols) {
  if (const Cores::Id begun = cores_.shift(predicted(frame), symbols); begun != Cores::kEmpty)
    enqueue(begun, as_origin(frame, begun));
  enqueue_shifted(frame, symbols);
  found_.clear();
  chain_.clear();
  while (!queue_.empty()) {
    const Entry latest = take_latest();
    const Id origin = origin_of(latest);
    const Cores::Id core = cores_.complete(core_of(latest), predicted(origin));
    if (const Cores::Id open = cores_.open(core); open != Cores::kEmpty) {
      found_.push_back(entry(open, origin));
    } else if (queue_.empty()) {
      if (const std::optional<Id> end = chain_ends_.find(core, origin)) {
        std::ranges::copy(entries(*end), std::back_inserter(found_));
        break;
      }
      chain_.emplace_back(entry(core, origin), found_.size());
    }
    if (cores_.completed(core) == SymbolSets::kEmpty) continue;
    if (origin == kDead) return kBelowSurface;  // The root itself never ends.
    enqueue_shifted(origin, cores_.completed(core));
  }
  for (const auto& [link, before] : chain_)
    chain_ends_.set(core_of(link), origin_of(link), intern(std::span(found_).subspan(before)));
  return intern(found_);
}

Frames::Id Frames::united(Id a, Id b) {
  if (a == b || a == kDead || b == kDead) return std::max(a, b);
  return unions_.get(a, b, [&] {
    for (const Id frame : {a, b}) {
      for (const Entry each : entries(frame)) enqueue(core_of(each), origin_of(each));
    }
    for (found_.clear(); !queue_.empty();) found_.push_back(take_latest());
    return intern(found_);
  });
}

Cores::Id Frames::predicted(Id frame) {
  Cores::Id& known = facts_[frame].predicted;
  if (known != kUnknown) return known;
  known = Cores::kEmpty;
  for (const Entry each : entries(frame))
    known = cores_.united(known, cores_.predicted(core_of(each)));
  return known;
}

Frames::Id Frames::as_origin(Id frame, Cores::Id begun) {
  const SymbolSets::Id rules = cores_.enclosing_rules(begun, predicted(frame));
  found_.clear();
  for (const Entry each : entries(frame)) {
    if (const Cores::Id calls = cores_.calls(core_of(each), rules); calls != Cores::kEmpty)
      found_.push_back(entry(calls, origin_of(each)));
  }
  return intern(found_);
}

Frames::Id Frames::surface(Id frame) {
  if (facts_[frame].surface != kUnknown) return facts_[frame].surface;
  Cores::Id all = Cores::kEmpty;
  for (const Entry each : entries(frame)) all = cores_.united(all, core_of(each));
  const Id found = intern(std::array{entry(all, kDead)});
  return facts_[frame].surface = found;
}

SymbolSets::Id Frames::expected(Id frame) {
  SymbolSets::Id& known = facts_[frame].expected;
  if (known != kUnknown) return known;
  known = cores_.expected(predicted(frame));
  for (const Entry each : entries(frame))
    known = symbol_sets_.united(known, cores_.expected(core_of(each)));
  return known;
}

std::size_t Frames::memory_bytes() const {
  return keys_.memory_bytes() + facts_.size() * sizeof(Facts) + shifts_.memory_bytes() +
         unions_.memory_bytes() + chain_ends_.memory_bytes();
}

}  // namespace maskwright::fsm
