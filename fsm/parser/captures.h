// Where the rules that capture lie in a text.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "grammar/cfg/cfg.h"
#include "maskwright/span.h"

namespace maskwright::fsm {

struct FilledHole {
  std::uint32_t hole = 0;
  std::size_t start = 0;
  std::size_t end = 0;
  bool is_complete = false;
};

/// For the bytes of `output` from `start` on, which the grammar derives, or if not `is_whole`,
/// which begin something that it derives. The holes are in order. Where there are several
/// derivations, the spans are those of one. They are in the order of their starts, and a rule that
/// matched nothing has none.
std::vector<Span> find_captures(const grammar::Cfg& cfg, std::string_view output, std::size_t start,
                                std::span<const FilledHole> holes, bool is_whole);

}  // namespace maskwright::fsm
