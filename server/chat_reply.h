// The bodies that the server sends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "maskwright/generator.h"
#include "server/api_error.h"

namespace maskwright::server {

/// Writes one completion, either whole or as server-sent events.
class ChatReply {
 public:
  struct Details {
    std::string model_name;
    std::size_t prompt_tokens = 0;
    std::vector<Narrowing> narrowings;
    bool logprobs = false;
    bool include_usage = false;
  };

  /// `model` must outlive the reply.
  ChatReply(const Model& model, Details details);

  /// `output` must be finished.
  std::string whole(const Output& output) const;

  std::string opening_event() const;

  /// Possibly none. After the last piece, they end the stream.
  std::string events(const Output& piece);

 private:
  struct Writer;

  const Model* model_;
  Details details_;
  std::string id_;
  std::int64_t created_;
  std::size_t streamed_tokens_ = 0;
};

std::int64_t unix_time();

std::string model_body(const std::string& name, std::int64_t created);
std::string model_list_body(const std::string& name, std::int64_t created);
std::string error_body(const Problem& problem);

/// Ends a stream that has failed.
std::string error_events(const Problem& problem);

}  // namespace maskwright::server
