// The text is replayed on a stepper of its own, up to the last byte that fits. What was expected
// there is found by trying bytes, so it cannot disagree with the masks: a lexeme that has few
// endings is spelled out, and any other is described by the bytes that can come next.
//
// The cost is linear in the text, plus a search of bounded depth and width. None of it is on the
// path of masks.
#include "fsm/rejection.h"

#include <algorithm>
#include <bitset>
#include <string>
#include <vector>

#include "grammar/json/document.h"
#include "grammar/text/spelling.h"

namespace maskwright::fsm {
namespace {

using Texts = std::vector<std::string>;
using ByteSet = std::bitset<256>;

constexpr std::size_t kMostListed = 8;
constexpr std::size_t kLongestEnding = 64;
constexpr std::size_t kLongestQuote = 40;

/// Escapes control characters, and all that is not ASCII if the text is not valid UTF-8.
std::string printable(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  const bool is_utf8 = grammar::decode_utf8(text).has_value();
  std::string shown;
  for (const unsigned char byte : text) {
    if (byte >= 0x80 ? is_utf8 : byte >= ' ' && byte != 0x7F) {
      shown += static_cast<char>(byte);
    } else {
      shown += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return shown;
}

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/// A long text loses its start.
std::string quote(std::string_view text) {
  std::size_t first = text.size() - std::min(text.size(), kLongestQuote);
  while (first > 0 && first + 1 < text.size() && continues_character(text[first])) ++first;
  return (first > 0 ? "`..." : "`") + printable(text.substr(first)) + "`";
}

/// As in a regex, such as [0-9a-f].
std::string byte_class(const ByteSet& bytes) {
  std::string ranges;
  for (int first = 0; first < 256; ++first) {
    if (!bytes[first]) continue;
    int last = first;
    while (last < 255 && bytes[last + 1]) ++last;
    ranges += static_cast<char>(first);
    if (last > first + 1) ranges += '-';
    if (last > first) ranges += static_cast<char>(last);
    first = last;
  }
  return "[" + printable(ranges) + "]";
}

std::string either(Texts options) {
  if (options.size() > kMostListed) {
    options.resize(kMostListed);
    options.emplace_back("others");
  }
  std::string list;
  for (std::size_t i = 0; i < options.size(); ++i)
    list += (i == 0 ? "" : i + 1 < options.size() ? ", " : " or ") + options[i];
  return list;
}

/// A key, with its quotes, as a step of a JSON pointer.
std::string pointer_step(std::string_view key) {
  const grammar::JsonDocument object("{" + std::string(key) + ":0}");
  return object.root().first_child->pointer();
}

/// The longest start of a text that fits.
class Replay {
 public:
  Replay(const Automaton& automaton, std::string_view text)
      : alphabet_(automaton.tables().alphabet),
        stepper_(automaton.grammar(), nullptr),
        at_(stepper_.start()),
        text_(text) {
    const Stepper::Mark floor = stepper_.mark();
    for (; offset_ < text.size(); ++offset_) {
      const Stepper::Mark mark = stepper_.mark();
      const std::optional<Position> next = after(at_, text[offset_]);
      if (!next) {
        stepper_.restore(mark);
        break;
      }
      note_move(*next);
      at_ = *next;
      stepper_.compact(at_, floor);
    }
  }

  bool fits() const { return offset_ == text_.size(); }
  bool is_complete() const { return stepper_.is_complete(at_); }

  /// The lexeme up to and with the character that does not fit.
  std::string misfit() const {
    std::size_t end = offset_ + 1;
    while (end < text_.size() && continues_character(text_[end])) ++end;
    return quote(std::string(lexeme()).append(text_.substr(offset_, end - offset_)));
  }

  Rejection rejection(const std::string& found) {
    Rejection result{.offset = offset_, .pointer = pointer(), .expected = expected()};
    result.message = "at byte " + std::to_string(offset_) +
                     (result.pointer.empty() ? "" : " (" + result.pointer + ")") + ": expected " +
                     result.expected + ", but found " + found;
    if (at_.watches.size > 0 && !stepper_.is_settled(at_))
      result.message += "; the array's items must be unique";
    return result;
  }

 private:
  std::optional<Position> after(Position at, char byte) {
    const std::string_view text(&byte, 1);
    const bool is_allowed = alphabet_.can_write(text) && stepper_.step(at, text) &&
                            stepper_.is_viable(at, std::nullopt);
    return is_allowed ? std::optional(at) : std::nullopt;
  }

  /// What has been read of the current lexeme, with its opening quote.
  std::string_view lexeme() const {
    return at_.is_in_lexeme() ? text_.substr(lexeme_start_, offset_ - lexeme_start_) : "";
  }

  bool is_in_pattern() const {
    for (std::uint32_t i = 0; at_.is_in_lexeme() && i < at_.threads.size; ++i) {
      if (stepper_.thread(at_, i).has_pattern()) return true;
    }
    return false;
  }

  void note_move(const Position& next) {
    if (next.is_in_lexeme() && !at_.is_in_lexeme()) lexeme_start_ = offset_;
    const char byte = text_[offset_];
    if (at_.phase == Phase::kInKey && !next.is_in_lexeme())
      open_.back().key = text_.substr(lexeme_start_, offset_ + 1 - lexeme_start_);
    if (at_.is_in_quotes() || !stepper_.grammar().is_json) return;
    if (byte == '[' || byte == '{') open_.emplace_back();
    if (byte == ']' || byte == '}') open_.pop_back();
    if (byte == ',') ++open_.back().index;
  }

  std::string pointer() const {
    const bool is_in_value =
        at_.phase == Phase::kValue || at_.phase == Phase::kInString || at_.phase == Phase::kInWord;
    std::string path;
    for (std::size_t i = 0; i + (is_in_value ? 0 : 1) < open_.size(); ++i) {
      path +=
          open_[i].key.empty() ? "/" + std::to_string(open_[i].index) : pointer_step(open_[i].key);
    }
    return path;
  }

  /// Adds the ways to finish the lexeme that reads `text` at `at`. False if there are too many.
  bool add_endings(const Position& at, const std::string& text, Texts& endings) {
    if (text.size() > kLongestEnding) return false;
    bool can_end = !at.is_in_lexeme() || stepper_.is_complete(at);
    for (int byte = 0; byte < 256 && at.is_in_lexeme(); ++byte) {
      const Stepper::Mark mark = stepper_.mark();
      const std::optional<Position> next = after(at, static_cast<char>(byte));
      const bool ends_word = next && at.phase == Phase::kInWord && !next->is_in_lexeme();
      const bool is_few =
          !next || ends_word || add_endings(*next, text + static_cast<char>(byte), endings);
      stepper_.restore(mark);
      if (!is_few) return false;
      can_end = can_end || ends_word;
    }
    if (can_end) endings.push_back(text);
    return endings.size() <= kMostListed;
  }

  /// What can come next, by its first byte.
  struct Ways {
    std::vector<std::pair<char, std::string>> endings;
    ByteSet open;  ///< Those with too many endings to list.
    bool has_whitespace = false;
  };

  Ways ways() {
    Ways found;
    for (int byte = 0; byte < 256; ++byte) {
      const Stepper::Mark mark = stepper_.mark();
      const std::string first(1, static_cast<char>(byte));
      if (const std::optional<Position> next = after(at_, first[0])) {
        Texts endings;
        if (!next->is_in_lexeme() && whitespace::is_space(static_cast<std::uint8_t>(byte))) {
          found.has_whitespace = true;
        } else if (add_endings(*next, first, endings)) {
          for (std::string& ending : endings) found.endings.emplace_back(first[0], ending);
        } else {
          found.open.set(byte);
        }
      }
      stepper_.restore(mark);
    }
    return found;
  }

  std::string expected() {
    Ways next = ways();
    Texts options;
    if (!at_.is_in_lexeme() && next.open['"']) {
      const bool is_key = at_.phase == Phase::kKey || at_.phase == Phase::kFirstKey;
      options.emplace_back(is_key ? "a key" : "a string");
      next.open.reset('"');
    }
    const bool is_open = next.open.any() || (next.endings.size() > kMostListed && is_in_pattern());
    Texts listed;
    for (const auto& [first, ending] : next.endings) {
      const bool starts_number = first == '-' || (first >= '0' && first <= '9');
      if (is_open && (at_.is_in_lexeme() || starts_number)) {
        next.open.set(static_cast<unsigned char>(first));
      } else {
        listed.push_back(quote(std::string(lexeme()) + ending));
      }
    }
    if (next.open.any()) {
      const std::string start = !at_.is_in_lexeme() ? "a number that starts with "
                                : lexeme().empty()  ? ""
                                                    : quote(lexeme()) + " and then ";
      options.push_back(start + byte_class(next.open));
    }
    if (is_complete()) options.emplace_back("the end");
    options.insert(options.end(), listed.begin(), listed.end());
    return options.empty() && next.has_whitespace ? "whitespace" : either(std::move(options));
  }

  struct Container {
    std::size_t index = 0;
    std::string_view key;  ///< With its quotes. Empty in an array.
  };

  const grammar::Alphabet& alphabet_;
  Stepper stepper_;
  Position at_;
  std::string_view text_;
  std::size_t offset_ = 0;
  std::size_t lexeme_start_ = 0;
  std::vector<Container> open_;
};

}  // namespace

std::optional<Rejection> explain_text(const Automaton& automaton, std::string_view text) {
  Replay replay(automaton, text);
  if (!replay.fits()) return replay.rejection(replay.misfit());
  return replay.is_complete() ? std::nullopt : std::optional(replay.rejection("the end"));
}

Rejection explain_token(const Sequence& sequence, TokenId token) {
  const TokenTables& tables = sequence.tables();
  std::string text;
  for (const TokenId accepted : sequence.tokens()) text += tables.texts[accepted];
  const auto because = [&](const std::string& found) {
    return Replay(sequence.automaton(), text).rejection(found);
  };
  const std::string name = "token " + std::to_string(token);
  if (sequence.is_finished()) {
    return {.offset = text.size(),
            .expected = "the end",
            .message = "the output has ended, so " + name + " cannot follow"};
  }
  if (token < 0 || token >= std::ssize(tables.texts))
    return because(name + ", which is outside the vocabulary");
  if (tables.is_end(token)) return because("the end");
  if (tables.usable[token].empty()) return because(name + ", which is never allowed as text");

  const std::string longer = text + tables.texts[token];
  Replay replay(sequence.automaton(), longer);
  if (!replay.fits()) return replay.rejection(replay.misfit());
  Rejection late = because("");
  late.expected = "a token that leaves time to finish";
  late.message = "at byte " + std::to_string(late.offset) + ": after " +
                 quote(tables.texts[token]) +
                 ", the output could not be finished within max_tokens";
  return late;
}

}  // namespace maskwright::fsm
