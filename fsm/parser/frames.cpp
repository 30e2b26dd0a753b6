#include "fsm/parser/frames.h"

#include <algorithm>

namespace maskwright::fsm {
namespace {

/// Merging two origins merges theirs in turn, so deep ones are left apart to bound that work.
constexpr std::uint32_t kDeepestMerged = 16;

}  // namespace

Frames::Frames(Cores& cores, SymbolSets& symbol_sets, ParseWork& work)
    : cores_(cores), symbol_sets_(symbol_sets), work_(work) {
  intern({});
}

Frames::Id Frames::intern(std::span<const Entry> entries) {
  work_.owe(60 + 8 * entries.size());
  const Id frame = keys_.intern(entries);
  if (frame < facts_.size()) return frame;
  work_.owe(320);  // It is stored, and the tables grow.
  std::uint32_t depth = 0;
  for (const Entry each : entries) depth = std::max(depth, facts_[origin_of(each)].depth + 1);
  facts_.push_back({.depth = depth});
  return frame;
}

/// In a surface, kDead stands for origins that are not known, so it is never merged.
bool Frames::can_merge(Id origin) const {
  return origin != kDead && facts_[origin].depth <= kDeepestMerged;
}

/// Interns `found_`, with one origin for each core where that is possible.
Frames::Id Frames::intern_merged() {
  if (found_.size() < 2) return intern(found_);
  std::vector<Entry> by_core = found_;
  std::ranges::sort(by_core, {}, [](Entry each) { return std::pair(core_of(each), each); });
  std::size_t kept = 0;
  for (const Entry each : std::span(by_core).subspan(1)) {
    Entry& last = by_core[kept];
    if (core_of(last) == core_of(each) && can_merge(origin_of(last)) &&
        can_merge(origin_of(each))) {
      last = entry(core_of(each), united(origin_of(last), origin_of(each)));
    } else {
      by_core[++kept] = each;
    }
  }
  if (kept + 1 == by_core.size()) return intern(found_);
  for (const Entry each : std::span(by_core).first(kept + 1))
    enqueue(core_of(each), origin_of(each));
  take_queue();
  return intern(found_);
}

void Frames::enqueue(Cores::Id core, Id origin) {
  if (core == Cores::kEmpty) return;
  work_.owe(24);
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

/// Moves it to `found_`.
void Frames::take_queue() {
  for (found_.clear(); !queue_.empty();) found_.push_back(take_latest());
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
  trim_origins();
  return intern_merged();
}

/// Once some of the rules that began at an origin have ended, it need not wait for them any more.
void Frames::trim_origins() {
  std::vector<Entry> trimmed = found_;
  for (Entry& each : trimmed) {
    if (origin_of(each) != kDead)
      each = entry(core_of(each), as_origin(origin_of(each), core_of(each)));
  }
  for (const Entry each : trimmed) enqueue(core_of(each), origin_of(each));
  take_queue();
}

Frames::Id Frames::united(Id a, Id b) {
  if (a == b || a == kDead || b == kDead) return std::max(a, b);
  return unions_.get(a, b, [&] {
    for (const Id frame : {a, b}) {
      for (const Entry each : entries(frame)) enqueue(core_of(each), origin_of(each));
    }
    take_queue();
    return intern_merged();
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
  return origins_.get(frame, rules, [&] {
    found_.clear();
    for (const Entry each : entries(frame)) {
      if (const Cores::Id calls = cores_.calls(core_of(each), rules); calls != Cores::kEmpty)
        found_.push_back(entry(calls, origin_of(each)));
    }
    return intern_merged();
  });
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
         unions_.memory_bytes() + origins_.memory_bytes() + chain_ends_.memory_bytes();
}

}  // namespace maskwright::fsm
