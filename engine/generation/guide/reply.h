// An output so far, split into its parts: thinking, the answer, and each section's body.
//
// The parts come from the matcher's spans. A byte is passed on only once it is certain which part
// it belongs to. So a `<` in free text is held back while it may still begin `<tool_call>`.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/generation/guide/json_respeller.h"
#include "maskwright/sections.h"
#include "maskwright/span.h"

namespace maskwright::generation {

/// The bytes that a token adds to each part of the output.
struct Written {
  std::string reasoning;
  std::string answer;
  std::vector<SectionText> sections;
};

/// Offsets count bytes, and a control token is its name.
class Reply {
 public:
  /// A span's bytes. An open one runs to the end of the output.
  struct Part {
    enum class Kind : std::uint8_t { kThought, kAnswer, kSection };

    Kind kind = Kind::kAnswer;
    std::size_t start = 0;
    std::size_t end = 0;
    bool is_open = true;
    SectionText section;  ///< Its number and its kind.
    bool is_styled = false;
    std::vector<Span> styled;  ///< Those of the style's spans that are not yet written.
  };

  /// Thinking and a free answer keep control tokens' names only with `names_controls`.
  Reply(bool names_controls, bool has_free_answer)
      : names_controls_(names_controls), has_free_answer_(has_free_answer) {}

  void add_token(std::string_view spelling, bool is_control);
  /// They are named as in engine/reply_rules.h.
  void set_spans(std::span<const Span> spans);
  /// Adds what has not been written yet, less the last `undecided` bytes.
  void write(std::size_t undecided, Written& written);
  /// Adds all the rest, at the output's end.
  void flush(Written& written) { write_up_to(text_.size() + 1, written); }
  void clear() { *this = {names_controls_, has_free_answer_}; }

  const std::string& text() const { return text_; }
  std::size_t tokens() const { return starts_.size() - 1; }
  /// Where a token starts. After the last, where the output ends.
  std::size_t offset_of(std::size_t token) const { return starts_[token]; }
  /// The token that holds this byte, or for the end, the number of tokens.
  std::size_t token_at(std::size_t offset) const;

  bool has_controls(const Part& part) const;

  /// Null before the first.
  const Part* last_part() const { return parts_.empty() ? nullptr : &parts_.back(); }
  /// Whether it is in a thought, or in the markers around one.
  bool is_thinking() const { return is_thinking_; }

 private:
  void write_up_to(std::size_t decided, Written& written);
  std::string respell(const Part& part, std::size_t decided);
  std::string bytes(std::size_t start, std::size_t end, bool keeps_names) const;

  bool names_controls_;
  bool has_free_answer_;
  std::string text_;
  std::vector<std::size_t> starts_{0};
  std::vector<bool> is_control_;
  std::vector<Part> parts_;
  bool is_thinking_ = false;
  std::size_t written_ = 0;
  std::size_t sections_begun_ = 0;
  JsonRespeller respeller_;
};

}  // namespace maskwright::generation
