// A style respells JSON. Qwen's `<parameter=n>\n7\n</parameter>` is read as `{"n":7}`:
//
//   marker          nothing   <parameter=   n   >     nothing        7   </parameter>   nothing
//   moves           {         next key          end   begin number       end            close
//
// The value's stepper sees only the moves and the raw text between them, so every keyword of a
// schema holds in every style. Each move is played before its marker is read. So if the schema
// allows no further key, "next key" fails, and `<parameter=` cannot even begin.
#include "grammar/notations/style_graph.h"

#include <algorithm>
#include <array>

#include "grammar/values/move.h"

namespace maskwright::grammar {
namespace {

constexpr std::array kWords{"true", "false", "null"};
constexpr std::array kPythonWords{"True", "False", "None"};
/// In one run, around a parameter or a value.
constexpr std::uint32_t kMostPadding = 64;

std::string code(Move move) { return {static_cast<char>(move)}; }

/// The pieces that the graphs are made of.
class StyleGraph {
 public:
  StyleGraph(const Style& style, std::uint32_t most_blanks, RulesBuilder& builder, Tracing tracing)
      : style_(style),
        most_blanks_(std::min(most_blanks, kMostPadding)),
        builder_(builder),
        is_traced_(tracing == Tracing::kOn) {}

  StateId json() {
    const StateId start = state();
    builder_.then(read_to_end(start), Edge::Kind::kLeave);
    return start;
  }

  StateId xml() {
    const StateId start = state();
    const StateId between = play(start, "{");
    const StateId next = pad(between);
    const StateId typed = state();
    const StateId closer = state();
    const StateId closed = play(next, code(Move::kCloseObject));
    builder_.then(closed, Edge::Kind::kLeave);

    const StateId key = write(play(next, code(Move::kNextKey)), style_.open);
    const StateId key_end =
        read(key, Edge::Kind::kValueText,
             style_.escapes_keys ? style_spans::kEntityKey : style_spans::kText);
    const StateId after_key =
        write(play(remember_key(key_end), code(Move::kEnd)), style_.after_key);
    builder_.add_edge(style_.has_gap_after_key ? pad(after_key) : after_key, typed);

    const StateId after_value = state();
    builder_.add_edge(pad(after_value), closer);
    add_raw_string(write(play(typed, "\""), style_.types.string), closer);
    const StateId number = write(play(typed, code(Move::kBeginNumber)), style_.types.number);
    builder_.add_edge(read_to_end(pad(number), Edge::Kind::kNumberText), after_value);
    const StateId after_word = state();
    builder_.add_edge(pad_word(after_word), closer);
    for (const std::string word : kWords) {
      const std::string_view type = word == "null" ? style_.types.null : style_.types.boolean;
      builder_.add_edge(write(pad_word(write(play(typed, word + code(Move::kEnd)), type)), word),
                        after_word);
    }
    for (const auto& [bracket, type] :
         {std::pair("{", style_.types.object), std::pair("[", style_.types.array)}) {
      const StateId opened = write(play(typed, bracket), type);
      if (style_.open_item.empty()) {
        builder_.add_edge(read_to_end(write(pad(opened), bracket)), after_value);
      } else {
        builder_.add_edge(opened, between);
      }
    }
    if (!style_.open_item.empty()) {
      builder_.add_edge(write(remember_key(play(next, code(Move::kNextItem))), style_.open_item),
                        typed);
      builder_.add_edge(play(next, code(Move::kCloseArray)), closer);
      builder_.add_edge(play(closed, code(Move::kInContainer)), closer);
    }

    StateId done = write(closer, style_.close);
    if (style_.repeats_key) done = write(builder_.then(done, Edge::Kind::kRepeatKey), ">");
    builder_.add_edge(done, between);
    return start;
  }

  /// As JSON, but with other quotes, keys and words. Keyword arguments have no outer brackets.
  StateId bracketed() {
    const StateId value = state();
    const StateId after_value = state();
    const StateId opened = state();
    builder_.add_edge(quoted_string(value), after_value);
    builder_.add_edge(read_to_end(play(value, code(Move::kBeginNumber)), Edge::Kind::kNumberText),
                      after_value);
    for (std::size_t i = 0; i < kWords.size(); ++i) {
      builder_.add_edge(write(play(value, kWords[i] + code(Move::kEnd)),
                              (style_.is_python() ? kPythonWords : kWords)[i]),
                        after_value);
    }
    for (const char* bracket : {"{", "["})
      builder_.add_edge(write(play(value, bracket), bracket), opened);

    const bool has_keywords = style_.family == Style::Family::kPythonic;
    const std::string key_quote = style_.is_python() ? style_.close : "";
    const StateId key = state();
    builder_.add_edge(pad(write(read_to_end(write(key, key_quote)), key_quote + ":")), value);
    const Move inside = has_keywords ? Move::kBelowTop : Move::kInContainer;
    for (const auto& [next, comma] :
         {std::pair(pad(opened), false), std::pair(pad(play(after_value, code(inside))), true)}) {
      builder_.add_edge(add_one(next, Move::kNextKey, comma), key);
      builder_.add_edge(add_one(next, Move::kNextItem, comma), value);
      builder_.add_edge(write(play(next, code(Move::kCloseObject)), "}"), after_value);
      builder_.add_edge(write(play(next, code(Move::kCloseArray)), "]"), after_value);
    }
    if (has_keywords) return keywords(value, after_value);
    builder_.then(after_value, Edge::Kind::kLeave);
    return value;
  }

 private:
  StateId keywords(StateId value, StateId after_value) {
    const StateId start = state();
    const StateId key = state();
    builder_.add_edge(write(read_to_end(key), "="), value);
    for (const auto& [next, comma] :
         {std::pair(pad(play(start, "{")), false),
          std::pair(pad(play(after_value, code(Move::kAtTop))), true)}) {
      builder_.add_edge(add_one(next, Move::kNextKey, comma), key);
      builder_.then(play(next, code(Move::kCloseObject)), Edge::Kind::kLeave);
    }
    return start;
  }

  StateId add_one(StateId from, Move move, bool has_comma) {
    const StateId moved = play(from, code(move));
    return has_comma ? pad(write(moved, ",")) : moved;
  }

  /// The scanner bans a bare quote or backslash in the string. An escape is written as a move,
  /// which the scanner does not see.
  StateId quoted_string(StateId from) {
    constexpr std::string_view kEscaped = "\\'\"\n\r\t";
    constexpr std::string_view kLetters = "\\'\"nrt";
    const StateId text = write(play(from, "\""), style_.close);
    const StateId text_end = read(text, Edge::Kind::kValueText);
    for (std::size_t i = 0; style_.is_python() && i < kEscaped.size(); ++i) {
      builder_.add_literal(play(text_end, code(Move::kEscape) + kEscaped[i]), text,
                           {'\\', kLetters[i]});
    }
    return write(play(text_end, code(Move::kEnd)), style_.close);
  }

  StateId state() { return builder_.add_state(true); }
  StateId trace(StateId from, bool opens, std::string_view name) {
    if (!is_traced_) return from;
    return builder_.then(from, Edge::Kind::kMark,
                         builder_.mark(opens, builder_.string(std::string(name)), ""));
  }
  StateId play(StateId from, const std::string& moves) {
    const StateId played = builder_.then(from, Edge::Kind::kMoves, builder_.string(moves));
    return trace(trace(played, true, style_spans::kMoves + moves), false, "");
  }
  StateId read(StateId from, Edge::Kind text, std::string_view span = style_spans::kText) {
    return trace(builder_.then(trace(from, true, span), text), false, "");
  }
  StateId write(StateId from, std::string_view marker) {
    return marker.empty() ? from : builder_.then_literal(from, builder_.symbols(marker));
  }
  StateId pad(StateId from) {
    const StateId to = state();
    builder_.add_text(from, to, {blank_text(), {0, most_blanks_}}, {});
    return to;
  }
  StateId read_to_end(StateId from, Edge::Kind text = Edge::Kind::kValueText) {
    return play(read(from, text), code(Move::kEnd));
  }
  StateId remember_key(StateId from) {
    return style_.repeats_key ? builder_.then(from, Edge::Kind::kRememberKey) : from;
  }

  StateId pad_word(StateId from) {
    if (style_.word_padding == Style::Padding::kAnyBlanks) return pad(from);
    const StateId to = builder_.then(from, Edge::Kind::kEmpty);
    if (style_.word_padding == Style::Padding::kLineBreak) builder_.add_literal(from, to, "\n");
    return to;
  }

  /// A parser takes off one line break at each end. So a string that has its own there is padded.
  void add_raw_string(StateId from, StateId to) {
    if (!style_.pads_strings) return builder_.add_edge(read_to_end(from), to);
    const StateId text_end =
        builder_.then(trace(write(from, "\n"), true, style_spans::kText), Edge::Kind::kValueText);
    builder_.add_edge(trace(from, true, style_spans::kText), text_end, Edge::Kind::kUnpaddedText);
    const StateId ended = play(trace(text_end, false, ""), code(Move::kEnd));
    builder_.add_edge(write(ended, "\n"), to);
    builder_.add_edge(ended, to, Edge::Kind::kUnlessPadded);
  }

  const Style& style_;
  std::uint32_t most_blanks_;
  RulesBuilder& builder_;
  bool is_traced_;
};

}  // namespace

StateId add_style(const Style& style, std::uint32_t most_blanks, RulesBuilder& builder,
                  Tracing tracing) {
  StyleGraph graph(style, most_blanks, builder, tracing);
  if (style.family == Style::Family::kJson) return graph.json();
  return style.family == Style::Family::kXml ? graph.xml() : graph.bracketed();
}

}  // namespace maskwright::grammar
