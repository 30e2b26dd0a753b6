#include "model/jinja/from_json.h"

#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "maskwright/error.h"
#include "model/jinja/limits.h"

namespace maskwright::model::jinja {
namespace {

using Json = nlohmann::ordered_json;

Value convert(const Json& json) {
  if (json.is_object()) {
    Dict entries;
    for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
      entries.emplace_back(Value(key, Origin::kData), convert(value));
    }
    return Value(std::move(entries));
  }
  if (json.is_array()) {
    List items;
    for (const Json& item : json) items.push_back(convert(item));
    return Value(std::move(items));
  }
  if (json.is_string()) return {json.get_ref<const std::string&>(), Origin::kData};
  if (json.is_boolean()) return Value(json.get<bool>());
  if (json.is_null()) return Value(nullptr);
  const bool too_large = json.is_number_unsigned() &&
                         json.get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max();
  return json.is_number_float() || too_large ? Value(json.get<double>())
                                             : Value(json.get<std::int64_t>());
}

}  // namespace

Value from_json(std::string_view json) {
  const auto check_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (std::cmp_greater(depth, kMaxNesting)) {
      throw Error(ErrorCode::kLimit, "JSON for the chat template is nested too deeply");
    }
    return true;
  };
  try {
    return convert(Json::parse(json, check_depth));
  } catch (const Json::exception& error) {
    throw Error(ErrorCode::kInvalid, error.what());
  }
}

}  // namespace maskwright::model::jinja
