#include "grammar/lowering/lookalikes.h"

#include <algorithm>
#include <string>

#include "grammar/regex/regex.h"

namespace maskwright::grammar {

DfaPtr lookalikes(const Shape& shape, WorkMeter& work) {
  const Shape all = Shape::everything(types::kArray | types::kObject);
  const auto is_whole_type = [](const NumberSet& set) {
    return set == NumberSet{.is_integer = set.is_integer};
  };
  const bool has_numbers = !shape.number_values.empty() || !shape.number_sets.empty();
  const TypeSet booleans = shape.keywords & (types::kTrue | types::kFalse);
  std::string forms;
  // Python's int() and float() take a plus sign, underscores and the digits of any script.
  if (has_numbers && std::ranges::none_of(shape.number_sets, is_whole_type))
    forms += R"(|[-+]?\.?\p{Nd}[-+._eE\p{Nd}]*)";
  if (booleans == types::kTrue || booleans == types::kFalse)
    forms += "|[Tt]rue|[Ff]alse|TRUE|FALSE|[01]";
  if (!shape.arrays.empty() && shape.arrays != all.arrays) forms += R"(|\[.*\])";
  if (!shape.objects.empty() && shape.objects != all.objects) forms += R"(|\{.*\})";
  if (forms.empty()) return nullptr;
  const std::string padded = R"(\s*(?:)" + forms.substr(1) + R"()\s*)";
  return compile_regex_narrowing(padded, Anchoring::kWhole, work, Dot::kAnyCharacter).texts.dfa;
}

}  // namespace maskwright::grammar
