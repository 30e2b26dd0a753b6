// A style respells JSON. Qwen's `<parameter=n>\n7\n</parameter>` is read as `{"n":7}`:
//
//   marker          nothing   <parameter=   n   >     nothing        7   </parameter>   nothing
//   moves           {         next key          end   begin number       end            close
//
// The value's stepper sees only the moves and the raw text between them, so every keyword of a
// schema holds in every style. Each move is played before its marker, which it thereby guards.
#include "grammar/notations/styles.h"

#include <algorithm>
#include <array>

#include "grammar/values/move.h"

namespace maskwright::grammar {

/// The text that announces each type of value.
struct TypeMarkers {
  std::string_view string, number, boolean, null, object, array;

  static constexpr TypeMarkers of(std::string_view string, std::string_view other) {
    return {string, other, other, other, other, other};
  }
};

/// A parameter is `open`, the key, `after_key`, its type's marker, the value, and `close`.
struct Style {
  enum class Family : std::uint8_t { kJson, kXml, kGemma };
  enum class Padding : std::uint8_t { kUnpadded, kLineBreak, kBlanks };

  std::string_view name;
  Family family = Family::kXml;
  std::string_view open;
  std::string_view after_key;
  TypeMarkers types;
  std::string_view close;

  /// What precedes the type of an item. If empty, arrays and objects below the root are JSON.
  std::string_view open_item;
  std::string_view key_delimiters;
  /// In strings, where `close` is not all that a parser looks for.
  std::array<std::string_view, 2> also_banned;
  /// Whether parsers go by a value's type marker. Otherwise they try the schema's types in turn.
  bool tells_types = false;
  bool has_gap_after_key = false;
  /// Around true, false and null, which some parsers compare with the text as it is.
  Padding word_padding = Padding::kBlanks;
  bool pads_strings = false;  ///< A line break on either side of a raw string is not a part of it.
  bool escapes_keys = false;
  bool repeats_key = false;  ///< The key and `>` follow `close`.
};

namespace {

using Kind = Edge::Kind;

constexpr std::string_view kGemmaQuote = "<|\"|>";
constexpr std::array kWords{"true", "false", "null"};
/// In one run, around a parameter or a value.
constexpr std::uint32_t kMostPadding = 64;

constexpr std::array kStyles{
    Style{.name = "json", .family = Style::Family::kJson},
    Style{.name = "qwen_xml",
          .open = "<parameter=",
          .after_key = ">",
          .close = "</parameter>",
          .key_delimiters = ">",
          .also_banned = {"<parameter=", "<function="},
          .word_padding = Style::Padding::kLineBreak,
          .pads_strings = true},
    Style{.name = "minimax_xml",
          .open = "<parameter name=\"",
          .after_key = "\">",
          .close = "</parameter>",
          .key_delimiters = "\">"},
    Style{.name = "deepseek_xml",
          .open = "<｜DSML｜parameter name=\"",
          .after_key = "\" string=\"",
          .types = TypeMarkers::of("true\">", "false\">"),
          .close = "</｜DSML｜parameter>",
          .key_delimiters = "\"",
          .also_banned = {"｜DSML｜"}},
    Style{.name = "deepseek_v4_1_xml",
          .open = "<｜DSML｜ parameter name=\"",
          .after_key = "\" string=\"",
          .types = TypeMarkers::of("true\">", "false\">"),
          .close = "</｜DSML｜ parameter>",
          .key_delimiters = "\"",
          .also_banned = {"｜DSML｜"}},
    Style{.name = "glm_xml",
          .open = "<arg_key>",
          .after_key = "</arg_key>",
          .types = TypeMarkers::of("<arg_value>", "<arg_value>"),
          .close = "</arg_value>",
          .also_banned = {"</arg_key>"},
          .has_gap_after_key = true,
          .word_padding = Style::Padding::kUnpadded},
    Style{.name = "kimi_k3_xml",
          .open = "<|open|>argument key=\"",
          .after_key = "\" type=\"",
          .types = {"string\"<|sep|>", "number\"<|sep|>", "boolean\"<|sep|>", "null\"<|sep|>",
                    "object\"<|sep|>", "array\"<|sep|>"},
          .close = "<|close|>argument<|sep|>",
          .tells_types = true,
          .escapes_keys = true},
    Style{.name = "cohere_xml",
          .open = "<cofl:value name=\"",
          .after_key = "\" type=\"",
          .types = {"raw\">", "json\">", "json\">", "json\">", "dict\">", "list\">"},
          .close = "</cofl:value>",
          .open_item = "<cofl:value type=\"",
          .tells_types = true,
          .escapes_keys = true},
    Style{.name = "minimax_m3_xml",
          .open = "]<]minimax[>[<",
          .after_key = ">",
          .close = "]<]minimax[>[</",
          .open_item = "]<]minimax[>[<item>",
          .key_delimiters = "/>",
          .also_banned = {"]<]minimax[>["},
          .repeats_key = true},
    Style{.name = "gemma",
          .family = Style::Family::kGemma,
          .close = kGemmaQuote,
          .key_delimiters = "{}[],:\"",
          .tells_types = true},
};

std::string code(Move move) { return {static_cast<char>(move)}; }

/// The pieces that the graphs are made of.
class StyleGraph {
 public:
  StyleGraph(const Style& style, std::uint32_t most_blanks, RulesBuilder& builder)
      : style_(style), most_blanks_(std::min(most_blanks, kMostPadding)), builder_(builder) {}

  StateId json() {
    const StateId start = state();
    builder_.then(read_to_end(start), Kind::kLeave);
    return start;
  }

  StateId xml() {
    const StateId start = state();
    const StateId between = play(start, "{");
    const StateId next = pad(between);
    const StateId typed = state();
    const StateId closer = state();
    const StateId closed = play(next, code(Move::kCloseObject));
    builder_.then(closed, Kind::kLeave);

    const StateId key = write(play(next, code(Move::kNextKey)), style_.open);
    const StateId after_key =
        write(play(remember_key(builder_.then(key, Kind::kValueText)), code(Move::kEnd)),
              style_.after_key);
    builder_.add_edge(style_.has_gap_after_key ? pad(after_key) : after_key, typed);

    const StateId after_value = state();
    builder_.add_edge(pad(after_value), closer);
    add_raw_string(write(play(typed, "\""), style_.types.string), closer);
    const StateId number = write(play(typed, code(Move::kBeginNumber)), style_.types.number);
    builder_.add_edge(read_to_end(pad(number), Kind::kNumberText), after_value);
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
    if (style_.repeats_key) done = write(builder_.then(done, Kind::kRepeatKey), ">");
    builder_.add_edge(done, between);
    return start;
  }

  /// As JSON, but with bare keys, and raw strings between two marks.
  StateId gemma() {
    const StateId value = state();
    const StateId after_value = state();
    const StateId opened = state();
    builder_.add_edge(write(read_to_end(write(play(value, "\""), kGemmaQuote)), kGemmaQuote),
                      after_value);
    builder_.add_edge(read_to_end(play(value, code(Move::kBeginNumber)), Kind::kNumberText),
                      after_value);
    for (const std::string word : kWords)
      builder_.add_edge(write(play(value, word + code(Move::kEnd)), word), after_value);
    for (const char* bracket : {"{", "["})
      builder_.add_edge(write(play(value, bracket), bracket), opened);
    builder_.then(after_value, Kind::kLeave);

    const StateId key = state();
    builder_.add_edge(pad(write(read_to_end(key), ":")), value);
    for (const auto& [next, comma] :
         {std::pair(pad(opened), ""),
          std::pair(pad(play(after_value, code(Move::kInContainer))), ",")}) {
      const auto after_comma = [&, from = next, text = comma](Move move) {
        const StateId moved = play(from, code(move));
        return *text == 0 ? moved : pad(write(moved, text));
      };
      builder_.add_edge(after_comma(Move::kNextKey), key);
      builder_.add_edge(after_comma(Move::kNextItem), value);
      builder_.add_edge(write(play(next, code(Move::kCloseObject)), "}"), after_value);
      builder_.add_edge(write(play(next, code(Move::kCloseArray)), "]"), after_value);
    }
    return value;
  }

 private:
  StateId state() { return builder_.add_state(true); }
  StateId play(StateId from, std::string moves) {
    return builder_.then(from, Kind::kMoves, builder_.string(std::move(moves)));
  }
  StateId write(StateId from, std::string_view marker) {
    return marker.empty() ? from : builder_.then_literal(from, builder_.symbols(marker));
  }
  StateId pad(StateId from) {
    const StateId to = state();
    builder_.add_text(from, to, {blank_text(), {0, most_blanks_}}, {});
    return to;
  }
  StateId read_to_end(StateId from, Kind text = Kind::kValueText) {
    return play(builder_.then(from, text), code(Move::kEnd));
  }
  StateId remember_key(StateId from) {
    return style_.repeats_key ? builder_.then(from, Kind::kRememberKey) : from;
  }

  StateId pad_word(StateId from) {
    if (style_.word_padding == Style::Padding::kBlanks) return pad(from);
    const StateId to = builder_.then(from, Kind::kEmpty);
    if (style_.word_padding == Style::Padding::kLineBreak) builder_.add_literal(from, to, "\n");
    return to;
  }

  /// A parser takes off one line break at each end. So a string that has its own there is padded.
  void add_raw_string(StateId from, StateId to) {
    if (!style_.pads_strings) return builder_.add_edge(read_to_end(from), to);
    const StateId text_end = builder_.then(write(from, "\n"), Kind::kValueText);
    builder_.add_edge(from, text_end, Kind::kUnpaddedText);
    const StateId ended = play(text_end, code(Move::kEnd));
    builder_.add_edge(write(ended, "\n"), to);
    builder_.add_edge(ended, to, Kind::kUnlessPadded);
  }

  const Style& style_;
  std::uint32_t most_blanks_;
  RulesBuilder& builder_;
};

}  // namespace

const Style* style_named(std::string_view name) {
  const auto* const found = std::ranges::find(kStyles, name, &Style::name);
  return found == kStyles.end() ? nullptr : &*found;
}

std::string style_names() {
  std::string names;
  for (const Style& style : kStyles) names.append(names.empty() ? "" : ", ").append(style.name);
  return names;
}

Embedding embedding_of(const Style& style) {
  if (style.family == Style::Family::kJson) return {};
  const bool nests = style.family == Style::Family::kGemma || !style.open_item.empty();
  Embedding embedding{.style = std::string(style.name),
                      .styled = nests ? Embedding::Styled::kAll : Embedding::Styled::kRoot,
                      .is_object = style.family == Style::Family::kXml,
                      .key_delimiters = std::string(style.key_delimiters),
                      .escapes_keys = style.escapes_keys,
                      .repeats_keys = style.repeats_key,
                      .has_untyped_strings = !style.tells_types,
                      .banned = {std::string(style.close)}};
  for (const std::string_view marker : style.also_banned) {
    if (!marker.empty()) embedding.banned.emplace_back(marker);
  }
  return embedding;
}

StateId add_style(const Style& style, std::uint32_t most_blanks, RulesBuilder& builder) {
  StyleGraph graph(style, most_blanks, builder);
  if (style.family == Style::Family::kJson) return graph.json();
  return style.family == Style::Family::kXml ? graph.xml() : graph.gemma();
}

}  // namespace maskwright::grammar
