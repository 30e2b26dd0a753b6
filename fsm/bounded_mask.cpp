#include "fsm/bounded_mask.h"

#include <limits>

#include "fsm/text/recipe.h"
#include "maskwright/error.h"

namespace maskwright::fsm {
namespace {

MaskExtent make_whole_mask(Machine& machine, CostLimit limit, Recipe& recipe) {
  recipe.clear();
  return machine.add_tokens(limit, recipe) ? MaskExtent::kAllWithin : MaskExtent::kAll;
}

/// Returns whether any is allowed.
bool add_short_tokens(Machine& machine, const TokenTexts& tokens, CostLimit limit,
                      std::size_t most_work, Recipe& recipe) {
  grammar::WorkMeter work(nullptr, {std::numeric_limits<std::size_t>::max()});
  const Metered metered(machine, work);
  bool has_any = false;
  const auto try_each = [&](std::span<const TokenId> some) {
    for (const TokenId token : some) {
      if ((has_any && work.spent() > most_work) || !machine.allows(token, limit)) continue;
      recipe.add(token);
      has_any = true;
    }
  };
  // Letters and digits come before whitespace, on which a model could loop.
  constexpr int kFirstByte = '"';
  for (int i = kFirstByte; i < kFirstByte + 256; ++i) {
    if (const auto* node = tokens.trie.child(tokens.trie.root(), static_cast<std::uint8_t>(i)))
      try_each(tokens.trie.own_tokens(*node));
  }
  try_each(tokens.controls.trie().tokens());
  return has_any;
}

}  // namespace

MaskExtent make_bounded_mask(Machine& machine, const TokenTexts& tokens, CostLimit limit,
                             std::size_t most_work, Recipe& recipe) {
  grammar::WorkMeter work(nullptr, {most_work});
  try {
    const Metered metered(machine, work);
    return make_whole_mask(machine, limit, recipe);
  } catch (const ConstraintError&) {
    if (!work.is_exhausted()) throw;
  }
  recipe.clear();
  if (add_short_tokens(machine, tokens, limit, most_work / 6, recipe) || machine.is_complete())
    return MaskExtent::kSome;
  return make_whole_mask(machine, limit, recipe);
}

}  // namespace maskwright::fsm
