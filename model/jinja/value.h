// The values of a template: Python's, as far as JSON has them, and a few of Jinja's own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "model/jinja/text.h"

namespace maskwright::model::jinja {

class Value;
struct Function;
struct Statement;

using List = std::vector<Value>;
/// In order of insertion.
using Dict = std::vector<std::pair<Value, Value>>;
using Variables = std::map<std::string, Value, std::less<>>;

/// Immutable and cheap to copy. Only a namespace's variables change, and the renderer owns those,
/// so values never own one another in a cycle.
class Value {
 public:
  enum class Type : std::uint8_t {
    kUndefined,
    kNone,
    kBool,
    kInteger,
    kFloat,
    kText,
    kList,
    kDict,
    kNamespace,
    kMacro,
    kFunction,
  };

  Value() = default;
  explicit Value(std::nullptr_t) : data_(nullptr) {}
  explicit Value(bool value) : data_(value) {}
  explicit Value(std::int64_t value) : data_(value) {}
  explicit Value(double value) : data_(value) {}
  explicit Value(Text text);
  Value(std::string_view bytes, Origin origin) : Value(Text(bytes, origin)) {}
  /// Both throw Error (kLimit) past kMaxNesting or kMaxValueBytes.
  explicit Value(List items);
  explicit Value(Dict entries);
  explicit Value(Variables* variables) : data_(variables) {}
  explicit Value(const Statement* macro) : data_(macro) {}
  explicit Value(const Function* function) : data_(function) {}

  Type type() const { return static_cast<Type>(data_.index()); }
  bool is(Type type) const { return this->type() == type; }
  /// Neither undefined nor none.
  bool is_given() const { return !is(Type::kUndefined) && !is(Type::kNone); }
  /// As in Python, a bool is a whole number.
  bool is_whole() const { return is(Type::kBool) || is(Type::kInteger); }
  bool is_number() const { return is_whole() || is(Type::kFloat); }
  bool is_true() const;
  /// Such as "a string", for messages.
  std::string description() const;
  /// Roughly the bytes in this value and in all that it holds. It bounds any walk over the value.
  std::size_t weight() const;

  // Each of these throws Error (kInvalid) for a value of another type.
  std::int64_t integer() const;
  double number() const;
  const Text& text() const;
  const List& list() const;
  const Dict& dict() const;
  Variables& variables() const;
  const Statement& macro() const;
  const Function& function() const;

 private:
  void expect(Type type) const;
  void hold(const Value& part);

  // In the order of Type.
  std::variant<std::monostate, std::nullptr_t, bool, std::int64_t, double,
               std::shared_ptr<const Text>, std::shared_ptr<const List>,
               std::shared_ptr<const Dict>, Variables*, const Statement*, const Function*>
      data_;
  std::uint32_t held_bytes_ = 0;
  std::uint32_t nesting_ = 0;
};

bool operator==(const Value& left, const Value& right);

/// Null if the key is absent.
const Value* find(const Dict& dict, const Value& key);
/// What a loop over the value visits: items, keys or characters. Throws Error for anything else.
List iterate(const Value& value);

}  // namespace maskwright::model::jinja
