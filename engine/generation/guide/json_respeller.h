// Writes arguments that a model gave in a style as JSON, piece by piece.
//
// It parses nothing. The style's graph reports the moves that it played and the text that the
// schema's stepper read, and those are the JSON but for its commas, quotes and escapes:
//
//   <parameter=a>x"</parameter>     {  next key  a  end  "  x"  end  close     {"a":"x\""}
//
// So the client gets the very value that the schema admitted, even where the text could be read as
// a string or as a number. Each byte is handled once.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace maskwright::generation {

class JsonRespeller {
 public:
  /// Both append to `json`. The spans are named as in grammar::style_spans.
  void play(std::string_view moves, std::string& json);
  void read(std::string_view span, std::string_view text, std::string& json);

 private:
  enum class Place : std::uint8_t { kOutside, kInKey, kInString };

  void add_one(std::string& json);
  void end(std::string& json);

  Place place_ = Place::kOutside;
  bool is_first_ = true;  ///< In its container.
  std::string key_;       ///< Held until it is whole.
  bool has_entities_ = false;
};

}  // namespace maskwright::generation
