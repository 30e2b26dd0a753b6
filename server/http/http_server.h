// OpenAI's and Anthropic's protocols over HTTP.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/protocol/requests.h"
#include "server/service/chat_service.h"

namespace maskwright::server {

struct ServerOptions {
  std::string host = "127.0.0.1";
  int port = 8000;  ///< Zero takes any free port.
  std::optional<std::string> api_key;
  /// If set, requests must name it. Otherwise any name reaches the model.
  std::optional<std::string> served_model_name;
  RequestDefaults defaults;     ///< Its sampling is replaced by the model's.
  std::size_t parallel = 16;    ///< How many requests the model decodes at once.
  std::size_t max_queue = 256;  ///< How many more may wait. Any other gets a 429.
  std::size_t cache_bytes = Compiler::kDefaultCacheBytes;
  std::vector<std::string> allowed_origins;  ///< The web pages that may read replies, or "*".
  std::optional<std::filesystem::path> request_log;  ///< "-" is standard error.
};

class HttpServer {
 public:
  /// Starts listening, so that a bad address is known before a model is loaded. Throws Error.
  explicit HttpServer(ServerOptions options);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  HttpServer(HttpServer&&) = delete;
  HttpServer& operator=(HttpServer&&) = delete;

  /// Stops listening, and ends the requests in progress with an error.
  ~HttpServer();

  std::string url() const;

  /// Call once. Until then every route answers 503.
  void serve(std::unique_ptr<ChatModel> model);

  /// False if it can no longer accept connections.
  bool is_listening() const;

  /// Answers new requests with 503, and waits for the others. Returns false if some are left.
  bool drain(std::chrono::milliseconds patience);

 private:
  class Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace maskwright::server
