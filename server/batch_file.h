// Runs an OpenAI batch file, in JSON Lines, without a server.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "conformance/input/line_reader.h"
#include "server/protocol/requests.h"
#include "server/service/chat_service.h"

namespace maskwright::server {

struct BatchProgress {
  std::size_t total = 0;
  std::size_t done = 0;  ///< Also by earlier runs, as for the next two.
  std::size_t failed = 0;
  std::size_t steered = 0;  ///< Valid, but the token budget changed a value.
};

class BatchFile {
 public:
  /// Finds where an earlier run stopped. Throws Error, and changes nothing, if `output` is in use
  /// or holds anything but results for the start of `input`.
  BatchFile(const std::filesystem::path& input, const std::filesystem::path& output);
  BatchFile(const BatchFile&) = delete;
  BatchFile& operator=(const BatchFile&) = delete;
  ~BatchFile();

  const BatchProgress& progress() const { return progress_; }

  /// Adds a line to the output for each request that has none, and calls `on_line` after each.
  /// Throws Error if a file fails.
  void run(ChatService& service, const RequestDefaults& defaults,
           const std::function<void()>& on_line);

 private:
  struct Line;
  class Results;

  /// Goes back to the request that has this many before it.
  void rewind(std::size_t requests_before);
  /// Skips blank lines. Returns false at the end.
  bool read(Line& line);
  void resume();
  void count(std::string_view result);
  void start(Line& line, ChatService& service, const RequestDefaults& defaults);

  std::filesystem::path input_path_;
  std::filesystem::path output_path_;
  std::optional<std::string> rewritten_input_;  ///< If the file is not JSON Lines already.
  std::unique_ptr<conformance::LineReader> input_;
  std::unordered_set<std::string> custom_ids_;
  std::unique_ptr<Results> results_;
  BatchProgress progress_;
};

}  // namespace maskwright::server
