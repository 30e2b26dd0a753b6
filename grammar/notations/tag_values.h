// The schemas of a structural tag: their styles, and the markers that their strings may not hold.
#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>

#include "grammar/notations/field.h"
#include "grammar/notations/style_graph.h"

namespace maskwright::grammar {

/// Puts the banned markers in order, and settles whether the machine scans for them.
void settle_bans(Embedding& embedding);

class TagValues {
 public:
  explicit TagValues(RulesBuilder& builder) : builder_(builder) {}

  /// The id for a kValue edge. `format` has the options of `schema`, which is `{}` if absent.
  /// `closers` end the nearest tag around it.
  std::uint32_t add(const Field& format, const std::optional<Field>& schema, const Style& style,
                    std::span<const std::string> closers);

 private:
  RulesBuilder& builder_;
  std::map<const Json*, std::uint32_t> values_;  // A repeat reads its format again and again.
  std::map<std::pair<const Style*, std::uint32_t>, StateId> graphs_;
};

}  // namespace maskwright::grammar
