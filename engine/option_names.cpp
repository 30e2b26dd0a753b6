#include "engine/option_names.h"

#include <initializer_list>
#include <string>
#include <utility>

#include "maskwright/error.h"
#include "maskwright/generator.h"

namespace maskwright::engine {
namespace {

template <class Value>
Value named(std::string_view name, std::string_view what,
            std::initializer_list<std::pair<std::string_view, Value>> choices) {
  std::string names;
  for (const auto& [known, value] : choices) {
    if (known == name) return value;
    names.append(names.empty() ? "" : ", ").append(known);
  }
  throw ConstraintError(
      ErrorCode::kInvalid, "",
      std::string(what) + " must be one of " + names + ", not '" + std::string(name) + "'");
}

}  // namespace

KeyOrder key_order_named(std::string_view name) {
  return named<KeyOrder>(
      name, "key_order",
      {{"schema", KeyOrder::kSchema}, {"required", KeyOrder::kRequired}, {"any", KeyOrder::kAny}});
}

Notation notation_named(std::string_view name) {
  return named<Notation>(
      name, "syntax",
      {{"auto", Notation::kAuto}, {"gbnf", Notation::kGbnf}, {"lark", Notation::kLark}});
}

ExtraKeys extra_keys_named(std::string_view name) {
  return named<ExtraKeys>(name, "extra_keys",
                          {{"allow", ExtraKeys::kAllow}, {"forbid", ExtraKeys::kForbid}});
}

Whitespace whitespace_named(std::string_view name) {
  return named<Whitespace>(name, "whitespace",
                           {{"flexible", Whitespace::kFlexible},
                            {"compact", Whitespace::kCompact},
                            {"indent", Whitespace::kIndent}});
}

OnLimit on_limit_named(std::string_view name) {
  return named<OnLimit>(
      name, "on_limit",
      {{"close", OnLimit::kClose}, {"report", OnLimit::kReport}, {"truncate", OnLimit::kTruncate}});
}

Dialect dialect_named(std::string_view name) {
  return named<Dialect>(name, "default_dialect",
                        {{"draft4", Dialect::kDraft4},
                         {"draft6", Dialect::kDraft6},
                         {"draft7", Dialect::kDraft7},
                         {"2019-09", Dialect::kDraft2019},
                         {"2020-12", Dialect::kDraft2020},
                         {"openapi-3.0", Dialect::kOpenApi30}});
}

}  // namespace maskwright::engine
