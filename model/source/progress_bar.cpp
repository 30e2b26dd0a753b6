#include "model/source/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

namespace maskwright::model {
namespace {

constexpr std::uint64_t kMegabyte = 1'000'000;
constexpr int kWidth = 20;

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (terminal_ && shown_percent_ >= 0) std::cerr << '\n';
}

void ProgressBar::update(std::uint64_t done, std::uint64_t total) {
  if (total < kMegabyte) return;
  const int percent = static_cast<int>(100 * std::min(done, total) / total);
  const int step = terminal_ ? 1 : 25;
  if (shown_percent_ >= 0 && percent / step == shown_percent_ / step) return;
  shown_percent_ = percent;
  std::string bar(percent * kWidth / 100, '#');
  bar.resize(kWidth, '.');
  const std::string line = label_ + " [" + bar + "] " + std::to_string(percent) + "% of " +
                           std::to_string(total / kMegabyte) + " MB";
  std::cerr << (terminal_ ? "\r" + line : line + "\n");
}

}  // namespace maskwright::model
