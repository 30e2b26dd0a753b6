#include "conformance/report/text.h"

#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>

#include "conformance/display.h"

namespace maskwright::conformance {
namespace {

constexpr std::size_t kMostFailuresShown = 20;
constexpr std::size_t kMostSkippedShown = 10;  // For one reason.
constexpr std::size_t kMostBytesInALine = 400;

std::string excerpt_lines(std::string_view message) {
  const std::string_view excerpt = Excerpted(message).excerpt;
  return excerpt.empty() ? "" : "  " + replaced(printable(excerpt), {{'\n', "\n  "}}) + "\n";
}

template <class Note>
std::string note_lines(std::string_view label, const Note& note, const Case& subject) {
  std::string place = " at " + (note.pointer.empty() ? "the root" : one_line(note.pointer)) + ": ";
  // A grammar has no root value. Its reasons start with their own place, if they have one.
  if (subject.is_grammar() && note.pointer.empty()) {
    place = note.reason.starts_with("line ") ? " at " : ": ";
  }
  return "  " + std::string(label) + place + one_line(Excerpted(note.reason).reason) + "\n" +
         excerpt_lines(note.reason);
}

template <class Findings>
std::string narrowings_and_warnings(const Findings& found, const Case& subject) {
  std::string out;
  for (const Narrowing& each : found.narrowings) out += note_lines("narrowed", each, subject);
  for (const Warning& each : found.warnings) out += note_lines("warning", each, subject);
  return out;
}

}  // namespace

std::string to_text(const Report& report) {
  std::ostringstream out;
  const std::vector<std::size_t> failed = failures(report);
  for (std::size_t shown = 0; shown < failed.size() && shown < kMostFailuresShown; ++shown) {
    const Case& tested = report.cases[failed[shown]];
    const Result& result = report.results[failed[shown]];
    out << about(result.outcome).name << ": " << one_line(title(tested), kMostBytesInALine)
        << "\n  " << one_line(explanation(result), kMostBytesInALine) << '\n'
        << excerpt_lines(result.reason) << narrowings_and_warnings(result, tested);
    if (result.document) {
      const std::size_t most = report.cases.size() == 1 ? kWhole : kMostBytesInALine;
      out << "  document: " << one_line(*result.document, most) << '\n';
    }
    out << "  reproduce: " << one_line(report.command(tested)) << "\n\n";
  }
  if (failed.size() > kMostFailuresShown) {
    out << "... and " << failed.size() - kMostFailuresShown << " more, which --report lists\n\n";
  }

  out << to_text(report.skipped);
  const Summary summary(report);
  for (std::size_t i = 0; i < kOutcomes.size(); ++i) {
    if (summary.outcomes[i] == 0) continue;
    out << std::right << std::setw(7) << summary.outcomes[i] << "  " << std::left << std::setw(18)
        << kOutcomes[i].name << kOutcomes[i].meaning << '\n';
  }
  if (summary.warned > 0) {
    out << "warning: " << counted(summary.warned, "case")
        << " with parts that have no effect, which `maskwright check` lists\n";
  }
  out << counted(report.cases.size(), "case") << ", " << summary.failed << " failed, "
      << summary.narrowed << " narrowed; " << counted(summary.instances, "instance") << " and "
      << counted(summary.samples, "sample") << " in " << duration_text(report.seconds * 1e6)
      << '\n';
  return out.str();
}

std::string to_text(std::span<const Skipped> skipped) {
  std::map<std::string_view, std::vector<std::string_view>> by_reason;
  for (const auto& [path, reason] : skipped) by_reason[reason].push_back(path);
  std::string out;
  for (const auto& [reason, paths] : by_reason) {
    out += "skipped: " + one_line(reason, kMostBytesInALine) + "\n";
    for (std::size_t i = 0; i < std::min(paths.size(), kMostSkippedShown); ++i) {
      out += "  " + one_line(paths[i], kMostBytesInALine) + "\n";
    }
    if (paths.size() > kMostSkippedShown) {
      out += "  ... and " + std::to_string(paths.size() - kMostSkippedShown) +
             " more, which --json lists\n";
    }
  }
  return out;
}

std::string to_text(const Check& check) {
  const Case& subject = check.subject;
  std::string out = one_line(title(subject), kMostBytesInALine) + ": " +
                    std::string(to_string(check.status)) + "\n";
  if (!subject.error.empty()) out += "  " + one_line(subject.error) + "\n";
  if (!subject.wrapped_at.empty() && !subject.is_part) {
    out += (subject.is_tag() ? "  the tag is at " : "  the schema is at ") +
           one_line(subject.wrapped_at) + "\n";
  }
  if (check.refusal) out += note_lines(to_string(check.refusal->code), *check.refusal, subject);
  out += narrowings_and_warnings(check, subject);
  if (check.shortest) {  // Only an indent puts line breaks in JSON.
    out += "  shortest document: " +
           (subject.is_schema() ? printable : one_line)(*check.shortest, kWhole) + "\n";
  }
  return out;
}

}  // namespace maskwright::conformance
