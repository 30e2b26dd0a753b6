#include "model/chat/repairs.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "grammar/json/text.h"
#include "model/chat/written_calls.h"

namespace maskwright::model {
namespace {

using jinja::Origin;
using jinja::Text;
using Json = nlohmann::ordered_json;
using Turns = std::vector<Turn>;

void add_text(Text& text, const Text& more, std::string_view separator = "\n\n") {
  if (!text.empty() && !more.empty()) text.append(separator, Origin::kData);
  text.append(more);
}

void complete_schema(Json& schema) {
  if (!schema.is_object()) schema = Json::object();
  schema.emplace("type", schema.contains("properties") ? "object" : "any");
  schema.emplace("description", "");
  if (schema["type"] == "array" || schema.contains("items")) complete_schema(schema["items"]);
  if (schema["type"] != "object") return;
  schema.emplace("required", Json::array());
  if (!schema["properties"].is_object()) schema["properties"] = Json::object();
  for (Json& property : schema["properties"]) complete_schema(property);
}

void complete_tools(std::vector<Tool>& tools) {
  for (Tool& tool : tools) {
    if (tool.description.empty()) tool.description = tool.name;
    const grammar::JsonDocument checked(tool.parameters);  // It bounds the depth.
    Json parameters = Json::parse(tool.parameters, nullptr, false);
    if (!parameters.is_object()) continue;
    parameters.emplace("type", "object");
    complete_schema(parameters);
    tool.parameters = parameters.dump();
  }
}

void wrap_arguments(Turns& turns) {
  for (Turn& turn : turns) {
    for (ToolCall& call : turn.calls) {
      if (!has_object(call))
        call.arguments = R"({"arguments": )" + grammar::json_string(call.arguments) + "}";
    }
  }
}

void join_system_turns(Turns& turns) {
  const auto is_system = [](const Turn& turn) {
    return turn.role == "system" || turn.role == "developer";
  };
  Turn joined{.role = "system"};
  for (const Turn& turn : turns) {
    if (is_system(turn)) add_text(joined.content, turn.content);
  }
  if (std::erase_if(turns, is_system) > 0) turns.insert(turns.begin(), std::move(joined));
}

void give_each_call_a_turn(Turns& turns) {
  for (std::size_t at = 0; at < turns.size(); ++at) {
    if (turns[at].calls.size() < 2) continue;
    Turn later{.role = turns[at].role,
               .calls = {turns[at].calls.begin() + 1, turns[at].calls.end()}};
    turns[at].calls.resize(1);
    const auto results = turns.begin() + static_cast<std::ptrdiff_t>(at) + 1;
    const auto end =
        std::find_if(results, turns.end(), [](const Turn& turn) { return turn.role != "tool"; });
    const auto own = std::ranges::find(results, end, turns[at].calls[0].id, &Turn::call_id);
    if (own != end) std::rotate(results, own, own + 1);
    turns.insert(own != end ? results + 1 : results, std::move(later));
  }
}

void set_text_apart(Turns& turns) {
  Turns apart;
  for (Turn& turn : turns) {
    if (!turn.calls.empty() && !turn.content.empty())
      apart.push_back({turn.role, std::exchange(turn.content, {})});
    apart.push_back(std::move(turn));
  }
  turns = std::move(apart);
}

/// The assistant's texts are gathered into the last of its turns that has any. That is the answer,
/// if there is one.
void gather_text(Turns& turns) {
  Turn* holder = nullptr;
  for (Turn& turn : turns) {
    if (turn.role == "user") holder = nullptr;
    if (turn.role != "assistant" || turn.content.empty()) continue;
    if (holder != nullptr) {
      add_text(holder->content, turn.content);
      turn.content = std::exchange(holder->content, {});
    }
    holder = turn.calls.empty() ? nullptr : &turn;
  }
}

void write_calls_as_text(Turns& turns, const ToolFraming& framing) {
  std::size_t earlier = 0;
  for (Turn& turn : turns) {
    if (turn.calls.empty()) continue;
    add_text(turn.content, write_calls(turn.calls, framing, earlier), "\n");
    earlier += std::exchange(turn.calls, {}).size();
  }
}

/// Without the reminder after its results, a small model makes the same call again.
void give_results_to_user(Turns& turns) {
  const Text reminder("Answer from this result in plain words, unless you need another tool.",
                      Origin::kData);
  Turns given;
  bool follows_result = false;
  for (Turn& turn : turns) {
    const bool is_result = turn.role == "tool";
    if (is_result) {
      Turn said{"user", {"Tool result: ", Origin::kData}};
      said.content.append(turn.content);
      turn = std::move(said);
    }
    if (follows_result && turn.role == "user") {
      add_text(given.back().content, turn.content, "\n");
    } else {
      if (follows_result) add_text(given.back().content, reminder);
      given.push_back(std::move(turn));
    }
    follows_result = is_result;
  }
  if (follows_result) add_text(given.back().content, reminder);
  turns = std::move(given);
}

void describe_in_system_turn(Dialogue& dialogue, const ToolFraming& framing) {
  if (dialogue.tools.empty()) return;
  Turns& turns = dialogue.turns;
  if (turns.empty() || turns.front().role != "system")
    turns.insert(turns.begin(), {"system", {"You are a helpful assistant.", Origin::kData}});
  add_text(turns.front().content, describe_tools(std::exchange(dialogue.tools, {}), framing));
}

void alternate(Turns& turns) {
  Turns kept;
  bool has_spoken = false;  // The assistant, since the user did.
  for (Turn& turn : turns) {
    const std::string last = kept.empty() ? "system" : kept.back().role;
    if (turn.role == "assistant" && last == "system") kept.push_back({"user"});
    if (turn.role == "user" && last == "tool" && !has_spoken) kept.push_back({"assistant"});
    has_spoken =
        turn.role != "user" && (has_spoken || (turn.role == "assistant" && turn.calls.empty()));
    const bool joins = !kept.empty() && last == turn.role && last != "tool" &&
                       turn.calls.empty() == kept.back().calls.empty();
    if (!joins) {
      kept.push_back(std::move(turn));
      continue;
    }
    add_text(kept.back().content, turn.content);
    kept.back().reasoning += turn.reasoning;
    std::ranges::move(turn.calls, std::back_inserter(kept.back().calls));
  }
  turns = std::move(kept);
}

void fold_system_turn(Turns& turns) {
  if (turns.empty() || turns[0].role != "system") return;
  turns[0].role = "user";
  if (turns.size() < 2 || turns[1].role != "user") return;
  add_text(turns[0].content, turns[1].content);
  turns.erase(turns.begin() + 1);
}

}  // namespace

bool has_object(const ToolCall& call) try {
  return call.arguments.empty() || grammar::JsonDocument(call.arguments).root().is_object();
} catch (const Error&) {
  return false;
}

Repairs repairs_for(const Dialect& dialect) {
  Repairs repairs;
  const auto set = [&](Repair repair, bool is_needed) {
    repairs.set(static_cast<std::size_t>(repair), is_needed);
  };
  set(Repair::kResultsFromUser, !dialect.writes_results);
  set(Repair::kCallsAsText, !dialect.writes_calls);
  set(Repair::kSystemInUserTurn, !dialect.takes_system);
  set(Repair::kToolsInSystemTurn, !dialect.lists_tools);
  return repairs;
}

Dialogue repaired(Dialogue dialogue, Repairs repairs, const ToolFraming& framing) {
  const auto has = [&](Repair repair) { return repairs.test(static_cast<std::size_t>(repair)); };
  Turns& turns = dialogue.turns;
  if (has(Repair::kWrapArguments)) wrap_arguments(turns);
  if (has(Repair::kOneSystemTurn)) join_system_turns(turns);
  if (has(Repair::kOneCallEach)) give_each_call_a_turn(turns);
  if (has(Repair::kCallsAsText)) write_calls_as_text(turns, framing);
  if (has(Repair::kGatherText)) gather_text(turns);
  if (has(Repair::kTextApart)) set_text_apart(turns);
  if (has(Repair::kResultsFromUser)) give_results_to_user(turns);
  if (has(Repair::kToolsInSystemTurn)) describe_in_system_turn(dialogue, framing);
  if (has(Repair::kCompleteTools)) complete_tools(dialogue.tools);
  if (has(Repair::kSystemInUserTurn)) fold_system_turn(turns);
  if (has(Repair::kAlternate)) alternate(turns);
  return dialogue;
}

}  // namespace maskwright::model
