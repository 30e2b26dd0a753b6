#include "tests/engine/constraints/byte_compiler.h"

#include <algorithm>

#include "fsm/vocabulary/token_set.h"

namespace maskwright::test {

const Vocabulary& byte_vocabulary() {
  static const Vocabulary vocabulary(byte_tokens(), {kEndToken});
  return vocabulary;
}

const Compiler& byte_compiler() {
  static const Compiler compiler(byte_vocabulary());
  return compiler;
}

std::vector<TokenId> tokens_of(std::string_view text) {
  std::vector<TokenId> tokens;
  for (const char byte : text) tokens.push_back(static_cast<unsigned char>(byte) + 1);
  return tokens;
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

bool accepts(const Constraint& constraint, std::string_view text) {
  std::vector<TokenId> tokens = tokens_of(text);
  tokens.push_back(kEndToken);
  return constraint.matcher().validate(tokens) == tokens.size();
}

void expect_language(const std::string& schema, const Texts& good, const Texts& bad,
                     const SchemaOptions& options) {
  const Constraint constraint = byte_compiler().json_schema(schema, options);
  for (const std::string& text : good)
    EXPECT_TRUE(accepts(constraint, text)) << schema << " refuses " << text;
  for (const std::string& text : bad)
    EXPECT_FALSE(accepts(constraint, text)) << schema << " accepts " << text;
}

std::string refusal(const std::function<void()>& call) {
  try {
    call();
    return "none";
  } catch (const ConstraintError& error) {
    return std::string(to_string(error.code())) + " #" + error.pointer();
  }
}

std::string refusal(const std::string& schema, const SchemaOptions& options) {
  return refusal([&] { byte_compiler().json_schema(schema, options); });
}

void expect_refusals(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [schema, expected] : cases) EXPECT_EQ(refusal(schema), expected) << schema;
}

Matcher after(const Constraint& constraint, std::string_view text,
              std::optional<std::size_t> max_tokens) {
  Matcher matcher = constraint.matcher(max_tokens);
  for (const TokenId token : tokens_of(text)) EXPECT_TRUE(matcher.accept(token)) << text;
  return matcher;
}

std::vector<TokenId> allowed_tokens(Matcher& matcher, const Vocabulary& vocabulary) {
  std::vector<MaskWord> mask(vocabulary.mask_words());
  matcher.fill_mask(mask);
  std::vector<TokenId> tokens;
  fsm::for_each_token(mask, [&](TokenId token) { tokens.push_back(token); });
  return tokens;
}

std::string random_output(const Constraint& constraint, const Vocabulary& vocabulary,
                          Random& random, std::size_t spare_tokens) {
  const std::size_t budget = constraint.min_tokens() + spare_tokens;
  Matcher matcher = constraint.matcher(budget);
  // Outputs of few different bytes repeat themselves, and repeats are what many keywords are about.
  const std::string liked = random.pick({"\"[]{},:ab01", "\"[{,:a1.0e", "\"]},:abc-.59", ""});
  const bool is_repetitive = random.one_in(2);
  std::string output;
  for (std::size_t used = 0; used < budget && !matcher.finished(); ++used) {
    const std::vector<TokenId> all = allowed_tokens(matcher, vocabulary);
    if (all.empty()) break;
    const std::string tail = output.substr(output.size() - std::min<std::size_t>(output.size(), 1));
    const bool echoes = is_repetitive && !random.one_in(4);
    std::vector<TokenId> tokens = all;
    std::erase_if(tokens, [&](TokenId token) {
      const std::string bytes(vocabulary.bytes(token));
      return bytes.empty() || (echoes ? output.find(tail + bytes) == std::string::npos
                                      : bytes.find_first_not_of(liked) != std::string::npos);
    });
    const TokenId token = random.pick(tokens.empty() || random.one_in(8) ? all : tokens);
    EXPECT_TRUE(matcher.accept(token)) << output;
    output += vocabulary.bytes(token);
  }
  EXPECT_TRUE(matcher.finished()) << "within " << budget << " tokens: " << output;
  return output;
}

}  // namespace maskwright::test
