// A place in one of a model's JSON files. Errors name the file and the key.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "maskwright/error.h"

namespace maskwright::model {

class Json {
 public:
  static Json parse(std::string_view text, const std::filesystem::path& file);
  static Json read(const std::filesystem::path& file);
  /// Absent if there is no such file.
  static Json read_if_exists(const std::filesystem::path& file);

  /// False for what is absent or null.
  explicit operator bool() const;
  /// Absent unless this is an object with that key.
  Json operator[](std::string_view key) const;
  /// This if it is present, or else the other.
  Json or_else(const Json& other) const { return *this ? *this : other; }

  bool is_text() const;
  bool is_list() const;
  bool equals(std::string_view text) const { return is_text() && this->text() == text; }

  // Each of these throws Error (kInvalid) for a value of another type.
  const std::string& text() const;
  std::size_t whole() const;  ///< Not negative.
  double number() const;
  bool flag() const;                                          ///< False if absent.
  std::vector<Json> items() const;                            ///< None if absent.
  std::vector<std::pair<std::string, Json>> members() const;  ///< None if absent.

  /// Throws "FILE: KEY PROBLEM".
  [[noreturn]] void reject(ErrorCode code, const std::string& problem) const;

 private:
  struct Document;

  Json(std::shared_ptr<const Document> document, const nlohmann::json* value, std::string key)
      : document_(std::move(document)), value_(value), key_(std::move(key)) {}

  void expect(bool satisfied, const char* type) const;

  std::shared_ptr<const Document> document_;
  const nlohmann::json* value_;
  std::string key_;
};

}  // namespace maskwright::model
