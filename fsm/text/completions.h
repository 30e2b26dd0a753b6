// Lists the ways to finish a pattern's text, for when some of them are taken: a key must differ
// from the keys before it.
//
// Under `^[ab]+$`, with `a` and `b` taken, the first completion is `aa`.
//
// It is a best-first search with an exact estimate, so each completion takes one expansion for each
// of its characters. The order is by length, then cost, then code points. That order is total, so
// the best completion stays the best while the output follows it. The token budget relies on that.
//
// The first completion is nearly always free. It is found by going straight down, with no queue.
#pragma once

#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <vector>

#include "fsm/text/pattern_costs.h"
#include "grammar/base/work_meter.h"

namespace maskwright::fsm {

class Completions {
 public:
  struct Completion {
    std::string text;  ///< The prefix included.
    Cost cost;         ///< The bytes beyond the prefix.
  };

  /// `cursor` is after `prefix`. Without `costs`, the order ignores them. The meter may be null.
  Completions(const grammar::PatternRule& rule, const PatternCosts* costs,
              grammar::WorkMeter* meter, const PatternCursor& cursor = {},
              std::string_view prefix = {});

  /// The next completion whose text is not taken.
  std::optional<Completion> next(const std::function<bool(std::string_view)>& is_taken);

 private:
  struct Candidate {
    std::uint64_t length;  // These two are of its best completion.
    Cost cost;
    std::u32string chars;
    bool is_open;  // Otherwise the text ends here.
    DfaState state;
    Cost spent;
    char32_t last_alike;  // The last character may be any up to this one, with the same rest.

    auto operator<=>(const Candidate&) const = default;
  };

  template <class Visit>
  void for_each_child(const Candidate& from, const grammar::CharReader& reader, Visit visit) const;
  void expand(const Candidate& from, const grammar::CharReader& reader);
  std::optional<Completion> descend() const;
  Completion spelled(const Candidate& whole) const;

  const grammar::PatternRule& rule_;
  const PatternCosts* costs_;
  grammar::WorkMeter* meter_;
  std::string whole_prefix_;  // Without the bytes of an unfinished character.
  PatternCursor start_;
  bool has_descended_ = false;
  bool has_searched_ = false;
  std::optional<std::string> given_;  // What descend() found, if it was returned.
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> open_;
};

}  // namespace maskwright::fsm
