// One request from its body to its reply, whatever carries them: HTTP or a batch file.
#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/protocol/reply.h"
#include "server/protocol/requests.h"

namespace maskwright::server {

struct Route {
  std::string_view path;
  ApiRequest (*read)(const Field& body, const RequestDefaults& defaults);
  std::unique_ptr<Reply> (*reply)(Reply::Context context);
};

inline constexpr std::array kRoutes{
    Route{"/v1/chat/completions", read_chat_request, chat_reply},
    Route{"/v1/completions", read_completion_request, completion_reply},
    Route{"/v1/responses", read_responses_request, responses_reply},
    Route{"/v1/messages", read_messages_request, messages_reply},
};

/// Throws Error with the place of a syntax error. `what` names the text.
grammar::JsonDocument parse_json(std::string_view text, const std::string& what);

/// Destroying it cancels the request.
class Exchange {
 public:
  /// Starts the request. `service` must outlive it. Throws Error if it cannot run.
  Exchange(ChatService& service, const std::string& model_name, const Route& route,
           ApiRequest request);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() = default;

  bool is_finished() const { return chat_.is_finished(); }
  const Usage& usage() const { return chat_.usage(); }
  Reply& reply() { return *reply_; }

  // Call one of these two until is_finished(). Each waits up to `patience`, and throws Error if the
  // generation failed.

  /// The reply's body, once it is complete.
  std::optional<std::string> poll(std::chrono::milliseconds patience);
  /// The stream's next events, if there are any. At the end they include its closing.
  std::string poll_events(std::chrono::milliseconds patience);

 private:
  std::size_t choices_;
  Chat chat_;
  std::unique_ptr<Reply> reply_;
  std::vector<Output> outputs_;
};

}  // namespace maskwright::server
