#include "model/chat/framing.h"

#include <algorithm>
#include <limits>

#include "engine/observed_compiler.h"
#include "engine/stable_hash.h"
#include "maskwright/error.h"

namespace maskwright {
namespace {

/// Calls that have labels are written out in a reply's rules, once for each label.
constexpr std::size_t kMostLabelledCalls = 32;
/// A shorter trigger, such as the bracket of a list of calls, is also how many answers start.
constexpr std::size_t kShortestTrigger = 4;

Section section_of(const ToolFraming& framing, const std::string& name,
                   const Constraint& arguments) {
  const auto named = [&](const std::string& marker) {
    return model::replaced(marker, model::kNameMark, name);
  };
  Section section{framing.trigger, named(model::call_start(framing)), arguments, named(framing.end),
                  framing.opening};
  if (!framing.follows_text && section.trigger.size() < kShortestTrigger) {
    const std::string start = section.opening + section.begin;
    section.trigger = start.substr(0, start.find(Sections::kLabel));
  }
  return section;
}

}  // namespace

Constraint ToolFraming::arguments(const Compiler& compiler, std::string_view schema,
                                  const SchemaOptions& options) const {
  return engine::ObservedCompiler(compiler, nullptr).arguments(schema, options, style);
}

Sections ToolFraming::sections(std::span<const Tool> tools, std::span<const Constraint> arguments,
                               std::size_t earlier_calls, std::uint64_t seed) const {
  if (tools.size() != arguments.size()) {
    throw Error(ErrorCode::kInvalid, "each tool needs one constraint");
  }
  const bool is_single = separator.empty() && !repeats;
  Sections found{.follow_text = follows_text,
                 .max_count = is_single ? 1 : std::numeric_limits<std::size_t>::max(),
                 .separator = separator,
                 .closing = closing};
  for (const ToolFraming& spelling : model::spellings_of(*this)) {
    for (std::size_t i = 0; i < tools.size(); ++i)
      found.kinds.push_back(section_of(spelling, tools[i].name, arguments[i]));
  }
  for (std::size_t i = 0; label != Label::kNone && i < kMostLabelledCalls; ++i) {
    found.labels.push_back(label == Label::kId ? call_id("", earlier_calls + i, seed)
                                               : model::number_of(*this, i, earlier_calls));
  }
  return found;
}

std::string ToolFraming::call_id(std::string_view name, std::size_t number,
                                 std::uint64_t seed) const {
  if (ids == Ids::kShort || label == Label::kId)
    return model::short_id(std::to_string(seed) + ":" + std::to_string(number));
  if (ids == Ids::kAny) return "";
  return "functions." + std::string(name) + ":" + std::to_string(first_number + number);
}

namespace model {

std::string call_start(const ToolFraming& framing) {
  return (framing.opening.empty() ? framing.trigger : "") + framing.before_name +
         ToolFraming::kName + framing.after_name;
}

std::vector<ToolFraming> spellings_of(const ToolFraming& framing) {
  ToolFraming plain = framing;
  plain.variants.clear();
  plain.optional_prefix.clear();
  std::vector<ToolFraming> spellings{plain};
  if (!framing.optional_prefix.empty()) {
    ToolFraming& prefixed = spellings.emplace_back(plain);
    prefixed.before_name.insert(0, framing.trigger);
    prefixed.trigger = framing.optional_prefix;
  }
  for (const ToolFraming& variant : framing.variants) {
    ToolFraming& other = spellings.emplace_back(plain);
    other.trigger = variant.trigger;
    other.opening = variant.opening;
    other.before_name = variant.before_name;
    other.after_name = variant.after_name;
  }
  return spellings;
}

void set_start(ToolFraming& framing, const std::string& trigger, const std::string& opening,
               const std::string& before_name) {
  framing.trigger = trigger;
  framing.opening = opening;
  framing.before_name = before_name.substr(opening.empty() ? trigger.size() : 0);
}

std::string number_of(const ToolFraming& framing, std::size_t in_turn, std::size_t earlier_calls) {
  const bool restarts = framing.label == ToolFraming::Label::kNumberInTurn;
  return std::to_string(framing.first_number + in_turn + (restarts ? 0 : earlier_calls));
}

std::string short_id(std::string_view source) {
  constexpr std::string_view kDigits =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string id;
  for (std::uint64_t hash = engine::stable_hash(source); id.size() < kShortIdSize;
       hash /= kDigits.size())
    id += kDigits[hash % kDigits.size()];
  return id;
}

std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
  return text;
}

}  // namespace model
}  // namespace maskwright
