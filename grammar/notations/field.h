// A value of a JSON notation, read with errors that point at it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/json/document.h"
#include "maskwright/error.h"

namespace maskwright::grammar {

/// Every reader throws ConstraintError (kInvalid) for a value of another type. A member that is
/// null counts as absent.
class Field {
 public:
  explicit Field(const Json& json) : json_(&json) {}

  const Json& json() const { return *json_; }
  [[noreturn]] void fail(const std::string& reason, ErrorCode code = ErrorCode::kInvalid) const;

  std::optional<Field> find(std::string_view name) const;
  Field operator[](std::string_view name) const;

  std::string text() const;
  /// A whole number from zero up. Those past kUnbounded become that.
  std::uint32_t count() const;
  std::vector<Field> items() const;
  std::vector<Field> some_items() const;

  bool flag(std::string_view name, bool otherwise) const;
  std::uint32_t count(std::string_view name, std::uint32_t otherwise) const;
  /// Empty if the member is absent.
  std::vector<Field> items(std::string_view name) const;

 private:
  const Json* json_;
};

}  // namespace maskwright::grammar
