// A mask as references to sets and lists that already exist.
#pragma once

#include <memory>
#include <vector>

#include "fsm/text/reach.h"
#include "kernels/recipe.h"

namespace maskwright::fsm {

/// Most of what it points into belongs to the vocabulary or the automaton. It keeps the rest alive.
class Recipe : public kernels::Recipe {
 public:
  void clear() {  // NOLINT(bugprone-derived-method-shadowing-base-method): it extends that one.
    kernels::Recipe::clear();
    held_.clear();
  }

  const Reach& hold(std::shared_ptr<const Reach> reach) {
    const Reach& held = *reach;
    if (reach.use_count() > 0) keep_alive(std::move(reach));
    return held;
  }
  void keep_alive(std::shared_ptr<const void> owner) { held_.push_back(std::move(owner)); }

 private:
  std::vector<std::shared_ptr<const void>> held_;
};

}  // namespace maskwright::fsm
