#include "model/convert/json.h"

#include <nlohmann/json.hpp>

#include "model/system.h"

namespace maskwright::model {

struct Json::Document {
  std::filesystem::path file;
  nlohmann::json root;
};

Json Json::parse(std::string_view text, const std::filesystem::path& file) {
  auto document = std::make_shared<Document>();
  document->file = file;
  try {
    document->root = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    const std::string detail = error.what();  // It starts with an id in brackets.
    throw Error(ErrorCode::kInvalid,
                file.string() + " is not valid JSON:" + detail.substr(detail.find(']') + 1));
  }
  if (!document->root.is_object()) {
    throw Error(ErrorCode::kInvalid, file.string() + " does not hold a JSON object");
  }
  return {document, &document->root, ""};
}

Json Json::read(const std::filesystem::path& file) { return parse(read_text_file(file), file); }

Json Json::read_if_exists(const std::filesystem::path& file) {
  if (std::filesystem::exists(file)) return read(file);
  return {std::make_shared<Document>(Document{.file = file}), nullptr, ""};
}

Json::operator bool() const { return value_ != nullptr && !value_->is_null(); }

Json Json::operator[](std::string_view key) const {
  const nlohmann::json* member = *this && value_->contains(key) ? &value_->at(key) : nullptr;
  return {document_, member, (key_.empty() ? "" : key_ + ".") + std::string(key)};
}

bool Json::is_text() const { return *this && value_->is_string(); }

bool Json::is_list() const { return *this && value_->is_array(); }

const std::string& Json::text() const {
  expect(is_text(), "a string");
  return value_->get_ref<const std::string&>();
}

std::size_t Json::whole() const {
  expect(*this && value_->is_number_unsigned(), "a whole number");
  return value_->get<std::size_t>();
}

double Json::number() const {
  expect(*this && value_->is_number(), "a number");
  return value_->get<double>();
}

bool Json::flag() const {
  if (!*this) return false;
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  if (!*this) return items;
  expect(value_->is_array(), "a list");
  for (const nlohmann::json& item : *value_) {
    items.push_back({document_, &item, key_ + "[" + std::to_string(items.size()) + "]"});
  }
  return items;
}

std::vector<std::pair<std::string, Json>> Json::members() const {
  std::vector<std::pair<std::string, Json>> members;
  if (!*this) return members;
  expect(value_->is_object(), "an object");
  for (const auto& member : value_->get_ref<const nlohmann::json::object_t&>()) {
    members.emplace_back(member.first, (*this)[member.first]);
  }
  return members;
}

void Json::reject(ErrorCode code, const std::string& problem) const {
  throw Error(code, document_->file.string() + ": " + key_ + " " + problem);
}

void Json::expect(bool satisfied, const char* type) const {
  if (satisfied) return;
  reject(ErrorCode::kInvalid, *this ? std::string("must be ") + type : "is missing");
}

}  // namespace maskwright::model
