// UTF-8 text that remembers who wrote each byte.
//
// A prompt mixes the template's own markup with text from strangers, and only the markup may
// become control tokens. Every operation carries each byte's origin along, so no amount of
// trimming, splitting or joining lets a message pass for markup.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace maskwright::model::jinja {

enum class Origin : std::uint8_t { kTemplate, kData };

class Text {
 public:
  Text() = default;
  Text(std::string_view bytes, Origin origin) { append(bytes, origin); }

  std::string_view bytes() const { return bytes_; }
  std::size_t size() const { return bytes_.size(); }
  bool empty() const { return bytes_.empty(); }
  Origin origin(std::size_t offset) const { return origins_[offset]; }
  /// Whether the template wrote all of the bytes from `begin` up to `end`.
  bool is_markup(std::size_t begin, std::size_t end) const;

  /// Both throw Error (kLimit) if the text grows past kMaxValueBytes.
  void append(std::string_view bytes, Origin origin);
  void append(const Text& other);

  /// The bytes from `begin` up to `end`.
  Text slice(std::size_t begin, std::size_t end) const;

 private:
  std::string bytes_;
  std::vector<Origin> origins_;
};

struct Character {
  char32_t code;     ///< U+FFFD for a malformed sequence.
  std::size_t size;  ///< In bytes, and at least one.
};

Character character_at(std::string_view bytes, std::size_t offset);
std::string encode(char32_t code);
/// The offset of each character, and then the size.
std::vector<std::size_t> character_offsets(std::string_view bytes);

// What follows behaves as the methods of Python's str do.

enum class Ends : std::uint8_t { kLeft, kRight, kBoth };
enum class Case : std::uint8_t { kLower, kUpper, kCapitalized, kTitle };

bool is_space(char32_t code);
/// Strips whitespace, or else the given characters.
Text strip(const Text& text, Ends ends, const Text* characters = nullptr);
/// Splits at runs of whitespace, or else at a separator, which is not empty.
std::vector<Text> split(const Text& text, const Text* separator, std::size_t max_splits);
Text change_case(const Text& text, Case target);

}  // namespace maskwright::model::jinja
