#include "conformance/check.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "conformance/tokens.h"
#include "conformance/trial.h"

namespace maskwright::conformance {
namespace {

/// Every token, with those that read best first.
std::vector<TokenId> readable_first(const Vocabulary& vocabulary) {
  const auto rank = [&](TokenId token) {
    const char c = vocabulary.bytes(token).empty() ? '\0' : vocabulary.bytes(token).front();
    if (c >= 'a' && c <= 'z') return 0;
    if (c >= '0' && c <= '9') return 1;
    if (c >= 'A' && c <= 'Z') return 2;
    return c > ' ' && c <= '~' ? 3 : 4;
  };
  std::vector<TokenId> tokens(vocabulary.size());
  std::iota(tokens.begin(), tokens.end(), 0);
  std::ranges::stable_sort(tokens, {}, rank);
  return tokens;
}

/// With no token to spare, whatever the masks allow is a shortest document.
std::string shortest_document(const Constraint& constraint, const Vocabulary& vocabulary) {
  const std::vector<TokenId> preferred = readable_first(vocabulary);
  Matcher matcher = constraint.matcher(constraint.min_tokens());
  std::vector<MaskWord> mask(vocabulary.mask_words());
  std::string document;
  while (!matcher.can_finish() && !matcher.finished()) {
    matcher.fill_mask(mask);
    const auto token = std::ranges::find_if(preferred, [&](TokenId t) { return allows(mask, t); });
    if (token == preferred.end() || !matcher.accept(*token)) {
      throw std::logic_error("the masks lead to a dead end after " + document);
    }
    document += spelling(vocabulary, *token);
  }
  return document;
}

}  // namespace

std::string_view to_string(Check::Status status) {
  constexpr std::array kNames = {"exact", "narrowed", "refused", "unreadable"};
  return kNames[static_cast<int>(status)];
}

Check check_case(Case subject, const Vocabulary& vocabulary) {
  Check check{.subject = std::move(subject), .status = Check::Status::kUnreadable};
  if (!check.subject.error.empty()) return check;
  std::optional<Constraint> constraint;
  try {
    check.warnings = find_warnings(check.subject, vocabulary);
    constraint = compile(Compiler(vocabulary, 0), check.subject);
  } catch (const ConstraintError& error) {
    check.status = Check::Status::kRefused;
    check.refusal = {error.code(), error.pointer(), error.reason()};
    return check;
  }
  add_new(constraint->warnings(), check.warnings);
  check.narrowings.assign(constraint->narrowings().begin(), constraint->narrowings().end());
  check.status = check.narrowings.empty() ? Check::Status::kExact : Check::Status::kNarrowed;
  try {
    check.shortest = shortest_document(*constraint, vocabulary);
  } catch (const ConstraintError& error) {
    check.warnings.push_back({error.pointer(), "no shortest document: " + error.reason()});
  }
  return check;
}

}  // namespace maskwright::conformance
