// Outputs in several parts: thinking first, and constrained sections among free text.
//
// The markers here are text, in which a control token's name stands for that token.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "maskwright/constraint.h"

namespace maskwright {

/// The model thinks freely before it answers. It cannot end, and no stop string fires, until then.
struct Reasoning {
  std::string begin;  ///< Written for the model. Empty if the prompt has opened the block.
  std::string end;    ///< Ends the thinking. Written for the model when its tokens run out.
  std::string gap;    ///< Written between `end` and the answer.
  /// The default is half of what the answer can spare, or no limit under OnLimit::kTruncate.
  std::optional<std::size_t> max_tokens;
  /// If so, the model thinks only if it chooses the control token that `begin` starts with.
  bool is_optional = false;
};

/// `begin`, then a body that satisfies `constraint`, then `end`. A tool call is one.
struct Section {
  /// The start of `opening` and `begin` together. Once free text holds it, a section with this
  /// trigger must follow.
  std::string trigger;
  std::string begin;
  Constraint constraint;
  std::string end;
  std::string opening;  ///< Before `begin`, if this is the output's first section.
};

/// The output is an answer, or sections, or free text and then sections. An answer that has a
/// constraint stands alone. Only more sections can follow a section.
struct Sections {
  /// In a section's markers, this stands for its label.
  static constexpr char kLabel = '\x1F';

  std::vector<Section> kinds;
  bool required = false;      ///< If so, there is no answer and no free text.
  bool follow_text = true;    ///< Otherwise a trigger counts only at the very start.
  std::size_t max_count = 1;  ///< At least one.
  std::string separator;      ///< Between two sections.
  std::string closing;        ///< After the last section.
  /// For the first section, the second, and so on. If there are any, they limit the count too.
  std::vector<std::string> labels;
  std::string before_answer;  ///< If there is one, no section follows text.
  std::string after_answer;   ///< The model may write it, or end without it.

  /// The marker of a section with this number.
  std::string labelled(std::string marker, std::size_t number) const;
};

/// A section's body, or the next piece of it. Arguments in a style come as JSON.
struct SectionText {
  std::size_t number = 0;  ///< Counts the output's sections, from zero.
  std::size_t kind = 0;    ///< Its index in Sections::kinds.
  std::string text;
};

}  // namespace maskwright
