// A build step that writes ICU's property sets and case folding as C++ tables, so that the library
// does not need ICU and its 30 MB of data at run time.
#include <unicode/uchar.h>
#include <unicode/uset.h>

#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <span>
#include <sstream>
#include <string>
#include <vector>

namespace {

class Tables {
 public:
  /// `alias(i)` is the set's i-th name, or null.
  void add(const std::string& prefix, UProperty property, std::int32_t value,
           const std::function<const char*(UPropertyNameChoice)>& alias) {
    UErrorCode status = U_ZERO_ERROR;
    USet* set = uset_openEmpty();
    uset_applyIntPropertyValue(set, property, value, &status);
    uset_removeAllStrings(set);
    const std::int32_t count = U_SUCCESS(status) != 0 ? uset_getItemCount(set) : 0;
    for (std::int32_t i = 0; i < count; ++i) {
      UChar32 first = 0;
      UChar32 last = 0;
      uset_getItem(set, i, &first, &last, nullptr, 0, &status);
      ranges_ << '{' << first << ',' << last << "},\n";
    }
    uset_close(set);
    for (const int choice : {0, 1, 2}) {
      // ICU numbers further aliases past the end of the enum.
      // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
      const char* name = alias(static_cast<UPropertyNameChoice>(choice));
      if (name == nullptr || count == 0) continue;
      properties_ << "{\"" << prefix << name << "\"," << range_count_ << ',' << count << "},\n";
      ++property_count_;
    }
    range_count_ += count;
  }

  void add_value(const std::string& prefix, UProperty property, std::int32_t value) {
    const UProperty named_by = property == UCHAR_SCRIPT_EXTENSIONS ? UCHAR_SCRIPT : property;
    add(prefix, property, value, [&](UPropertyNameChoice choice) {
      return u_getPropertyValueName(named_by, value, choice);
    });
  }

  void write(std::ostream& out) const {
    out << "constexpr std::array<CharRange, " << range_count_ << "> kRanges{{\n"
        << ranges_.str() << "}};\nconstexpr std::array<Property, " << property_count_
        << "> kProperties{{\n"
        << properties_.str() << "}};\n";
  }

 private:
  std::ostringstream ranges_;
  std::ostringstream properties_;
  std::int32_t range_count_ = 0;
  std::int32_t property_count_ = 0;
};

Tables collect() {
  Tables tables;
  for (std::int32_t category = 0; category < U_CHAR_CATEGORY_COUNT; ++category) {
    tables.add_value("gc=", UCHAR_GENERAL_CATEGORY_MASK, 1 << category);
  }
  for (const char* group : {"L", "LC", "M", "N", "P", "S", "Z", "C"}) {
    tables.add_value("gc=", UCHAR_GENERAL_CATEGORY_MASK,
                     u_getPropertyValueEnum(UCHAR_GENERAL_CATEGORY_MASK, group));
  }
  for (std::int32_t script = 0; script <= u_getIntPropertyMaxValue(UCHAR_SCRIPT); ++script) {
    tables.add_value("sc=", UCHAR_SCRIPT, script);
    tables.add_value("scx=", UCHAR_SCRIPT_EXTENSIONS, script);
  }
  for (auto property = UCHAR_BINARY_START; u_getIntPropertyMaxValue(property) == 1;
       property = static_cast<UProperty>(property + 1)) {
    tables.add("", property, 1,
               [&](UPropertyNameChoice choice) { return u_getPropertyName(property, choice); });
  }
  return tables;
}

/// Each ordered pair of characters that simple case folding makes equal.
void write_case_pairs(std::ostream& out) {
  std::map<UChar32, std::vector<UChar32>> cases;
  for (UChar32 c = 0; c <= UCHAR_MAX_VALUE; ++c) {
    const UChar32 folded = u_foldCase(c, U_FOLD_CASE_DEFAULT);
    if (folded != c) cases.try_emplace(folded, 1, folded).first->second.push_back(c);
  }
  std::multimap<UChar32, UChar32> pairs;
  for (const auto& [folded, chars] : cases) {
    for (const UChar32 c : chars) {
      for (const UChar32 other : chars) {
        if (other != c) pairs.emplace(c, other);
      }
    }
  }
  out << "constexpr std::array<CasePair, " << pairs.size() << "> kCasePairs{{\n";
  for (const auto& [c, other] : pairs) out << '{' << c << ',' << other << "},\n";
  out << "}};\n";
}

}  // namespace

int main(int argc, char** argv) {
  const std::span arguments(argv, argc);
  if (arguments.size() != 2) {
    std::cerr << "usage: write_unicode_tables OUTPUT\n";
    return 2;
  }
  std::ofstream out(arguments[1]);
  collect().write(out);
  write_case_pairs(out);
  return out.flush() ? 0 : 1;
}
