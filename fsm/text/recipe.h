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
    return reach.use_count() == 0 ? *reach : *held_.emplace_back(std::move(reach));
  }

 private:
  std::vector<std::shared_ptr<const Reach>> held_;
};

}  // namespace maskwright::fsm
