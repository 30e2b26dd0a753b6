#include "model/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

namespace maskwright::model {
namespace {

constexpr std::uint64_t kMegabyte = 1'000'000;
constexpr std::size_t kWidth = 20;

std::uint64_t share(std::uint64_t done, std::uint64_t total, std::uint64_t of) {
  return of * std::min(done, total) / std::max<std::uint64_t>(total, 1);
}

}  // namespace

std::string bar_text(std::uint64_t done, std::uint64_t total) {
  std::string bar(share(done, total, kWidth), '#');
  bar.resize(kWidth, '.');
  return "[" + bar + "]";
}

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (terminal_ && shown_percent_ >= 0) std::cerr << '\n';
}

void ProgressBar::show(std::uint64_t done, std::uint64_t total, const std::string& caption) {
  const int percent = static_cast<int>(share(done, total, 100));
  if (!terminal_ && shown_percent_ >= 0 && percent / 25 == shown_percent_ / 25) return;
  shown_percent_ = percent;
  const std::string line = label_ + " " + bar_text(done, total) + " " + caption;
  std::cerr << (terminal_ ? "\r" + line : line + "\n");
}

void ProgressBar::update(std::uint64_t done, std::uint64_t total) {
  const std::uint64_t percent = share(done, total, 100);
  if (total < kMegabyte || std::cmp_equal(percent, shown_percent_)) return;
  show(done, total, std::to_string(percent) + "% of " + std::to_string(total / kMegabyte) + " MB");
}

}  // namespace maskwright::model
