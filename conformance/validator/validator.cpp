#include "conformance/validator/validator.h"

#include <set>
#include <vector>

#include "conformance/validator/evaluator.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

const Json* find_repeated_key(const Json& root) {
  std::vector<const Json*> open{&root};
  while (!open.empty()) {
    const Json& value = *open.back();
    open.pop_back();
    std::set<std::string_view> keys;
    for (const Json& child : value) {
      if (value.is_object() && !keys.insert(child.key).second) return &child;
      open.push_back(&child);
    }
  }
  return nullptr;
}

/// JsonDocument would take UTF-16 or a byte-order mark, as it should from a file.
bool may_be_plain_utf8(std::string_view text) {
  return text.find('\0') == std::string_view::npos &&
         (text.empty() || static_cast<unsigned char>(text.front()) < 0x80);
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  if (verdict == Verdict::kCannotJudge) return "cannot judge";
  return verdict == Verdict::kValid ? "valid" : "invalid";
}

struct Validator::Impl {
  Impl(std::string_view schema, const SchemaOptions& options)
      : registry(schema, options), assert_formats(options.assert_formats) {}

  Registry registry;
  Patterns patterns;
  bool assert_formats;
};

Validator::Validator(std::string_view schema, const SchemaOptions& options)
    : impl_(std::make_unique<Impl>(schema, options)) {}
Validator::Validator(Validator&&) noexcept = default;
Validator& Validator::operator=(Validator&&) noexcept = default;
Validator::~Validator() = default;

Judgement Validator::judge(std::string_view document) {
  if (!may_be_plain_utf8(document)) return {Verdict::kInvalid, "not JSON in UTF-8"};
  try {
    const grammar::JsonDocument parsed(document);
    if (const Json* repeat = find_repeated_key(parsed.root())) {
      return {Verdict::kInvalid, "the key at #" + repeat->pointer() + " is repeated"};
    }
    const Finding finding =
        evaluate(impl_->registry, impl_->patterns, impl_->assert_formats, parsed.root());
    if (finding.verdict == Verdict::kValid) return {};
    const std::string value = "the value at #" + finding.value->pointer();
    const std::string keyword = impl_->registry.resource_of(*finding.keyword).document_uri + "#" +
                                finding.keyword->pointer();
    if (finding.verdict == Verdict::kInvalid) return {finding.verdict, value + " fails " + keyword};
    return {finding.verdict,
            value + " cannot be judged by " + keyword + ": " + std::string(finding.doubt)};
  } catch (const ConstraintError& error) {
    return {error.code() == ErrorCode::kLimit ? Verdict::kCannotJudge : Verdict::kInvalid,
            error.reason()};
  }
}

}  // namespace maskwright::conformance
