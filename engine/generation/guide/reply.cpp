#include "engine/generation/guide/reply.h"

#include <algorithm>

#include "engine/reply_rules.h"
#include "grammar/notations/style_graph.h"

namespace maskwright::generation {

void Reply::add_token(std::string_view spelling, bool is_control) {
  text_ += spelling;
  starts_.push_back(text_.size());
  is_control_.push_back(is_control);
}

void Reply::set_spans(std::span<const Span> spans) {
  parts_.clear();
  is_thinking_ = false;
  std::size_t sections = 0;
  for (const Span& span : spans) {
    if (span.name.starts_with(grammar::style_spans::kMoves) ||
        span.name.starts_with(grammar::style_spans::kText)) {
      if (span.end >= written_) parts_.back().styled.push_back(span);
      parts_.back().is_styled = true;
      continue;
    }
    Part part{.start = span.start, .end = span.end, .is_open = !span.complete};
    if (span.name == engine::reply_spans::kReasoning) {
      is_thinking_ = part.is_open;
      continue;
    }
    if (span.name == engine::reply_spans::kThought) {
      part.kind = Part::Kind::kThought;
    } else if (span.name != engine::reply_spans::kAnswer) {
      part.kind = Part::Kind::kSection;
      part.section = {sections++, std::stoul(span.name)};
    }
    parts_.push_back(part);
  }
}

std::size_t Reply::token_at(std::size_t offset) const {
  return std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1;
}

bool Reply::has_controls(const Part& part) const {
  for (std::size_t token = token_at(part.start); starts_[token] < part.end; ++token) {
    if (is_control_[token]) return true;
  }
  return false;
}

std::string Reply::bytes(std::size_t start, std::size_t end, bool keeps_names) const {
  std::string kept;
  for (std::size_t token = token_at(start); start < end; start = starts_[++token]) {
    if (keeps_names || !is_control_[token])
      kept.append(text_, start, std::min(end, starts_[token + 1]) - start);
  }
  return kept;
}

void Reply::write(std::size_t undecided, Written& written) {
  write_up_to(text_.size() - undecided, written);
}

/// Respells the style's spans that start before `decided`. A move that lies exactly there may still
/// be taken back, so it waits.
std::string Reply::respell(const Part& part, std::size_t decided) {
  std::string json;
  for (const Span& span : part.styled) {
    if (span.start >= decided) break;
    if (span.name.starts_with(grammar::style_spans::kMoves)) {
      respeller_.play(std::string_view(span.name).substr(1), json);
    } else {
      respeller_.read(span.name,
                      bytes(std::max(span.start, written_), std::min(span.end, decided), true),
                      json);
    }
  }
  return json;
}

void Reply::write_up_to(std::size_t decided, Written& written) {
  for (const Part& part : parts_) {
    const std::size_t start = std::max(part.start, written_);
    const std::size_t end = std::min(part.end, decided);
    if (part.kind == Part::Kind::kThought) {
      written.reasoning += bytes(start, end, names_controls_);
    } else if (part.kind == Part::Kind::kAnswer) {
      written.answer += bytes(start, end, names_controls_ || !has_free_answer_);
    } else {
      std::string text = part.is_styled ? respell(part, decided) : bytes(start, end, true);
      const bool begins =
          part.section.number == sections_begun_ && part.start < std::min(decided, text_.size());
      if (text.empty() && !begins) continue;
      sections_begun_ = part.section.number + 1;
      written.sections.push_back({part.section.number, part.section.kind, std::move(text)});
    }
  }
  written_ = std::max(written_, decided);
}

}  // namespace maskwright::generation
