// The tiny model in a file that lasts as long as a test needs it.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "maskwright/chat_model.h"
#include "tests/model/tiny_model.h"

namespace maskwright::testing {

class ScratchModel {
 public:
  explicit ScratchModel(const std::function<void(model::GgufWriter&)>& amend = {}) {
    static int count = 0;
    const std::string name = std::to_string(getpid()) + "-" + std::to_string(count++);
    path_ = std::filesystem::temp_directory_path() / ("maskwright-tiny-" + name + ".gguf");
    write_tiny_model(path_, 0, amend);
  }
  ScratchModel(const ScratchModel&) = delete;
  ScratchModel& operator=(const ScratchModel&) = delete;
  ~ScratchModel() { unlink(path_.c_str()); }

  const std::filesystem::path& path() const { return path_; }
  std::unique_ptr<ChatModel> load() const { return load_model({.source = path_, .threads = 1}); }

 private:
  std::filesystem::path path_;
};

}  // namespace maskwright::testing
