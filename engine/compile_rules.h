// Rules to an automaton, with each of their schemas compiled and cached by itself.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "fsm/rules/automaton.h"

namespace maskwright::engine {

using CompileSchema = std::function<fsm::RulesAutomaton::Leaf(
    std::string_view, const SchemaOptions&, const grammar::Embedding&, grammar::WorkObserver*)>;

using ReadRules = std::function<grammar::Rules(const grammar::TokenNames&, grammar::WorkObserver*)>;

/// Throws ConstraintError. The schemas together may take the work of one compile.
std::shared_ptr<fsm::RulesAutomaton> compile_rules(const ReadRules& read_rules,
                                                   std::shared_ptr<const fsm::TokenTables> tables,
                                                   const CompileSchema& compile_schema,
                                                   grammar::WorkObserver* observer);

}  // namespace maskwright::engine
