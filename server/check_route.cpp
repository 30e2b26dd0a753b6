#include "server/check_route.h"

#include <algorithm>
#include <utility>

#include "server/base/api_error.h"
#include "server/base/limits.h"
#include "server/openai/tool_fields.h"
#include "server/protocol/constraint_fields.h"
#include "server/protocol/reply_parts.h"
#include "server/protocol/unsupported_fields.h"

namespace maskwright::server {
namespace {

ChatRequest read_constraints(const Field& body, const RequestDefaults& defaults) {
  refuse_unsupported_fields(body, {"messages", "text", "tool_choice", "tools"});
  ChatRequest request;
  request.use(defaults.schema);
  read_constraint_fields(body, request);
  read_tools(body, request);
  refuse_conflicts_with_tag(body, request);
  if (std::holds_alternative<FreeText>(request.format) && request.tool_choice.callable.empty()) {
    throw ApiError(ErrorCode::kInvalid, "",
                   "there is nothing to check: send tools, or a constraint such as "
                   "response_format, regex or grammar");
  }
  return request;
}

std::optional<std::string> read_text_to_judge(const Field& field) {
  if (!field) return std::nullopt;
  std::string text = field.string();
  if (text.size() > limits::kJudgedTextBytes) {
    field.fail("may have at most " + std::to_string(limits::kJudgedTextBytes) + " bytes",
               ErrorCode::kLimit);
  }
  return text;
}

/// Only a warning names a tool that was left out.
bool has_lost_a_tool(const Chat& chat) {
  return std::ranges::any_of(chat.warnings, [&](const Remark& warning) {
    return !warning.tool.empty() &&
           std::ranges::count(chat.tools, warning.tool, &CallableTool::name) == 0;
  });
}

Json rejection_json(const Rejection& rejection) {
  return {{"offset", rejection.offset},
          {"pointer", rejection.pointer},
          {"expected", rejection.expected},
          {"message", rejection.message}};
}

Json inspection_json(const Inspection& inspection) {
  return {{"tool", string_or_null(inspection.tool)},
          {"min_tokens", inspection.min_tokens},
          {"shortest", inspection.shortest ? Json(*inspection.shortest) : Json()},
          {"rejection", inspection.rejection ? rejection_json(*inspection.rejection) : Json()}};
}

}  // namespace

std::string check_constraints(const Field& body, const RequestDefaults& defaults,
                              ChatService& service, std::function<void()> check_wanted) {
  ChatRequest request = read_constraints(body, defaults);
  request.check_wanted = std::move(check_wanted);
  const auto [chat, inspections] =
      service.check(std::move(request), read_text_to_judge(body["text"]));
  const bool is_exact = chat.narrowings.empty() && !has_lost_a_tool(chat);
  Json reply = {{"status", is_exact ? "exact" : "narrowed"},
                {"narrowings", Json::array()},
                {"warnings", Json::array()},
                {"constraints", Json::array()}};
  add_remarks(chat, reply);
  for (const Inspection& inspection : inspections) {
    reply["constraints"].push_back(inspection_json(inspection));
  }
  return dump(reply);
}

}  // namespace maskwright::server
