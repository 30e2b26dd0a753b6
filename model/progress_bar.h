// Progress on standard error: a bar on a terminal, and a line for each quarter in a log.
#pragma once

#include <cstdint>
#include <string>

namespace maskwright::model {

/// Such as "[####......]".
std::string bar_text(std::uint64_t done, std::uint64_t total);

class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::uint64_t done, std::uint64_t total, const std::string& caption);

  /// In bytes. Nothing is shown while the total is unknown (zero) or under a megabyte.
  void update(std::uint64_t done, std::uint64_t total);

 private:
  std::string label_;
  bool terminal_;
  int shown_percent_ = -1;
};

}  // namespace maskwright::model
