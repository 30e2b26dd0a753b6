// The text is replayed on a stepper of its own, up to the last byte that fits. What was expected
// there is found by trying bytes, so it cannot disagree with the masks: a lexeme that has few
// endings is spelled out, and any other is described by the bytes that can come next.
//
// The cost is linear in the text, plus a search of bounded depth and width. None of it is on the
// path of masks.
#include "fsm/json/diagnosis.h"

#include <algorithm>
#include <string>
#include <vector>

#include "fsm/json/stepper.h"
#include "fsm/text/wording.h"
#include "grammar/json/document.h"

namespace maskwright::fsm {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t kLongestEnding = 64;

/// A key, with its quotes, as a step of a JSON pointer.
std::string pointer_step(std::string_view key) {
  const grammar::JsonDocument object("{" + std::string(key) + ":0}");
  return object.root().first_child->pointer();
}

/// The longest start of a text that fits.
class Replay {
 public:
  Replay(const grammar::Grammar& grammar, const grammar::Alphabet& alphabet, std::string_view text,
         grammar::WorkMeter* meter)
      : alphabet_(alphabet), stepper_(grammar, nullptr), at_(stepper_.start()), text_(text) {
    stepper_.meter = meter;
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

  Diagnosis diagnosis() {
    const bool must_differ = at_.watches.size > 0 && !is_settled(stepper_, at_);
    return {.offset = offset_,
            .pointer = pointer(),
            .expected = expected(),
            .misfit = offset_ < text_.size() ? misfit() : "",
            .hint = must_differ ? "the array's items must be unique" : "",
            .is_complete = is_complete()};
  }

 private:
  bool is_complete() const { return stepper_.is_complete(at_); }

  /// The lexeme up to and with the character that does not fit.
  std::string misfit() const {
    return quote(std::string(lexeme()).append(first_character(text_.substr(offset_))));
  }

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
    if (at_.is_in_quotes()) return;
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
          found.open.insert(first[0]);
        }
      }
      stepper_.restore(mark);
    }
    return found;
  }

  std::string expected() {
    Ways next = ways();
    Texts options;
    if (!at_.is_in_lexeme() && next.open.contains('"')) {
      const bool is_key = at_.phase == Phase::kKey || at_.phase == Phase::kFirstKey;
      options.emplace_back(is_key ? "a key" : "a string");
      next.open.erase('"');
    }
    const bool is_open =
        next.open.size() > 0 || (next.endings.size() > kMostListed && is_in_pattern());
    Texts listed;
    for (const auto& [first, ending] : next.endings) {
      const bool starts_number = first == '-' || (first >= '0' && first <= '9');
      if (is_open && (at_.is_in_lexeme() || starts_number)) {
        next.open.insert(static_cast<unsigned char>(first));
      } else {
        listed.push_back(quote(std::string(lexeme()) + ending));
      }
    }
    if (next.open.size() > 0) {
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

Diagnosis diagnose_json(const grammar::Grammar& grammar, const grammar::Alphabet& alphabet,
                        std::string_view text, grammar::WorkMeter* meter) {
  return Replay(grammar, alphabet, text, meter).diagnosis();
}

}  // namespace maskwright::fsm
