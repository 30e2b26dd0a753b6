// Shows the Python tests what model/ does. It answers each JSON line on standard input with one.
//
//   model_probe render              {"template", "variables", "messages"?} -> {"text"} or {"error"}
//   model_probe run MODEL           first {"name", "end_tokens"}, and then
//                                   {"messages", "forced"?} -> {"prompt", "logits"}
//   model_probe vocabularies FOLDER {"server", "library"}, each {"end_tokens", "names", "bytes"}
//   model_probe float32 FOLDER OUT  converts without quantising
#include <cstdint>
#include <iostream>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "maskwright/chat_model.h"
#include "maskwright/error.h"
#include "model/chat_template.h"
#include "model/convert/convert.h"
#include "model/jinja/from_json.h"
#include "model/jinja/parser.h"
#include "model/jinja/renderer.h"

namespace maskwright {
namespace {

namespace jinja = model::jinja;
using Json = nlohmann::ordered_json;

std::vector<ChatMessage> messages_of(const Json& request) {
  std::vector<ChatMessage> messages;
  for (const Json& message : request.at("messages")) {
    ChatMessage& read =
        messages.emplace_back(ChatMessage{message.at("role"), message.at("content")});
    for (const Json& call : message.value("tool_calls", Json::array())) {
      const Json& function = call.at("function");
      read.tool_calls.push_back({"", function.at("name"), function.at("arguments").dump()});
    }
  }
  return messages;
}

Json render(const Json& request) {
  const std::string source = request.at("template");
  const std::string given = request.at("variables").dump();
  if (request.contains("messages")) {
    Conversation conversation{.messages = messages_of(request), .variables = given};
    for (const Json& tool : request.value("tools", Json::array())) {
      const Json& function = tool.at("function");
      conversation.tools.push_back(
          {function.at("name"), function.at("description"), function.at("parameters").dump()});
    }
    return {{"text", model::ChatTemplate(source, {}).render(conversation).text.bytes()}};
  }
  const jinja::Value values = jinja::from_json(given);
  jinja::Variables variables;
  for (const auto& [name, value] : values.dict()) variables.emplace(name.text().bytes(), value);
  return {{"text", jinja::render(jinja::parse(source), variables).bytes()}};
}

/// With "forced" tokens, gives the logits after the prompt and after each of them.
Json run(ChatModel& model, const Json& request) {
  const std::vector<TokenId> prompt = model.prompt(messages_of(request));
  Json reply{{"prompt", prompt}, {"logits", Json::array()}};
  if (!request.contains("forced")) return reply;

  std::int32_t position = 0;
  const auto feed = [&](std::span<const TokenId> tokens) {
    while (!tokens.empty()) {
      std::vector<BatchToken> batch;
      for (; !tokens.empty() && batch.size() < model.capacity().batch_tokens;
           tokens = tokens.subspan(1)) {
        batch.push_back({tokens[0], position++, 0, tokens.size() == 1});
      }
      model.forward(batch, [](const LogitRows& /*rows*/) {});
    }
    const std::span<const float> logits = model.logits(0);
    reply["logits"].push_back(std::vector(logits.begin(), logits.end()));
  };
  feed(prompt);
  for (const TokenId token : request.at("forced")) feed({&token, 1});
  model.release(0);
  return reply;
}

Json describe(const Vocabulary& vocabulary) {
  const std::span<const TokenId> ends = vocabulary.eos_token_ids();
  Json description{{"end_tokens", std::vector(ends.begin(), ends.end())}};
  for (TokenId token = 0; token < std::ssize(vocabulary); ++token) {
    const std::string_view bytes = vocabulary.bytes(token);
    description["names"].push_back(vocabulary.name(token));
    description["bytes"].push_back(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
  }
  return description;
}

template <typename Answer>
void answer_lines(Answer answer) {
  for (std::string line; std::getline(std::cin, line);) {
    Json reply;
    try {
      reply = answer(Json::parse(line));
    } catch (const Error& error) {
      reply = {{"error", error.what()}, {"code", to_string(error.code())}};
    }
    std::cout << reply << '\n' << std::flush;
  }
}

void probe(const std::vector<std::string>& arguments) {
  if (arguments.at(0) == "render") {
    answer_lines(render);
  } else if (arguments.at(0) == "float32") {
    model::convert_folder(arguments.at(1), arguments.at(2), model::Precision::kFloat32);
  } else if (arguments.at(0) == "vocabularies") {
    const auto model = load_model({.source = arguments.at(1), .sequences = 1, .threads = 1});
    const Vocabulary library =
        Vocabulary::load(arguments.at(1), std::nullopt, model->vocabulary().size());
    std::cout << Json{{"server", describe(model->vocabulary())}, {"library", describe(library)}}
              << '\n';
  } else {
    const auto model = load_model({.source = arguments.at(1), .sequences = 1, .threads = 1});
    const std::span<const TokenId> ends = model->vocabulary().eos_token_ids();
    std::cout << Json{{"name", model->name()},
                      {"end_tokens", std::vector(ends.begin(), ends.end())}}
              << '\n';
    answer_lines([&](const Json& request) { return run(*model, request); });
  }
}

}  // namespace
}  // namespace maskwright

int main(int argc, char** argv) try {
  maskwright::probe({argv + 1, argv + argc});
  return 0;
} catch (const maskwright::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
