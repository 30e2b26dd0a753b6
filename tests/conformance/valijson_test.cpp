// Holds the validator to valijson, on random schemas of the drafts that valijson knows.
#include <gtest/gtest.h>

#if __has_include(<valijson/validator.hpp>)

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "conformance/validator/validator.h"
#include "tests/grammar/random_schema.h"

namespace maskwright::conformance {
namespace {

using nlohmann::json;
using valijson::adapters::NlohmannJsonAdapter;

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

/// Under draft 4, valijson refuses or applies some later keywords that it should ignore. In any
/// draft, it misjudges propertyNames in a schema that refers to its own root.
bool valijson_reads(const test::RandomSchema& schema) {
  if (has(schema.text, "propertyNames") && has(schema.text, R"("#")")) return false;
  if (schema.options.default_dialect == Dialect::kDraft7) return true;
  return schema.options.default_dialect == Dialect::kDraft4 && !has(schema.text, R"("if")") &&
         !has(schema.text, "contains") && !has(schema.text, "propertyNames");
}

/// Its patterns match bytes, and its multipleOf drops fractions and reads strings as numbers.
bool valijson_judges(const std::string& schema, const std::string& document) {
  if (has(schema, "pattern") && has(document, "é")) return false;
  return !has(schema, "multipleOf") || !(has(document, ".") || has(document, R"("1")"));
}

TEST(Valijson, AgreesWithTheValidator) {
  constexpr int kDocumentsForEachSchema = 40;
  int valid = 0;
  int invalid = 0;
  for (test::Random& random : test::random_cases(8000)) {
    const test::RandomSchema schema = test::random_schema(random, test::Scale::kSmall);
    if (!valijson_reads(schema)) continue;
    using Parser = valijson::SchemaParser;
    valijson::Schema theirs;
    const json tree = json::parse(schema.text);
    Parser(schema.options.default_dialect == Dialect::kDraft4 ? Parser::kDraft4 : Parser::kDraft7)
        .populateSchema(NlohmannJsonAdapter(tree), theirs);
    valijson::Validator peer;
    Validator ours(schema.text, schema.options);
    for (int i = 0; i < kDocumentsForEachSchema; ++i) {
      const std::string document = test::random_document(random, i % 3);
      if (!valijson_judges(schema.text, document)) continue;
      const json value = json::parse(document);
      const bool is_valid = peer.validate(theirs, NlohmannJsonAdapter(value), nullptr);
      ++(is_valid ? valid : invalid);
      ASSERT_EQ(ours.judge(document).verdict, is_valid ? Verdict::kValid : Verdict::kInvalid)
          << schema.describe() << " on " << document;
    }
  }
  std::cout << valid << " valid and " << invalid << " invalid documents\n";
  EXPECT_GT(valid, 2000);
  EXPECT_GT(invalid, 2000);
}

}  // namespace
}  // namespace maskwright::conformance

#else

TEST(Valijson, AgreesWithTheValidator) { GTEST_SKIP() << "valijson was not found"; }

#endif
