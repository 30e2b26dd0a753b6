#include "model/chat/fitting.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <optional>
#include <string>

#include "maskwright/error.h"
#include "model/chat/framing.h"
#include "model/chat/pieces.h"
#include "model/chat/repairs.h"

namespace maskwright::model {
namespace {

using Ids = ToolFraming::Ids;
using jinja::Origin;

constexpr std::string_view kTokenStart = "zq";
constexpr std::string_view kTokenEnd = "qz";

/// An id that the template accepts. The call's own may not be, if it came from another model or
/// server.
std::string accepted_id(const ToolCall& call, std::size_t in_turn, std::size_t earlier_calls,
                        const Dialect& dialect, const ToolFraming& framing) {
  if (dialect.ids == Ids::kNamed)
    return "functions." + call.name + ":" + number_of(framing, in_turn, earlier_calls);
  const bool is_short =
      call.id.size() == kShortIdSize &&
      std::ranges::all_of(call.id, [](unsigned char c) { return std::isalnum(c) != 0; });
  if (dialect.ids == Ids::kAny || is_short) return call.id;
  return short_id(call.id + std::to_string(earlier_calls + in_turn));
}

Dialogue dialogue_of(const Conversation& conversation, const Dialect& dialect,
                     const ToolFraming& framing) {
  Dialogue dialogue{.tools = conversation.tools};
  std::map<std::string, ToolCall> by_given_id;
  std::size_t earlier_calls = 0;
  for (const ChatMessage& message : conversation.messages) {
    Turn& turn = dialogue.turns.emplace_back(Turn{message.role,
                                                  {message.content, Origin::kData},
                                                  message.tool_calls,
                                                  message.reasoning,
                                                  message.tool_call_id});
    for (std::size_t i = 0; i < turn.calls.size(); ++i) {
      turn.calls[i].id = accepted_id(turn.calls[i], i, earlier_calls, dialect, framing);
      by_given_id[message.tool_calls[i].id] = {turn.calls[i].id, turn.calls[i].name};
    }
    earlier_calls += turn.calls.size();
    if (const auto call = by_given_id.find(turn.call_id);
        turn.role == "tool" && call != by_given_id.end()) {
      turn.call_id = call->second.id;
      turn.call_name = call->second.name;
    }
  }
  return dialogue;
}

class Rehearsal {
 public:
  /// What a rendering lacks.
  struct Losses {
    std::vector<std::size_t> turns;
    std::size_t weight = 0;  ///< Zero if no repair is called for.
  };

  Rehearsal(const Dialogue& dialogue, const TemplateProgram& program, const Dialect& dialect,
            const ToolFraming& framing, const jinja::Variables& given)
      : program_(program), dialect_(dialect), framing_(framing), given_(given) {
    script_.tools = dialogue.tools;
    for (const Turn& turn : dialogue.turns) add(turn);
  }

  /// Nothing if the template refuses.
  std::optional<Losses> run(Repairs repairs) const try {
    return losses_in(
        program_.render(repaired(script_, repairs, framing_), dialect_, given_).bytes());
  } catch (const Error& error) {
    // Some macros recurse for ever on a schema that lacks a type, and a repair can help with that.
    // No repair helps with the other limits.
    if (error.code() == ErrorCode::kLimit && !has(error.what(), "nested too deeply")) throw;
    return std::nullopt;
  }

 private:
  std::string new_token() {
    owners_.push_back(script_.turns.size());
    return std::string(kTokenStart).append(std::to_string(owners_.size() - 1)).append(kTokenEnd);
  }

  void add(const Turn& turn) {
    Turn stand_in{.role = turn.role,
                  .reasoning = turn.reasoning.empty() ? "" : "Hm.",
                  .call_id = turn.call_id,
                  .call_name = turn.call_name};
    if (!trim(turn.content.bytes()).empty()) stand_in.content = {new_token(), Origin::kData};
    for (const ToolCall& call : turn.calls) {
      stand_in.calls.push_back(
          {call.id, call.name,
           has_object(call) ? R"({"k": ")" + new_token() + "\"}" : new_token()});
    }
    script_.turns.push_back(std::move(stand_in));
  }

  Losses losses_in(std::string_view text) const {
    std::vector<bool> is_shown(owners_.size());
    for (std::string_view rest = after(text, kTokenStart); !rest.empty();
         rest = after(rest, kTokenStart)) {
      std::size_t token = owners_.size();
      const char* end = std::from_chars(rest.begin(), rest.end(), token).ptr;
      if (token < owners_.size() && std::string_view(end, rest.end()).starts_with(kTokenEnd))
        is_shown[token] = true;
    }
    const bool has_one_system_turn =
        std::ranges::count(script_.turns, "system", &Turn::role) == 1 &&
        script_.turns[0].role == "system";
    Losses losses;
    for (std::size_t token = 0; token < owners_.size(); ++token) {
      if (is_shown[token]) continue;
      const std::size_t turn = owners_[token];
      if (losses.turns.empty() || losses.turns.back() != turn) losses.turns.push_back(turn);
      // A lone system message at the start is not worth a repair. If the template drops it here,
      // that is the template's choice.
      if (turn > 0 || !has_one_system_turn) ++losses.weight;
    }
    for (const Tool& tool : script_.tools) losses.weight += has(text, tool.name) ? 0 : 1;
    return losses;
  }

  const TemplateProgram& program_;
  const Dialect& dialect_;
  const ToolFraming& framing_;
  const jinja::Variables& given_;
  Dialogue script_;
  std::vector<std::size_t> owners_;  ///< The turn of each token.
};

}  // namespace

Fitted fit(const Conversation& conversation, const TemplateProgram& program, const Dialect& dialect,
           const ToolFraming& framing, const jinja::Variables& given) {
  Dialogue dialogue = dialogue_of(conversation, dialect, framing);
  const Rehearsal rehearsal(dialogue, program, dialect, framing, given);
  const Repairs always = repairs_for(dialect);
  Repairs best = always;
  std::optional<Rehearsal::Losses> least = rehearsal.run(best);
  const auto consider = [&](Repairs repairs, bool wins_ties) {
    std::optional<Rehearsal::Losses> losses = rehearsal.run(repairs);
    if (!losses || (least && losses->weight >= least->weight + (wins_ties ? 1 : 0))) return;
    best = repairs;
    least = std::move(losses);
  };
  Repairs tried = always;
  for (std::size_t i = 0; i < kRepairCount && (!least || least->weight > 0); ++i) {
    if (!tried[i]) consider(tried.set(i), false);
  }
  for (std::size_t i = kRepairCount; i-- > 0;) {
    if (best[i] && !always[i]) consider(Repairs(best).reset(i), true);
  }
  return {repaired(std::move(dialogue), best, framing),
          least ? least->turns : std::vector<std::size_t>()};
}

}  // namespace maskwright::model
