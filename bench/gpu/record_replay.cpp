// Usage: record_replay FILE [MODEL]
//
// Has a model answer a few requests under their schemas, and writes each step's logits and mask for
// benchmark.py. The file holds int32 for its version and the rows' width, and then for each step
// the float32 logits and the mask's words.
#include <array>
#include <fstream>
#include <iostream>

#include "kernels/kernels.h"
#include "maskwright/chat_model.h"
#include "maskwright/compiler.h"

namespace maskwright::bench {
namespace {

constexpr std::int32_t kVersion = 1;
constexpr std::size_t kMostTokens = 48;

struct Request {
  const char* question;
  const char* schema;
};

constexpr std::array kRequests = {
    Request{"Invent a character for a novel.",
            R"({"type": "object", "required": ["name", "age", "story"], "properties": {
                "name": {"type": "string"}, "age": {"type": "integer"},
                "story": {"type": "string"}}})"},
    Request{"Judge this review: The soup was cold, but the waiter was kind.",
            R"({"type": "object", "required": ["mood", "topics"], "properties": {
                "mood": {"enum": ["good", "mixed", "bad"]},
                "topics": {"type": "array", "items": {"type": "string", "maxLength": 20}}}})"},
    Request{"Book a table for two on 3 May 2031, for ann@example.org.",
            R"({"type": "object", "required": ["day", "email", "guests"], "properties": {
                "day": {"type": "string", "format": "date"},
                "email": {"type": "string", "format": "email"},
                "guests": {"type": "integer", "minimum": 1}}})"},
};

template <class Item>
void write(std::ostream& out, std::span<const Item> items) {
  out.write(reinterpret_cast<const char*>(items.data()),
            static_cast<std::streamsize>(items.size_bytes()));
}

void record(ChatModel& model, const Request& request, std::ostream& out) {
  const std::string message =
      std::string(request.question) + " Answer in JSON with this schema: " + request.schema;
  std::vector<TokenId> unread = model.prompt(std::array{ChatMessage{"user", message}});
  Matcher matcher = Compiler(model.vocabulary()).json_schema(request.schema).matcher(kMostTokens);
  std::vector<MaskWord> mask(model.vocabulary().mask_words());
  model.release(0);
  for (std::int32_t position = 0; !matcher.finished();) {
    std::vector<BatchToken> batch;
    batch.reserve(unread.size());
    for (const TokenId token : unread) batch.push_back({token, position++});
    batch.back().wants_logits = true;
    model.forward(batch, [](const LogitRows& /*rows*/) {});
    std::vector<float> logits(model.logits(0).begin(), model.logits(0).end());
    matcher.fill_mask(mask);
    write<float>(out, logits);
    write<MaskWord>(out, mask);

    const kernels::Draw draw = kernels::make_draw({.temperature = 0.7F}, 1, position);
    kernels::Choice choice;
    kernels::cpu_kernels()->sample(
        {{logits.data(), kernels::LogitType::kFloat32, 1, static_cast<int>(logits.size())},
         {mask.data(), static_cast<int>(mask.size())},
         {1},
         &draw,
         &choice});
    if (!matcher.accept(choice.token))
      throw Error(ErrorCode::kInternal, "a masked token was drawn");
    std::cout << model.vocabulary().bytes(choice.token);
    unread = {choice.token};
  }
  std::cout << '\n';
}

void run(std::span<char*> arguments) {
  if (arguments.empty() || arguments.size() > 2) {
    throw Error(ErrorCode::kInvalid, "usage: record_replay FILE [MODEL]");
  }
  const auto model =
      load_model({.source = arguments.size() > 1 ? arguments[1] : "", .sequences = 1});
  std::ofstream out(arguments[0], std::ios::binary);
  write<std::int32_t>(out,
                      std::array{kVersion, static_cast<std::int32_t>(model->vocabulary().size())});
  for (const Request& request : kRequests) record(*model, request, out);
  if (!out.flush()) throw Error(ErrorCode::kIo, std::string("cannot write ") + arguments[0]);
}

}  // namespace
}  // namespace maskwright::bench

int main(int argc, char** argv) {
  try {
    maskwright::bench::run(std::span(argv, argc).subspan(1));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "record_replay: " << error.what() << '\n';
    return 2;
  }
}
