// Constraints over a vocabulary of single bytes, so that tests can speak of text.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "maskwright/compiler.h"
#include "tests/fsm/vocabularies.h"

namespace maskwright::test {

using Texts = std::vector<std::string>;

/// Over byte_tokens().
const Vocabulary& byte_vocabulary();
const Compiler& byte_compiler();
std::vector<TokenId> tokens_of(std::string_view text);
std::string repeated(const std::string& text, int count);

/// Whether `text` is a whole output.
bool accepts(const Constraint& constraint, std::string_view text);

void expect_language(const std::string& schema, const Texts& good, const Texts& bad,
                     const SchemaOptions& options = {});

/// The code and the pointer of the ConstraintError that `call` throws, or "none".
std::string refusal(const std::function<void()>& call);
std::string refusal(const std::string& schema, const SchemaOptions& options = {});
/// Each is a schema, and its refusal.
void expect_refusals(std::initializer_list<std::pair<const char*, const char*>> cases);

/// A matcher that has accepted `text`.
Matcher after(const Constraint& constraint, std::string_view text,
              std::optional<std::size_t> max_tokens = std::nullopt);

std::vector<TokenId> allowed_tokens(Matcher& matcher, const Vocabulary& vocabulary);

/// A whole output, drawn through the masks. It fails the test if it does not end within the budget.
std::string random_output(const Constraint& constraint, const Vocabulary& vocabulary,
                          Random& random, std::size_t spare_tokens);

}  // namespace maskwright::test
