#include "server/token_routes.h"

#include <utility>

#include "grammar/text/spelling.h"
#include "server/protocol/common_fields.h"
#include "server/protocol/reply_parts.h"

namespace maskwright::server {
namespace {

std::vector<TokenId> tokens_for(const Field& body, const RequestDefaults& defaults,
                                ChatService& service) {
  const ChatModel& model = service.model();
  if (body["messages"]) {
    return service.prompt(read_chat_request(body, defaults).chat);
  }
  const Field content = body["content"];
  const std::string text = (content ? content : body["prompt"]).string();
  const bool adds_start =
      body["add_special_tokens"].boolean_or(body["add_special"].boolean_or(!content));
  if (body["parse_special"].boolean_or(true)) {
    return model.encode(text, adds_start);
  }
  std::vector<TokenId> tokens = model.encode("", adds_start);
  const std::vector<TokenId> plain = model.tokenize(text);
  tokens.insert(tokens.end(), plain.begin(), plain.end());
  return tokens;
}

/// As text, since a tree of a million values would be many times as large.
template <class Write>
std::string array_of(const std::vector<TokenId>& tokens, const Write& write) {
  std::string text = "[";
  for (const TokenId token : tokens)
    text.append(text.size() > 1 ? "," : "").append(dump(write(token)));
  return text + "]";
}

/// llama.cpp's form, in which a token that is not whole characters is a list of bytes.
Json piece_of(TokenId token, const Model& model) {
  const std::string_view bytes = model.spelling(token);
  return {{"id", token},
          {"piece", grammar::decode_utf8(bytes)
                        ? Json(bytes)
                        : Json(std::vector<unsigned char>(bytes.begin(), bytes.end()))}};
}

}  // namespace

std::string tokenize(const Field& body, const RequestDefaults& defaults, ChatService& service) {
  const Model& model = service.model();
  const std::vector<TokenId> tokens = tokens_for(body, defaults, service);
  const bool has_pieces = body["with_pieces"].boolean_or(false);
  const auto entry = [&](TokenId token) {
    return has_pieces ? piece_of(token, model) : Json(token);
  };
  const auto spelling = [&](TokenId token) { return printable(model.spelling(token)); };
  return R"({"count":)" + std::to_string(tokens.size()) + R"(,"max_model_len":)" +
         std::to_string(model.capacity().sequence_tokens) + R"(,"tokens":)" +
         array_of(tokens, entry) + R"(,"token_strs":)" +
         (body["return_token_strs"].boolean_or(false) ? array_of(tokens, spelling) : "null") + "}";
}

std::string detokenize(const Field& body, const RequestDefaults& /*defaults*/,
                       ChatService& service) {
  const Model& model = service.model();
  const Field field = body["tokens"];
  std::string text;
  for (const Field& token : field.items()) {
    text += model.spelling(static_cast<TokenId>(token.count(0, model.vocabulary().size() - 1)));
    if (text.size() > limits::kBodyBytes) {
      field.fail("spell more text than a request may hold", ErrorCode::kLimit);
    }
  }
  return dump({{"prompt", text}, {"content", text}});  // vLLM's name, and llama.cpp's.
}

std::string count_tokens(const Field& body, const RequestDefaults& defaults, ChatService& service) {
  return dump(
      {{"input_tokens", service.prompt(read_messages_request(body, defaults).chat).size()}});
}

}  // namespace maskwright::server
