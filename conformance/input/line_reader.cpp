#include "conformance/input/line_reader.h"

#include <algorithm>
#include <utility>

#include "grammar/json/encoding.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// Of the line end that starts `text`.
std::size_t line_end_size(std::string_view text) {
  const std::size_t returns = std::min(text.find_first_not_of('\r'), text.size());
  if (text.substr(returns).starts_with('\n')) return returns + 1;
  return std::min<std::size_t>(returns, 1);
}

}  // namespace

LineReader::LineReader(const std::filesystem::path& path)
    : path_(path), file_(std::in_place, path) {
  std::string start;
  file_->append_to(start);
  if (grammar::is_utf16(start)) {
    start = read_file(path);
    file_.reset();
  }
  std::string converted;
  buffer_ = grammar::as_utf8(start, converted);
  rest_ = buffer_;
}

void LineReader::read_to_a_line_feed() {
  if (!file_ || rest_.find('\n') != kNowhere) return;
  buffer_.erase(0, buffer_.size() - rest_.size());
  std::size_t searched = buffer_.size();
  while (file_->append_to(buffer_) && buffer_.find('\n', searched) == kNowhere) {
    searched = buffer_.size();
  }
  rest_ = buffer_;
  if (!file_->error().empty()) {
    throw Error(ErrorCode::kIo, "cannot read " + path_.string() + ": " + file_->error());
  }
  if (searched == buffer_.size()) file_.reset();
}

std::optional<NumberedLine> LineReader::next() {
  for (read_to_a_line_feed(); !rest_.empty(); read_to_a_line_feed()) {
    const auto is_end = [](char c) { return c == '\n' || c == '\r'; };
    std::string_view line(rest_.begin(), std::ranges::find_if(rest_, is_end));
    rest_.remove_prefix(line.size());
    rest_.remove_prefix(line_end_size(rest_));
    ++lines_read_;
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (!line.empty()) return NumberedLine{lines_read_, line};
  }
  return std::nullopt;
}

}  // namespace maskwright::conformance
