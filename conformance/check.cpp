#include "conformance/check.h"

#include <array>
#include <utility>

#include "conformance/trial.h"
#include "engine/shortest_output.h"

namespace maskwright::conformance {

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
    check.shortest = engine::shortest_output(*constraint, vocabulary);
  } catch (const ConstraintError& error) {
    check.warnings.push_back({error.pointer(), "no shortest document: " + error.reason()});
  }
  return check;
}

}  // namespace maskwright::conformance
