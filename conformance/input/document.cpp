#include "conformance/input/document.h"

#include <re2/re2.h>

#include <ranges>
#include <utility>
#include <vector>

#include "grammar/schema/uri.h"
#include "grammar/schema/wrappers.h"

namespace maskwright::conformance {
namespace {

const Json* child(const Json& parent, const std::string& key) {
  if (!parent.is_array()) return parent.find(key);
  for (const Json& item : parent) {
    if (std::to_string(item.index) == key) return &item;
  }
  return nullptr;
}

}  // namespace

const Json* follow_pointer(const Json& from, std::string_view pointer) {
  static const RE2 slash("~1");
  static const RE2 tilde("~0");
  if (!pointer.empty() && !pointer.starts_with('/')) return nullptr;
  const Json* at = &from;
  while (at != nullptr && !pointer.empty()) {
    std::string key(pointer.substr(1, pointer.find('/', 1) - 1));
    pointer.remove_prefix(key.size() + 1);
    RE2::GlobalReplace(&key, slash, "/");
    RE2::GlobalReplace(&key, tilde, "~");
    at = child(*at, key);
  }
  return at;
}

bool is_within(const Json& json, const Json& container) {
  const Json* at = &json;
  while (at != nullptr && at != &container) at = at->parent;
  return at != nullptr;
}

bool has_definitions(const Json& json) {
  return json.find("$defs") != nullptr || json.find("definitions") != nullptr;
}

bool is_schema(const Json& json) {
  return grammar::constrains(json) || has_definitions(json) || json.find("$schema") != nullptr;
}

Document::Document(std::filesystem::path file, JsonTree tree, bool is_standalone)
    : file_(std::move(file)), tree_(std::move(tree)), is_standalone_(is_standalone) {
  const Json* draft = root().find("$schema");
  const bool is_draft4 = draft != nullptr && draft->text.find("draft-04") != std::string::npos;
  id_keyword_ = is_draft4 ? "id" : "$id";
}

std::string Document::uri() const {
  // Resolving a URI would drop a leading "..", and split the path at "?" or "#".
  static const RE2 parent(R"((^|/)\.\./)");
  std::string path;
  for (const char c : file_.lexically_normal().string()) {
    path += c == '%' ? "%25" : c == '#' ? "%23" : c == '?' ? "%3F" : std::string(1, c);
  }
  while (RE2::Replace(&path, parent, R"(\1%2E%2E/)")) {
  }
  return "file:" + path;
}

std::string Document::uri(const Json& json) const {
  std::string text = uri() + "#";
  for (const char c : json.pointer()) text += c == '%' ? "%25" : std::string(1, c);
  return text;
}

std::string Document::base_of(const Json& json) const {
  std::vector<std::string_view> ids;
  for (const Json* at = &json; at != nullptr; at = at->parent) {
    const Json* id = at->find(id_keyword_);
    if (id != nullptr && id->is_string()) ids.push_back(id->text.substr(0, id->text.find('#')));
  }
  std::string base;
  for (const std::string_view id : std::views::reverse(ids)) base = grammar::resolve_uri(base, id);
  return base;
}

void Document::index() {
  if (std::exchange(is_indexed_, true)) return;
  by_name_[""] = &root();
  for (std::vector<const Json*> open{&root()}; !open.empty();) {
    const Json& value = *open.back();
    open.pop_back();
    for (const Json& member : value) {
      if (member.size > 0) open.push_back(&member);
      const bool is_dynamic_anchor = member.key == "$dynamicAnchor";
      is_dynamic_ = is_dynamic_ || is_dynamic_anchor || member.key == "$recursiveAnchor";
      if (!member.is_string()) continue;
      if (member.key == id_keyword_) {
        const std::string_view anchor = member.text.starts_with('#') ? member.text : "";
        by_name_.try_emplace(base_of(value).append(anchor), &value);
      } else if (member.key == "$anchor" || is_dynamic_anchor) {
        by_name_.try_emplace(base_of(value).append("#").append(member.text), &value);
      }
    }
  }
}

const Json* Document::named(const std::string& uri) {
  index();
  const auto found = by_name_.find(uri);
  return found == by_name_.end() ? nullptr : found->second;
}

bool Document::is_dynamic() {
  index();
  return is_dynamic_;
}

}  // namespace maskwright::conformance
