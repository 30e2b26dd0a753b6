// Tells the style of a call's arguments from the text around two of them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace maskwright::model {

struct StyledArguments {
  std::string style;        ///< As grammar::read_style() takes it.
  std::string_view before;  ///< What precedes the text that the style describes.
  std::string_view after;
};

/// Of the first arguments of a probe in `text`. Nothing if no style could have written them.
std::optional<StyledArguments> learn_style(std::string_view text);

}  // namespace maskwright::model
