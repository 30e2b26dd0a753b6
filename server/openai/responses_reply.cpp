// The reply of POST /v1/responses. Its output is a list of items, of which one at a time is open. A
// whole reply is built as a stream would be, so the two cannot differ.
#include <cstdint>
#include <utility>

#include "grammar/json/document.h"
#include "server/protocol/reply_parts.h"

namespace maskwright::server {
namespace {

/// Json::parse would search an object's keys for each one that it adds.
Json to_json(const grammar::Json& value) {
  if (value.is_string()) return value.text;
  if (value.is_number()) return Json::parse(value.text);
  if (value.is_boolean()) return value.is_true();
  Json json = value.is_object() ? Json::object() : value.is_array() ? Json::array() : Json();
  if (value.is_object()) json.get_ref<Json::object_t&>().reserve(value.size);
  for (const grammar::Json& child : value) {
    if (value.is_array()) {
      json.push_back(to_json(child));
    } else {
      json.get_ref<Json::object_t&>().emplace_back(child.key, to_json(child));
    }
  }
  return json;
}

class ResponsesReply final : public Reply {
 public:
  explicit ResponsesReply(Context context)
      : context_(std::move(context)),
        repeated_(to_json(grammar::JsonDocument(context_.options.repeated).root())) {}

  std::string whole(std::span<const Output> choices) override {
    events(0, choices.front());
    return dump(response());
  }

  std::string opening() override {
    emit("response.created", {{"response", response()}});
    emit("response.in_progress", {{"response", response()}});
    return std::exchange(events_, {});
  }

  std::string events(std::size_t /*choice*/, const Output& piece) override {
    token_ids_.insert(token_ids_.end(), piece.token_ids.begin(), piece.token_ids.end());
    if (!piece.reasoning.empty()) {
      write_text(Kind::kReasoning, piece.reasoning);
    }
    if (!piece.text.empty()) {
      write_text(Kind::kMessage, piece.text);
    }
    for (const SectionText& section : piece.sections) {
      write_call(section);
    }
    if (piece.finish) {
      if (open_ == Kind::kNone || open_ == Kind::kReasoning) {
        write_text(Kind::kMessage, "");
      }
      finish_ = piece.finish;
      close_item();
    }
    return std::exchange(events_, {});
  }

  std::string closing() override {
    emit("response." + status(), {{"response", response()}});
    return std::exchange(events_, {});
  }

  /// The official client raises only for an event that has `error`.
  std::string failure(const Problem& problem) override {
    Json fields = error_json(problem);
    fields["error"] = error_json(problem);
    emit("error", std::move(fields));
    return std::exchange(events_, {});
  }

 private:
  enum class Kind : std::uint8_t { kNone, kReasoning, kMessage, kCall, kCustomCall };

  std::string status() const {
    if (!finish_) {
      return "in_progress";
    }
    return finish_->reason == FinishReason::kLength ? "incomplete" : "completed";
  }

  Json response() const {
    Json json = {{"id", id_},
                 {"object", "response"},
                 {"created_at", created_},
                 {"model", context_.model_name},
                 {"status", status()},
                 {"error", nullptr},
                 {"incomplete_details", nullptr},
                 {"output", items_},
                 {"usage", finish_ ? usage() : Json()},
                 {"parallel_tool_calls", true},
                 {"tool_choice", "auto"},
                 {"tools", Json::array()},
                 {"store", false}};
    json.update(repeated_);
    if (status() == "incomplete") {
      json["incomplete_details"] = {{"reason", "max_output_tokens"}};
    }
    if (finish_) {
      add_stop_reason(*finish_, json);
    }
    if (finish_ && context_.options.token_ids) {
      json["prompt_token_ids"] = context_.chat->prompts.front();
      json["token_ids"] = token_ids_;
    }
    add_remarks(*context_.chat, json);
    return json;
  }

  Json usage() const {
    const Usage& used = context_.chat->usage();
    return {{"input_tokens", used.prompt_tokens},
            {"input_tokens_details",
             {{"cached_tokens", used.cached_tokens}, {"cache_write_tokens", 0}}},
            {"output_tokens", used.output_tokens},
            {"output_tokens_details", {{"reasoning_tokens", used.reasoning_tokens}}},
            {"total_tokens", used.prompt_tokens + used.output_tokens}};
  }

  void emit(const std::string& type, Json fields) {
    if (context_.options.stream) {
      fields["type"] = type;
      fields["sequence_number"] = sequence_number_++;
      events_ += "event: " + type + "\n" + event(fields);
    }
  }

  /// An event about what the open item holds.
  void emit_within(const std::string& type, Json fields) {
    fields["item_id"] = items_.back()["id"];
    fields["output_index"] = items_.size() - 1;
    if (open_ == Kind::kReasoning || open_ == Kind::kMessage) {
      fields["content_index"] = 0;
    }
    if (type.starts_with("response.output_text")) {
      fields["logprobs"] = Json::array();
    }
    emit(type, std::move(fields));
  }

  void open_item(Kind kind, Json item) {
    close_item();
    open_ = kind;
    item["status"] = "in_progress";
    emit("response.output_item.added", {{"output_index", items_.size()}, {"item", item}});
    items_.push_back(std::move(item));
  }

  void close_item() {
    if (open_ == Kind::kNone) {
      return;
    }
    Json& item = items_.back();
    if (open_ == Kind::kCall) {
      item["arguments"] = text_;
      emit_within("response.function_call_arguments.done",
                  {{"name", item["name"]}, {"arguments", text_}});
    } else if (open_ == Kind::kCustomCall) {
      item["input"] = text_;
      emit_within("response.custom_tool_call_input.done", {{"input", text_}});
    } else {
      item["content"].push_back(part());
      emit_within("response." + part_type() + ".done", {{"text", text_}});
      emit_within("response.content_part.done", {{"part", part()}});
    }
    item["status"] = finish_ ? status() : "completed";
    emit("response.output_item.done", {{"output_index", items_.size() - 1}, {"item", item}});
    if (RecentItems* recent = context_.options.recent_items) {
      recent->add(item["id"], dump(item));
    }
    open_ = Kind::kNone;
    text_.clear();
  }

  std::string part_type() const {
    return open_ == Kind::kReasoning ? "reasoning_text" : "output_text";
  }

  Json part() const {
    Json json = {{"type", part_type()}, {"text", text_}};
    if (open_ == Kind::kMessage) {
      json["annotations"] = Json::array();
    }
    return json;
  }

  void write_text(Kind kind, const std::string& text) {
    if (open_ != kind) {
      Json item =
          kind == Kind::kReasoning
              ? Json{{"id", new_id("rs_")}, {"type", "reasoning"}, {"summary", Json::array()}}
              : Json{{"id", new_id("msg_")}, {"type", "message"}, {"role", "assistant"}};
      item["content"] = Json::array();
      open_item(kind, std::move(item));
      emit_within("response.content_part.added", {{"part", part()}});
    }
    text_ += text;
    emit_within("response." + part_type() + ".delta", {{"delta", text}});
  }

  void write_call(const SectionText& section) {
    const CallableTool& tool = context_.chat->tools[section.kind];
    const bool is_custom = tool.is_custom();
    if (section.number == calls_) {
      ++calls_;
      Json item = {{"id", new_id(is_custom ? "ctc_" : "fc_")},
                   {"type", is_custom ? "custom_tool_call" : "function_call"},
                   {"call_id", context_.chat->call_id(section).value_or(new_id("call_"))},
                   {"name", tool.name},
                   {is_custom ? "input" : "arguments", ""}};
      if (!tool.source.name_space.empty()) {
        item["name"] = tool.source.own_name;
        item["namespace"] = tool.source.name_space;
      }
      open_item(is_custom ? Kind::kCustomCall : Kind::kCall, std::move(item));
    }
    text_ += section.text;
    emit_within(is_custom ? "response.custom_tool_call_input.delta"
                          : "response.function_call_arguments.delta",
                {{"delta", section.text}});
  }

  Context context_;
  Json repeated_;
  std::string id_ = new_id("resp_");
  std::int64_t created_ = unix_time();
  Json items_ = Json::array();
  Kind open_ = Kind::kNone;
  std::string text_;  ///< Of the open item.
  std::size_t calls_ = 0;
  std::vector<TokenId> token_ids_;
  std::optional<Finish> finish_;
  std::string events_;
  std::size_t sequence_number_ = 0;
};

}  // namespace

std::unique_ptr<Reply> responses_reply(Reply::Context context) {
  return std::make_unique<ResponsesReply>(std::move(context));
}

}  // namespace maskwright::server
