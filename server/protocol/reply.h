// The bodies that the server sends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "server/base/api_error.h"
#include "server/protocol/requests.h"

namespace maskwright::server {

/// Writes one route's reply, either whole or as server-sent events.
class Reply {
 public:
  /// What it points to must outlive the reply.
  struct Context {
    const Model* model;
    std::string model_name;
    const Chat* chat;
    ReplyOptions options;
  };

  Reply() = default;
  Reply(const Reply&) = delete;
  Reply& operator=(const Reply&) = delete;
  virtual ~Reply() = default;

  /// Takes each choice's finished output.
  virtual std::string whole(std::span<const Output> choices) = 0;

  // A stream is its opening, the events of each piece, and then its closing or its failure.
  virtual std::string opening() = 0;
  virtual std::string events(std::size_t choice, const Output& piece) = 0;
  virtual std::string closing() = 0;
  virtual std::string failure(const Problem& problem);
};

std::unique_ptr<Reply> chat_reply(Reply::Context context);
std::unique_ptr<Reply> completion_reply(Reply::Context context);
std::unique_ptr<Reply> responses_reply(Reply::Context context);
std::unique_ptr<Reply> messages_reply(Reply::Context context);

std::int64_t unix_time();
std::string new_id(const std::string& prefix);

std::string model_body(const std::string& name, std::int64_t created);
std::string model_list_body(const std::string& name, std::int64_t created);
std::string error_body(const Problem& problem);
std::string anthropic_error_body(const Problem& problem);

}  // namespace maskwright::server
