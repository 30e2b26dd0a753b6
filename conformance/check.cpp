#include "conformance/check.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "conformance/tokens.h"
#include "conformance/trial.h"

namespace maskwright::conformance {
namespace {

/// Every token of the byte vocabulary, with those that read best first.
std::vector<TokenId> readable_first(const Vocabulary& bytes) {
  const auto rank = [](TokenId c) {
    if (c >= 'a' && c <= 'z') return 0;
    if (c >= '0' && c <= '9') return 1;
    if (c >= 'A' && c <= 'Z') return 2;
    return c > ' ' && c <= '~' ? 3 : 4;
  };
  std::vector<TokenId> tokens(bytes.size());
  std::iota(tokens.begin(), tokens.end(), 0);
  std::ranges::stable_sort(tokens, {}, rank);
  return tokens;
}

/// With a token for each byte and none to spare, whatever the masks allow is a shortest document.
std::string shortest_document(const Constraint& constraint, const Vocabulary& bytes) {
  const std::vector<TokenId> preferred = readable_first(bytes);
  Matcher matcher = constraint.matcher(constraint.min_tokens());
  std::vector<MaskWord> mask(bytes.mask_words());
  std::string document;
  while (!matcher.can_finish()) {
    matcher.fill_mask(mask);
    const auto token = std::ranges::find_if(preferred, [&](TokenId t) { return allows(mask, t); });
    if (token == preferred.end() || !matcher.accept(*token)) {
      throw std::logic_error("the masks lead to a dead end after " + document);
    }
    document += bytes.bytes(*token);
  }
  return document;
}

}  // namespace

std::string_view to_string(Check::Status status) {
  constexpr std::array kNames = {"exact", "narrowed", "refused", "unreadable"};
  return kNames[static_cast<int>(status)];
}

Check check_case(Case subject) {
  static const Vocabulary bytes = byte_vocabulary();
  Check check{.subject = std::move(subject), .status = Check::Status::kUnreadable};
  if (!check.subject.error.empty()) return check;
  std::optional<Constraint> constraint;
  try {
    check.warnings = find_typos(check.subject);
    constraint = compile(Compiler(bytes, 0), check.subject);
  } catch (const ConstraintError& error) {
    check.status = Check::Status::kRefused;
    check.refusal = {error.code(), error.pointer(), error.reason()};
    return check;
  }
  check.narrowings.assign(constraint->narrowings().begin(), constraint->narrowings().end());
  check.status = check.narrowings.empty() ? Check::Status::kExact : Check::Status::kNarrowed;
  try {
    check.shortest = shortest_document(*constraint, bytes);
  } catch (const ConstraintError& error) {
    check.warnings.push_back({error.pointer(), "no shortest document: " + error.reason()});
  }
  return check;
}

}  // namespace maskwright::conformance
