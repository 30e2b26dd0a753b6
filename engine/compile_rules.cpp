#include "engine/compile_rules.h"

#include "fsm/rules/vocabulary_names.h"
#include "maskwright/error.h"

namespace maskwright::engine {
namespace {

/// Adds up the work of several compiles, and tells another observer of each.
class WorkTotal final : public grammar::WorkObserver {
 public:
  explicit WorkTotal(grammar::WorkObserver* next) : next_(next) {}

  std::size_t steps() const { return steps_; }

 private:
  void on_long_compile() override {
    if (next_ != nullptr) next_->on_long_compile();
  }
  void on_progress() override {
    if (next_ != nullptr) next_->on_progress();
  }
  void on_compile_end(std::size_t steps) noexcept override {
    steps_ += steps;
    if (next_ != nullptr) next_->on_compile_end(steps);
  }

  grammar::WorkObserver* next_;
  std::size_t steps_ = 0;
};

/// Gives a schema's warning its place in the whole constraint. A JSON pointer cannot lead into a
/// grammar's text, so for a `%json` the rest of the pointer goes into the reason.
Warning placed(const Warning& warning, const grammar::ValueSchema& schema) {
  if (schema.place.empty()) return {schema.pointer + warning.pointer, warning.reason};
  return {schema.pointer, schema.place + "at #" + warning.pointer + ": " + warning.reason};
}

}  // namespace

std::shared_ptr<fsm::RulesAutomaton> compile_rules(const ReadRules& read_rules,
                                                   std::shared_ptr<const fsm::TokenTables> tables,
                                                   const CompileSchema& compile_schema,
                                                   grammar::WorkObserver* observer) {
  WorkTotal work(observer);
  grammar::Rules rules = read_rules(fsm::VocabularyNames(*tables), &work);
  std::vector<fsm::RulesAutomaton::Leaf> leaves;
  for (const grammar::ValueSchema& schema : std::exchange(rules.schemas, {})) {
    try {
      grammar::limits::kWork.check(work.steps());
      leaves.push_back(compile_schema(
          schema.text, {.key_order = schema.key_order, .extra_keys = schema.extra_keys},
          schema.embedding, &work));
    } catch (const ConstraintError& error) {
      throw ConstraintError(error.code(), schema.pointer + error.pointer(),
                            schema.place + error.reason());
    }
    for (const Narrowing& narrowing : leaves.back()->narrowings())
      rules.narrowings.push_back(
          {schema.pointer + narrowing.pointer, schema.place + narrowing.reason});
    for (const Warning& warning : leaves.back()->warnings())
      rules.warnings.push_back(placed(warning, schema));
  }
  return std::make_shared<fsm::RulesAutomaton>(std::move(tables), std::move(rules),
                                               std::move(leaves));
}

}  // namespace maskwright::engine
