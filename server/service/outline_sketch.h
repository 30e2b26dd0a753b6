// The pieces of an outline, and how they are laid out as text. outline.cpp finds them in a schema.
#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace maskwright::server {

/// Keeps the first of each, in order.
class Phrases {
 public:
  void add(std::string phrase) {
    if (!phrase.empty() && seen_.insert(phrase).second) {
      phrases_.push_back(std::move(phrase));
    }
  }

  void add(const Phrases& others) {
    for (const std::string& phrase : others.phrases_) {
      add(phrase);
    }
  }

  std::size_t size() const { return phrases_.size(); }

  std::string join(std::string_view between) const {
    std::string text;
    for (const std::string& phrase : phrases_) {
      text.append(text.empty() ? "" : between).append(phrase);
    }
    return text;
  }

 private:
  std::vector<std::string> phrases_;
  std::set<std::string> seen_;
};

/// What the schemas at one place say about its value.
struct Sketch {
  std::string form;  ///< Empty if they give none.
  Phrases descriptions;
  Phrases notes;  ///< Bounds, formats and the like.
};

inline std::string or_any(const std::string& form) { return form.empty() ? "any" : form; }

inline bool spans_lines(std::string_view text) { return text.find('\n') != std::string_view::npos; }

/// The descriptions and notes as "// ..." on one line, or nothing.
inline std::string comment(const Sketch& sketch) {
  Phrases parts;
  parts.add(sketch.descriptions.join(" "));
  parts.add(sketch.notes);
  std::string text = parts.join(", ");
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return text.empty() ? text : "// " + text;
}

inline std::string with_comment_on_first_line(Sketch sketch) {
  if (const std::string text = comment(sketch); !text.empty()) {
    sketch.form.insert(std::min(sketch.form.find('\n'), sketch.form.size()), " " + text);
  }
  return std::move(sketch.form);
}

/// The form of an item or a branch. One that has no line of its own shares the whole's comment.
inline std::string as_part_of(Sketch& whole, Sketch part) {
  if (spans_lines(part.form)) {
    return with_comment_on_first_line(std::move(part));
  }
  whole.descriptions.add(part.descriptions);
  whole.notes.add(part.notes);
  return std::move(part.form);
}

struct Member {
  std::string key;
  Sketch value;
};

/// An object with a line for each member. `level` counts the objects around it.
inline std::string lay_out(const std::vector<Member>& members, std::size_t level) {
  const std::string margin = "\n" + std::string(2 * level, ' ');
  std::string text = "{";
  for (const Member& member : members) {
    const std::string remark = comment(member.value);
    const bool is_above = !remark.empty() && spans_lines(member.value.form);
    if (is_above) {
      text.append(margin).append("  ").append(remark);
    }
    text.append(margin).append("  ").append(member.key).append(": ");
    text.append(or_any(member.value.form)).append(&member == &members.back() ? "" : ",");
    if (!remark.empty() && !is_above) {
      text.append(" ").append(remark);
    }
  }
  return text + margin + "}";
}

}  // namespace maskwright::server
