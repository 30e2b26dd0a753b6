// The GIL keeps two threads out of one matcher, except while a batch is filled without it. So a
// batch borrows its matchers, and every other use checks for that. Both happen under the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "maskwright/matcher.h"

namespace maskwright::python {

/// What Python knows as Matcher.
class GuardedMatcher {
 public:
  /// The call that started a matcher. With the accepted tokens, it is all that a pickle needs.
  struct Origin {
    nanobind::object constraint;
    std::optional<std::int64_t> max_tokens;
  };

  GuardedMatcher(Matcher matcher, Origin origin)
      : matcher_(std::move(matcher)), origin_(std::move(origin)) {}

  const Origin& origin() const { return origin_; }
  GuardedMatcher fork() { return {(*this)->fork(), origin_}; }

  /// Convert a call's arguments before this: Python code may let another thread start a batch.
  Matcher* operator->() {
    if (is_lent_) throw std::runtime_error("another thread is filling this matcher's mask");
    return &matcher_;
  }

 private:
  friend class MatcherLoan;

  Matcher matcher_;
  Origin origin_;
  bool is_lent_ = false;
};

/// Borrows the matchers in a tuple that outlives it. A None gives a null pointer.
class MatcherLoan {
 public:
  explicit MatcherLoan(const nanobind::tuple& objects) {
    lenders_.reserve(objects.size());
    matchers_.reserve(objects.size());
    for (const nanobind::handle object : objects) {
      if (object.is_none()) {
        matchers_.push_back(nullptr);
        continue;
      }
      if (!nanobind::try_cast(object, lenders_.emplace_back(), /*convert=*/false))
        throw nanobind::type_error("each of the matchers must be a Matcher or None");
      matchers_.push_back(lenders_.back()->operator->());
    }
    for (GuardedMatcher* lender : lenders_) lender->is_lent_ = true;
  }
  MatcherLoan(const MatcherLoan&) = delete;
  MatcherLoan& operator=(const MatcherLoan&) = delete;
  ~MatcherLoan() {
    for (GuardedMatcher* lender : lenders_) lender->is_lent_ = false;
  }

  std::span<Matcher* const> matchers() const { return matchers_; }

 private:
  std::vector<GuardedMatcher*> lenders_;
  std::vector<Matcher*> matchers_;
};

}  // namespace maskwright::python
