// Records what each cut dropped from a draft, for the reply's `steered`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fsm/cuts.h"
#include "grammar/json/prefix.h"

namespace maskwright::generation {

class Losses {
 public:
  void add(const fsm::Cut& cut, const grammar::JsonPrefix& draft);

  /// The pointers of the losses that still apply to the finished document. One may not: the model
  /// may have written a dropped member after all, or a later cut may have dropped the container
  /// that held the value.
  std::vector<std::string> in(std::string_view document) const;

 private:
  struct Loss {
    std::size_t offset;  ///< Of the cut.
    std::string pointer;
    /// For a member, as much of its value as was drafted. Nothing for what was only shortened.
    std::optional<std::string> dropped;
  };

  std::vector<Loss> losses_;
};

}  // namespace maskwright::generation
