// Treats each format as a function from the offsets at which it may start to those at which it may
// then end. On "ab", `any_text` maps {0} to {0, 1, 2}, and a following `const_string` of "b" maps
// that to {2}. The text is valid if the outermost format leads from 0 to the text's size.
//
// A part that cannot be judged gives no offsets, but leaves a doubt. The doubt decides the verdict
// only if no other reading fits.
#include "conformance/validator/tag_validator.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "conformance/validator/patterns.h"
#include "conformance/validator/recogniser.h"
#include "conformance/validator/respelling.h"
#include "conformance/validator/tag_formats.h"
#include "grammar/json/text.h"
#include "grammar/notations/read_grammar.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

using Offsets = std::set<std::size_t>;
using Markers = std::vector<std::string_view>;

constexpr std::size_t kEndless = std::numeric_limits<std::size_t>::max();
/// Loops in loops can take exponential time. A step is about one offset visited.
constexpr std::size_t kMostTagSteps = 20'000'000;

/// Endless for -1, and where there is none.
std::size_t count_of(const Json& number) {
  double count = -1;
  std::from_chars(number.text.begin(), number.text.end(), count);
  return count >= 0 && count < 1e18 ? static_cast<std::size_t>(count) : kEndless;
}

Markers with_texts(Markers markers, const Json& list) {
  for (const Json& item : list) {
    if (!item.text.empty()) markers.push_back(item.text);
  }
  return markers;
}

Offsets united(Offsets some, Offsets others) {
  some.merge(others);
  return some;
}

bool holds_any(const Json& value, const Markers& markers) {
  const auto is_held = [&](std::string_view marker) {
    return value.key.find(marker) != std::string_view::npos ||
           (value.is_string() && value.text.find(marker) != std::string_view::npos);
  };
  for (const Json& child : value) {
    if (holds_any(child, markers)) return true;
  }
  return std::ranges::any_of(markers, is_held);
}

}  // namespace

struct TagValidator::Impl {
  explicit Impl(std::string_view text) : tag(text) {}

  grammar::JsonDocument tag;
  Patterns patterns;
  std::map<const Json*, Validator> validators;  ///< By the format that has the schema.
  std::map<const Json*, grammar::GrammarSyntax> grammars;
};

class TagValidator::Recogniser {
 public:
  Recogniser(Impl& owner, std::string_view text) : owner_(owner), text_(text) {}

  Judgement judge() && {
    if (read(outermost_format(owner_.tag.root()), {0}, {}).contains(text_.size())) return {};
    if (!doubt_.empty()) return {Verdict::kCannotJudge, doubt_};
    if (!fault_.empty() && fault_end_ >= furthest_) return {Verdict::kInvalid, fault_};
    return {Verdict::kInvalid,
            "no reading of the tag gets past byte " + std::to_string(furthest_) + " to an end"};
  }

 private:
  /// `closers` end the nearest tag around the format.
  Offsets read(const Json& format, const Offsets& starts, const Markers& closers) {
    if (starts.empty() || !spend(starts.size())) return {};
    const TagFormat* known = format_of(format);
    const std::string_view type = known != nullptr ? known->type : "";
    if (type == "const_string") return literal(member(format, "value"), starts);
    if (type == "regex") return regex(format, starts);
    if (type == "grammar") return derived(format, starts);
    if (type == "json_schema" || type == "qwen_xml_parameter") {
      const Json& style = member(format, "style");
      const std::string_view implied = type == "json_schema" ? "json" : "qwen_xml";
      return value(format, style.is_string() ? style.text : implied, starts);
    }
    if (type == "any_text") {
      return free_text(starts, with_texts(closers, member(format, "excludes")),
                       count_of(member(format, "max_chars")));
    }
    if (type == "sequence") {
      Offsets ends = starts;
      for (const Json& element : member(format, "elements")) ends = read(element, ends, closers);
      return ends;
    }
    if (type == "or") return any_of(member(format, "elements"), starts, closers);
    const auto content = [&](const Offsets& from) {
      return read(member(format, "content"), from, closers);
    };
    if (type == "optional") return repeat(content, starts, 0, 1);
    if (type == "star") return repeat(content, starts, 0, kEndless);
    if (type == "plus") return repeat(content, starts, 1, kEndless);
    if (type == "repeat") {
      return repeat(content, starts, count_of(member(format, "min")),
                    count_of(member(format, "max")));
    }
    if (type == "tag" || type == "structure") return tag(format, type == "structure", starts);
    if (type == "tags_with_separator") return separated(format, starts);
    if (type == "triggered_tags" || type == "legacy_tag") {
      return triggered(format, member(format, type == "legacy_tag" ? "structures" : "tags"), starts,
                       closers);
    }
    if (type == "dispatch") return dispatch(format, starts, closers);
    return doubt(format, "it is not a format over text");
  }

  // Terminals.

  Offsets literal(const Json& string, const Offsets& starts) {
    if (!string.is_string() && !starts.empty()) return doubt(string, "it is a token, not text");
    Offsets ends;
    for (const std::size_t start : starts) {
      if (text_.substr(start).starts_with(string.text)) reach(start + string.text.size(), ends);
    }
    return ends;
  }

  Offsets free_text(const Offsets& starts, const Markers& banned, std::size_t most_chars) {
    Offsets ends;
    for (const std::size_t start : starts) {
      // If the scan from an earlier start has passed this one, it found no marker so far. So this
      // scan resumes where that one stopped.
      std::size_t end =
          most_chars == kEndless && !ends.empty() ? std::max(start, *ends.rbegin()) : start;
      for (std::size_t chars = 0; end <= text_.size() && spend(1 + banned.size()); ++end) {
        const std::string_view text = text_.substr(start, end - start);
        if (!is_boundary(end)) continue;
        if (chars++ > most_chars) break;
        if (std::ranges::any_of(banned, [&](auto marker) { return text.ends_with(marker); })) break;
        reach(end, ends);
      }
    }
    return ends;
  }

  Offsets regex(const Json& format, const Offsets& starts) {
    const Json& pattern = member(format, "pattern");
    Offsets ends;
    for (const std::size_t start : starts) {
      for (std::size_t end = start; end <= text_.size() && spend(1); ++end) {
        if (!is_boundary(end)) continue;
        const Verdict verdict =
            owner_.patterns.match_whole(pattern.text, text_.substr(start, end - start));
        if (verdict == Verdict::kValid) reach(end, ends);
        if (verdict == Verdict::kCannotJudge) doubt(pattern, "RE2 cannot settle the pattern");
      }
    }
    return ends;
  }

  Offsets derived(const Json& format, const Offsets& starts) {
    const grammar::GrammarSyntax* syntax = syntax_of(format);
    if (syntax == nullptr) return doubt(format, "its grammar cannot be read");
    Offsets ends;
    for (const std::size_t start : starts) {
      if (!spend(text_.size() - start)) break;
      const DerivedPrefixes found =
          derived_prefixes(*syntax, text_.substr(start), {.most_steps = kMostTagSteps - steps_});
      if (found.is_in_doubt) doubt(format, kCausesOfDoubt);
      for (const std::size_t size : found.sizes) reach(start + size, ends);
      spend(found.steps);
    }
    return ends;
  }

  const grammar::GrammarSyntax* syntax_of(const Json& format) try {
    auto known = owner_.grammars.find(&format);
    if (known == owner_.grammars.end()) {
      grammar::WorkMeter work;
      const std::string_view source = member(format, "grammar").text;
      known = owner_.grammars.emplace(&format, grammar::read_grammar(source, Notation::kAuto, work))
                  .first;
    }
    return &known->second;
  } catch (const ConstraintError&) {
    return nullptr;
  }

  Offsets value(const Json& format, std::string_view style, const Offsets& starts) {
    if (!is_known_style(style)) return doubt(format, "its style is unknown");
    Offsets ends;
    for (const std::size_t start : starts) {
      for (const Respelled& found : respell(style, text_.substr(start), schema_of(format))) {
        if (!is_valid(format, start, found)) continue;
        for (std::size_t size = found.size; size <= found.padded_size; ++size) {
          reach(start + size, ends);
        }
      }
    }
    return ends;
  }

  bool is_valid(const Json& format, std::size_t start, const Respelled& found) {
    for (const std::string& json : found.readings.texts) {
      if (!spend(json.size())) return false;
      const auto [verdict, reason] = judge_json(format, json);
      if (verdict == Verdict::kValid) return true;
      if (verdict == Verdict::kCannotJudge) doubt(format, reason);
      if (verdict == Verdict::kInvalid && start + found.size > fault_end_) {
        fault_end_ = start + found.size;
        fault_ = "from byte " + std::to_string(start) + ", under the schema of #" +
                 format.pointer() + ": " + reason;
      }
    }
    if (found.readings.is_partial) doubt(format, "its value has too many readings");
    return false;
  }

  Judgement judge_json(const Json& format, const std::string& json) {
    auto known = owner_.validators.find(&format);
    if (known == owner_.validators.end()) {
      const Json& schema = schema_of(format);
      const std::string text = schema.kind == Json::Kind::kNull ? "{}" : grammar::json_text(schema);
      known = owner_.validators.emplace(&format, Validator(text)).first;
    }
    Judgement judgement = known->second.judge(json);
    const Markers excludes = with_texts({}, member(format, "excludes"));
    if (judgement.verdict == Verdict::kValid && !excludes.empty() &&
        holds_any(grammar::JsonDocument(json).root(), excludes)) {
      return {Verdict::kInvalid, "a string or a key holds one of the excludes"};
    }
    return judgement;
  }

  // Combinations.

  Offsets any_of(const Json& formats, const Offsets& starts, const Markers& closers) {
    Offsets ends;
    for (const Json& format : formats) ends.merge(read(format, starts, closers));
    return ends;
  }

  /// Past the minimum, only the first visit to an offset matters: it has the most rounds left.
  template <class Step>
  Offsets repeat(const Step& step, Offsets starts, std::size_t min, std::size_t max) {
    for (std::size_t done = 0; done < min && !starts.empty(); ++done) starts = step(starts);
    Offsets ends = starts;
    for (std::size_t done = min; done < max && !starts.empty(); ++done) {
      starts = step(starts);
      std::erase_if(starts, [&](std::size_t offset) { return ends.contains(offset); });
      ends.insert(starts.begin(), starts.end());
    }
    return ends;
  }

  Offsets tag(const Json& format, bool is_legacy, const Offsets& starts) {
    const std::vector<const Json*> end_markers = one_or_many(member(format, "end"));
    Markers closers;
    for (const Json* end : end_markers) {
      if (!end->text.empty()) closers.push_back(end->text);
    }
    const Offsets opened = literal(member(format, "begin"), starts);
    const Offsets filled = is_legacy ? value(format, "json", opened)
                                     : read(member(format, "content"), opened, closers);
    Offsets ends;
    for (const Json* end : end_markers) ends.merge(literal(*end, filled));
    return ends;
  }

  Offsets separated(const Json& format, const Offsets& starts) {
    const auto one = [&](const Offsets& from) { return any_of(member(format, "tags"), from, {}); };
    const auto another = [&](const Offsets& from) {
      return one(literal(member(format, "separator"), from));
    };
    const std::size_t most = member(format, "stop_after_first").is_true() ? 0 : kEndless;
    const Offsets ends = repeat(another, one(starts), 0, most);
    return member(format, "at_least_one").is_true() ? ends : united(ends, starts);
  }

  /// Free text cannot hold a trigger. So wherever the text has one, a `call` must begin there.
  template <class Call>
  Offsets text_and_calls(const Json& format, const Offsets& starts, const Markers& banned,
                         const Call& call) {
    const auto text = [&](const Offsets& from) { return free_text(from, banned, kEndless); };
    const auto text_and_call = [&](const Offsets& from) { return call(text(from)); };
    const bool starts_with_call = member(format, "at_least_one").is_true();
    Offsets ends = starts_with_call ? call(starts) : text_and_call(starts);
    if (!member(format, "stop_after_first").is_true() &&
        member(format, "loop").kind != Json::Kind::kFalse) {
      ends = text(repeat(text_and_call, ends, 0, kEndless));
    }
    return starts_with_call ? ends : united(ends, text(starts));
  }

  Offsets triggered(const Json& format, const Json& tags, const Offsets& starts,
                    const Markers& closers) {
    const Markers banned =
        with_texts(with_texts(closers, member(format, "excludes")), member(format, "triggers"));
    return text_and_calls(format, starts, banned,
                          [&](const Offsets& from) { return any_of(tags, from, {}); });
  }

  Offsets dispatch(const Json& format, const Offsets& starts, const Markers& closers) {
    const Json& rules = member(format, "rules");
    Markers banned = with_texts({}, member(format, "excludes"));
    for (const Json& rule : rules) {
      if (rule.size != 2) return doubt(rule, "it is not a trigger and a format");
      banned.push_back(rule.first_child->text);
    }
    return text_and_calls(format, starts, banned, [&](const Offsets& from) {
      Offsets ends;
      for (const Json& rule : rules) {
        const Json& trigger = *rule.first_child;
        ends.merge(read(*trigger.next_sibling, literal(trigger, from), closers));
      }
      return ends;
    });
  }

  // What the verdict is made of.

  bool is_boundary(std::size_t offset) const {
    return offset == text_.size() || (text_[offset] & 0xC0) != 0x80;
  }

  void reach(std::size_t offset, Offsets& ends) {
    furthest_ = std::max(furthest_, offset);
    ends.insert(ends.end(), offset);
  }

  Offsets doubt(const Json& part, const std::string& why) {
    if (doubt_.empty()) doubt_ = "the text cannot be judged by #" + part.pointer() + ": " + why;
    return {};
  }

  bool spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ > kMostTagSteps) doubt(owner_.tag.root(), "there are too many ways to read it");
    return steps_ <= kMostTagSteps;
  }

  Impl& owner_;
  std::string_view text_;
  std::size_t steps_ = 0;
  std::size_t furthest_ = 0;
  std::string doubt_;
  std::string fault_;  ///< Of the invalid value that ends last.
  std::size_t fault_end_ = 0;
};

TagValidator::TagValidator(std::string_view tag) : impl_(std::make_unique<Impl>(tag)) {}
TagValidator::TagValidator(TagValidator&&) noexcept = default;
TagValidator& TagValidator::operator=(TagValidator&&) noexcept = default;
TagValidator::~TagValidator() = default;

Judgement TagValidator::judge(std::string_view text) {
  if (Validator("true").judge(grammar::json_string(text)).verdict == Verdict::kInvalid) {
    return {Verdict::kInvalid, "not UTF-8"};
  }
  return Recogniser(*impl_, text).judge();
}

}  // namespace maskwright::conformance
