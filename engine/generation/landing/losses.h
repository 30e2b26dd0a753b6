// What the cuts of a draft have taken from it.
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

  /// The pointers of those that the finished document still shows. The model may have written a
  /// dropped member after all, and a later cut may have dropped what held a value.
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
