#include <gmock/gmock.h>

#include <string>

#include "grammar/json/text.h"
#include "server/base/api_error.h"
#include "server/exchange.h"

namespace maskwright::server {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

std::string body_with(const std::string& fields) {
  return R"({"messages": [{"role": "user", "content": "hi"}])" +
         (fields.empty() ? "" : "," + fields) + "}";
}

ApiRequest read_body(const std::string& body, const RequestDefaults& defaults = {}) {
  return read_chat_request(Field(parse_json(body, "the body").root()), defaults);
}

ApiRequest read(const std::string& fields, const RequestDefaults& defaults = {}) {
  return read_body(body_with(fields), defaults);
}

Problem problem_with(const std::string& body) {
  try {
    read_body(body);
  } catch (const Error&) {
    return diagnose(std::current_exception());
  }
  ADD_FAILURE() << "accepted " << body.substr(0, 200);
  return {};
}

std::string schema_field(const std::string& schema) {
  return R"("response_format": {"type": "json_schema", "json_schema": {"name": "x", "schema": )" +
         schema + "}}";
}

TEST(ChatRequest, PassesOnASchemaWithItsKeyOrderAndTheSpellingOfItsNumbers) {
  const std::string schema =
      R"({"z":{"maximum":0.1000000000000000000000001,"minimum":-123456789012345678901234567890},)"
      R"("a":[1E+2,1.0,9007199254740993,1e-400,true,null,"\"\u0000é"],"":{},"m":[]})";
  EXPECT_EQ(std::get<JsonSchema>(read(schema_field(schema)).chat.format).text, schema);
}

TEST(ChatRequest, ReadsEveryResponseFormat) {
  const auto format = [](const std::string& json) {
    return read(R"("response_format": )" + json).chat.format;
  };
  EXPECT_TRUE(std::holds_alternative<FreeText>(format("null")));
  EXPECT_TRUE(std::holds_alternative<FreeText>(format(R"({"type": "text"})")));
  EXPECT_TRUE(std::holds_alternative<AnyJsonObject>(format(R"({"type": "json_object"})")));
  EXPECT_EQ(std::get<JsonSchema>(format(R"({"type": "json_object", "schema": false})")).text,
            "false");
  EXPECT_EQ(std::get<JsonSchema>(format(R"({"type": "json_schema", "json_schema":
                                            {"description": "why", "schema": {}}})"))
                .purpose,
            "why");
}

TEST(ChatRequest, ReadsAStructuralTagFromEitherField) {
  const auto tag = [](const std::string& field) {
    return std::get<StructuralTag>(read(field).chat.format).text;
  };
  for (const std::string text :
       {R"({"type":"structural_tag","format":{"type":"any_text"}})",
        R"({"type":"structural_tag","structures":[],"triggers":[],"at_least_one":true})"}) {
    EXPECT_EQ(tag(R"("response_format": )" + text), text);
    EXPECT_EQ(tag(R"("structured_outputs": {"structural_tag": )" + text + "}"), text);
    EXPECT_EQ(
        tag(R"("structured_outputs": {"structural_tag": )" + grammar::json_string(text) + "}"),
        text);
  }
}

TEST(ChatRequest, ReadsAGrammarFromEachServersField) {
  for (const std::string field :
       {R"("grammar": "g", "grammar_lazy": false, "grammar_triggers": [])", R"("ebnf": "g")",
        R"("guided_grammar": "g", "grammar": "")", R"("structured_outputs": {"grammar": "g"})"}) {
    EXPECT_EQ(std::get<Grammar>(read(field).chat.format).text, "g") << field;
  }
  EXPECT_EQ(std::get<Regex>(read(R"("regex": "a+")").chat.format).pattern, "a+");
}

TEST(ChatRequest, ReadsAnEarlierCustomCallAsAFunctionsWithOneString) {
  const ApiRequest request = read_body(R"({"messages": [{"role": "assistant", "tool_calls": [
      {"id": "c", "type": "custom", "custom": {"name": "run", "input": "say \"a\"\n"}}]}]})");
  const ToolCall& call = request.chat.conversation.messages.at(0).tool_calls.at(0);
  EXPECT_EQ(call.name, "run");
  EXPECT_EQ(call.arguments, R"({"content": "say \"a\"\n"})");
}

TEST(ChatRequest, ReadsSamplingAndStops) {
  const GenerationRequest request =
      read(R"("max_tokens": 5, "max_completion_tokens": 40.0, "temperature": 0.5, "top_p": 0.25,
              "top_k": 3, "seed": 9007199254740993, "logit_bias": {"7": -100}, "stop": "x",
              "stop_token_ids": [1, 2], "logprobs": true, "top_logprobs": 4)")
          .chat.generation;
  EXPECT_EQ(request.max_tokens, 40);
  EXPECT_EQ(request.sampling.temperature, 0.5F);
  EXPECT_EQ(request.sampling.top_p, 0.25F);
  EXPECT_EQ(request.sampling.top_k, 3);
  EXPECT_EQ(request.sampling.seed, 9007199254740993U);
  EXPECT_THAT(request.sampling.logit_bias, ElementsAre(Pair(7, -100.0F)));
  EXPECT_THAT(request.stop, ElementsAre("x"));
  EXPECT_THAT(request.stop_token_ids, ElementsAre(1, 2));
  EXPECT_EQ(request.top_logprobs, 4);

  const Sampling off = read(R"("top_k": -1, "seed": -1)").chat.generation.sampling;
  EXPECT_EQ(off.top_k, 0);
  EXPECT_FALSE(off.seed);
}

TEST(ChatRequest, ReadsTheOtherSamplers) {
  const GenerationRequest request =
      read(R"("min_p": 0.125, "top_a": 0.25, "tfs": 0.5, "typical_p": 0.75, "eta_cutoff": 0.0625,
              "epsilon_cutoff": 5000, "presence_penalty": -1, "frequency_penalty": 2,
              "repetition_penalty": 3, "mirostat_mode": 2, "mirostat_tau": 4, "mirostat_eta": 6,
              "custom_token_bans": [7], "allowed_token_ids": [8], "min_tokens": 9,
              "ignore_eos": true, "include_stop_str_in_output": true, "skip_special_tokens": false)")
          .chat.generation;
  const Sampling& s = request.sampling;
  EXPECT_THAT((std::vector{s.min_p, s.top_a, s.tfs, s.typical_p, s.eta_cutoff, s.epsilon_cutoff,
                           s.presence_penalty, s.frequency_penalty, s.repetition_penalty,
                           s.mirostat->tau, s.mirostat->eta}),
              ElementsAre(0.125, 0.25, 0.5, 0.75, 0.0625, 0.5, -1, 2, 3, 4, 6));
  EXPECT_THAT(request.banned_tokens, ElementsAre(7));
  EXPECT_THAT(request.allowed_tokens, ElementsAre(8));
  EXPECT_EQ(request.min_tokens, 9);
  EXPECT_TRUE(request.ignore_eos && request.include_stop && !request.skip_special_tokens);
}

TEST(ChatRequest, FieldsOverrideTheServersDefaults) {
  const RequestDefaults defaults{7, OnLimit::kTruncate, false, {.top_k = 20}};
  const ChatRequest plain = read(R"("max_tokens": null)", defaults).chat;
  EXPECT_EQ(plain.generation.max_tokens, 7);
  EXPECT_EQ(plain.generation.on_limit, OnLimit::kTruncate);
  EXPECT_FALSE(plain.show_schema);
  EXPECT_EQ(plain.generation.sampling.top_k, 20);
  EXPECT_EQ(read(R"("top_k": -1)", defaults).chat.generation.sampling.top_k, 0);
  const ChatRequest own = read(R"("on_limit": "close", "show_schema": true)", defaults).chat;
  EXPECT_EQ(own.generation.on_limit, OnLimit::kClose);
  EXPECT_TRUE(own.show_schema);
}

TEST(ChatRequest, ReadsTextPartsAndTheDeveloperRole) {
  const auto messages = read_body(R"({"messages": [
      {"role": "developer", "content": [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]},
      {"role": "assistant", "content": null, "tool_calls": []}]})",
                                  {})
                            .chat.conversation.messages;
  ASSERT_EQ(messages.size(), 2);
  EXPECT_EQ(messages[0].role, "system");
  EXPECT_EQ(messages[0].content, "a\nb");
  EXPECT_EQ(messages[1].content, "");
}

TEST(ChatRequest, RefusesWhatWouldChangeTheOutputButIsNotImplemented) {
  for (const std::string field :
       {R"("grammar_lazy": true)", R"("guided_whitespace_pattern": " ")", R"("lark_grammar": "a")",
        R"("grammar_triggers": ["a"])", R"("structural_tag": {})", R"("responseFormat": {})",
        R"("format": "json")", R"("functions": [{}])", R"("bad_words": ["a"])", R"("echo": true)",
        R"("json_mode": true)", R"("outputschema": {"type": "string"})",
        R"("respons_format": {"type": "x"})", R"("response_mime_type": "application/json")",
        R"("mirostat": 1)", R"("chat_template": "a")"}) {
    const Problem problem = problem_with(body_with(field));
    EXPECT_EQ(problem.code, "unsupported") << field;
    EXPECT_EQ(problem.param, field.substr(1, field.find('"', 1) - 1));
  }
}

TEST(ChatRequest, TakesNeutralValuesAndHarmlessFields) {
  EXPECT_NO_THROW(read(R"("n": 1, "presence_penalty": 0.0, "frequency_penalty": 0, "tools": [],
                          "repetition_penalty": 1.0, "tool_choice": "auto", "guided_json": null,
                          "user": "u", "metadata": {"a": "b"}, "store": false, "top_logprobs": 0)"));
}

TEST(ChatRequest, DoesNotRefuseAFieldForItsNameAlone) {
  for (const std::string field :
       {R"("reasoning_format": "auto")", R"("response_fields": ["content"])", R"("format": "text")",
        R"("information": {"a": 1})", R"("response_timeout": 30)", R"("json_mode": false)",
        R"("strictJsonSchema": true)", R"("schema_version": "2")", R"("verbosity": "low")",
        R"("guided_decoding_backend": "xgrammar")", R"("openai": {"structuredOutputs": true})"}) {
    EXPECT_NO_THROW(read(field)) << field;
  }
}

TEST(ChatRequest, NamesTheFieldAtFault) {
  const std::string tag = R"("response_format": {"type": "structural_tag", "format": {}}, )";
  const std::string custom = R"("tools": [{"type": "custom", "name": "a", )";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {tag + R"("guided_regex": "a")", "guided_regex"},
      {tag + R"("tools": [{"name": "a"}])", "tools"},
      {tag + R"("schema_options": {"key_order": "any"})", "schema_options"},
      {R"("structured_outputs": {"structural_tag": "{}", "disable_any_whitespace": true})",
       "structured_outputs.disable_any_whitespace"},
      {R"("structured_outputs": {"structural_tag": 1})", "structured_outputs.structural_tag"},
      {R"("response_format": {"type": "structural_tag", "structural_tag": {}})",
       "response_format.structural_tag"},
      {R"("response_format": {"type": "structural_tag", "format": {}, "triggers": []})",
       "response_format.triggers"},
      {R"("messages": [])", "messages"},
      {R"("messages": "hi")", "messages"},
      {R"("messages": [7])", "messages[0]"},
      {R"("messages": [{"role": "user"}])", "messages[0].content"},
      {R"("messages": [{"role": "king", "content": ""}])", "messages[0].role"},
      {R"("messages": [{"role": "assistant", "tool_calls": [{}]}])",
       "messages[0].tool_calls[0].function"},
      {R"("tools": [{"type": "web_search"}], "tool_choice": {"type": "web_search"})",
       "tool_choice.type"},
      {R"("tools": [{"type": "web_search"}], "tool_choice": "required")", "tool_choice"},
      {R"("continue_final_message": true)", "continue_final_message"},
      {R"("add_generation_prompt": false)", "add_generation_prompt"},
      {R"("max_tokens": -3)", "max_tokens"},
      {R"("tools": [{"function": {"name": "a\"b"}}])", "tools[0].function.name"},
      {R"("tools": [{"name": "a"}, {"name": "a", "strict": true, "parameters": {}}])",
       "tools[1].name"},
      {R"("tools": [{"name": "a", "input_schema": {}}])", "tools[0].input_schema"},
      {R"("tool_choice": "required")", "tool_choice"},
      {R"("tool_choice": {"type": "function", "function": {"name": "a"}})",
       "tool_choice.function.name"},
      {R"("guided_regex": "a", "guided_choice": ["a"])", "guided_choice"},
      {R"("structured_outputs": {})", "structured_outputs"},
      {R"("structured_outputs": {"grammar": {}})", "structured_outputs.grammar"},
      {R"("grammar": 1)", "grammar"},
      {R"("grammar": "a", "ebnf": "a")", "ebnf"},
      {R"("regex": "a", "guided_grammar": "a")", "guided_grammar"},
      {custom + R"("parameters": {}}])", "tools[0].parameters"},
      {custom + R"("custom": {"name": "a"}, "format": {}}])", "tools[0].format"},
      {custom + R"("format": {"type": "regex"}}])", "tools[0].format.type"},
      {custom + R"("format": {"type": "text", "definition": "a"}}])", "tools[0].format.definition"},
      {custom + R"("format": {"type": "grammar", "syntax": "gbnf"}}])", "tools[0].format.syntax"},
      {custom + R"("format": {"type": "grammar", "grammar": {"syntax": "lark"}}}])",
       "tools[0].format.grammar.definition"},
      {custom + R"("description": ""}], "tool_choice": {"type": "function", "name": "a"})",
       "tool_choice.name"},
      {R"("tools": [{"name": "a"}], "tool_choice": {"type": "custom", "custom": {"name": "a"}})",
       "tool_choice.custom.name"},
      {R"("messages": [{"role": "assistant", "tool_calls": [{"custom": {"name": "a"}}]}])",
       "messages[0].tool_calls[0].custom.input"},
      {R"("structured_outputs": {"schema": {}})", "structured_outputs.schema"},
      {R"("schema_options": {"key_order": "mine"})", "schema_options.key_order"},
      {R"("n": 2, "best_of": 1)", "best_of"},
      {R"("best_of": 2, "stream": true)", "best_of"},
      {R"("repetition_penalty": 0)", "repetition_penalty"},
      {R"("allowed_token_ids": [])", "allowed_token_ids"},
      {R"("messages": [{"role": "user", "content": [{"type": "image_url"}]}])",
       "messages[0].content[0].type"},
      {R"("max_tokens": 0)", "max_tokens"},
      {R"("max_tokens": 1.5)", "max_tokens"},
      {R"("max_tokens": 1e30)", "max_tokens"},
      {R"("temperature": "hot")", "temperature"},
      {R"("temperature": 1e300)", "temperature"},
      {R"("top_p": 1.1)", "top_p"},
      {R"("logit_bias": {"x": 1})", "logit_bias.x"},
      {R"("logit_bias": {"1": 101})", "logit_bias.1"},
      {R"("stop": [1])", "stop[0]"},
      {R"("stop_token_ids": [4294967296])", "stop_token_ids[0]"},
      {R"("top_logprobs": 3)", "top_logprobs"},
      {R"("on_limit": "panic")", "on_limit"},
      {R"("stream": 1)", "stream"},
      {R"("response_format": "json")", "response_format"},
      {R"("response_format": {"type": "object"})", "response_format.type"},
      {R"("response_format": {"type": "text", "schema": {}})", "response_format.schema"},
      {R"("response_format": {"type": "json_schema"})", "response_format.json_schema"},
      {R"("response_format": {"type": "json_schema", "json_schema": {"name": "x"}})",
       "response_format.json_schema.schema"},
      {R"("response_format": {"type": "json_schema", "json_schema": {"type": "object"}})",
       "response_format.json_schema.type"},
      {schema_field(R"("{}")"), "response_format.json_schema.schema"},
  };
  for (const auto& [field, param] : cases) {
    const Problem problem = problem_with(body_with(field));
    EXPECT_EQ(problem.status, Status::kBadRequest) << field;
    EXPECT_EQ(problem.param, param);
    EXPECT_THAT(problem.message, HasSubstr(param));
  }
}

TEST(ChatRequest, RefusesBodiesThatAreNotAJsonObject) {
  for (const std::string& body : {std::string(), std::string("{"), std::string("[]"),
                                  body_with("") + "x", body_with("\"user\": \"\xFF\"")}) {
    EXPECT_EQ(problem_with(body).code, "invalid") << body;
  }
  EXPECT_THAT(problem_with("{\n\"a\": ,}").message, HasSubstr("line 2, column 6"));
}

TEST(ChatRequest, RefusesAVeryDeepBodyWithoutCrashing) {
  const std::string deep = std::string(500'000, '[') + std::string(500'000, ']');
  EXPECT_THAT(problem_with(body_with(schema_field(deep))).message, HasSubstr("nesting"));
}

}  // namespace
}  // namespace maskwright::server
