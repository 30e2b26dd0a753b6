#include "model/chat/prober.h"

#include <utility>

#include "maskwright/error.h"
#include "model/chat/pieces.h"

namespace maskwright::model {
namespace probe {

Turn said(const char* role, const char* text) { return {role, {text, jinja::Origin::kData}}; }

Turn result_of(const ToolCall& call) {
  return {.role = "tool",
          .content = {kResult, jinja::Origin::kData},
          .call_id = call.id,
          .call_name = call.name};
}

}  // namespace probe

namespace {

using Ids = ToolFraming::Ids;

std::vector<Tool> probe_tools() {
  constexpr const char* kParameters = R"({"type": "object", "properties": {
      "alpha_key": {"type": "string", "description": "A."},
      "omega_key": {"type": "integer", "description": "B."}},
      "required": ["alpha_key", "omega_key"]})";
  return {{probe::kFirstTool, "One.", kParameters}, {probe::kSecondTool, "Two.", kParameters}};
}

}  // namespace

Prober::Prober(const TemplateProgram& program, std::string_view source) : program_(&program) {
  if (!find_basics()) return;
  const std::vector instructed{probe::said("system", probe::kSystem),
                               probe::said("user", probe::kQuestion)};
  dialect_.takes_system = has(render(instructed, {.asks = true}), probe::kSystem);
  find_tools();
  // Some templates print any role without knowing it, so rendering a result proves nothing. The
  // template must show some other sign of knowing tools.
  dialect_.writes_results = dialect_.lists_tools || dialect_.writes_calls ||
                            has(source, "'tool'") || has(source, "\"tool\"");
  if (dialect_.writes_calls) find_ids();
  find_reasoning_key();
}

std::string Prober::render(std::vector<Turn> turns, const ProbeOptions& options) const try {
  if (!renders_) return "";
  jinja::Variables given{{"add_generation_prompt", jinja::Value(options.asks)}};
  if (options.thinks) given.emplace("enable_thinking", jinja::Value(*options.thinks));
  const Dialogue dialogue{std::move(turns),
                          options.has_tools ? probe_tools() : std::vector<Tool>()};
  return std::string(program_->render(dialogue, dialect_, given).bytes());
} catch (const Error&) {
  return "";
}

std::string Prober::after_question(std::vector<Turn> turns, const ProbeOptions& options) const {
  turns.insert(turns.begin(), probe::said("user", probe::kQuestion));
  return std::string(after(render(std::move(turns), options), probe::kQuestion));
}

ToolCall Prober::call(std::size_t number) const {
  const std::string name = number == 0 ? probe::kFirstTool : probe::kSecondTool;
  const std::string id = number == 0 ? "probeIDaa" : "probeIDbb";
  return {dialect_.ids == Ids::kNamed ? "functions." + name + ":" + std::to_string(number) : id,
          name, R"({"alpha_key": "probe text", "omega_key": 4826})"};
}

Turn Prober::calling(std::size_t count) const {
  Turn turn{.role = "assistant"};
  for (std::size_t number = 0; number < count; ++number) turn.calls.push_back(call(number));
  return turn;
}

std::string Prober::with_thought(bool calls) const {
  Turn turn = calls ? calling(1) : probe::said("assistant", probe::kAnswer);
  turn.reasoning = probe::kThought;
  std::string text = after_question({turn}, {.has_tools = calls, .thinks = true});
  // A template that does not know content parts may print the list itself, thought and all.
  const bool is_printed = has(text, "'thinking'") || has(text, "\"thinking\"");
  return has(text, probe::kThought) && !is_printed ? text : "";
}

/// Returns whether the template can be made to show a question.
bool Prober::find_basics() {
  bool has_rendered = false;
  for (const Dialect& tried : {Dialect{}, Dialect{.has_content_parts = true},
                               Dialect{.has_empty_tools = true}, Dialect{.has_functions = true}}) {
    dialect_ = tried;
    const std::string text = render({probe::said("user", probe::kQuestion)}, {.asks = true});
    if (has(text, probe::kQuestion)) return true;
    has_rendered = has_rendered || !text.empty();
  }
  dialect_ = {};
  renders_ = has_rendered;
  return false;
}

void Prober::find_tools() {
  for (const bool is_flat : {false, true}) {
    dialect_.has_flat_tools = is_flat;
    dialect_.lists_tools =
        has(render({probe::said("system", probe::kSystem), probe::said("user", probe::kQuestion)},
                   {.has_tools = true, .asks = true}) +
                render({probe::said("user", probe::kQuestion)}, {.has_tools = true, .asks = true}),
            probe::kSecondTool);
    if (dialect_.lists_tools) break;
    dialect_.has_flat_tools = false;
  }
  for (const bool is_text : {false, true}) {
    for (const bool is_null : {false, true}) {
      dialect_.has_text_arguments = is_text;
      dialect_.has_null_content = is_null;
      dialect_.writes_calls = has(
          after(after_question({calling(1)}, {.has_tools = true}), probe::kText), probe::kNumber);
      if (dialect_.writes_calls) return;
    }
  }
  dialect_.has_text_arguments = dialect_.has_null_content = false;
}

void Prober::find_ids() {
  Turn turn = calling(1);
  const auto exchange = [&] {
    return after_question({turn, probe::result_of(turn.calls[0])}, {.has_tools = true});
  };
  const std::string with_short_id = exchange();
  // If a call shows its id but not its tool's name, the id must hold the name.
  const std::string_view start = before(with_short_id, probe::kText);
  if (!has(start, probe::kFirstTool) && has(start, turn.calls[0].id) &&
      !has(after_question({turn}, {.has_tools = true}), probe::kFirstTool)) {
    dialect_.ids = Ids::kNamed;
    return;
  }
  turn.calls[0].id = "call_0123456789abcdef01234567";
  if (!with_short_id.empty() && exchange().empty()) dialect_.ids = Ids::kShort;
}

void Prober::find_reasoning_key() {
  const std::string usual = dialect_.reasoning_key;
  for (const char* key : {usual.c_str(), "reasoning", "thinking", "thought", "tool_plan", ""}) {
    dialect_.reasoning_key = key;
    if (!with_thought(false).empty() || !with_thought(true).empty()) return;
  }
  dialect_.reasoning_key = usual;
}

}  // namespace maskwright::model
