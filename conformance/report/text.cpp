#include "conformance/report/text.h"

#include <iomanip>
#include <sstream>

#include "conformance/display.h"

namespace maskwright::conformance {
namespace {

constexpr std::size_t kMostFailuresShown = 20;
constexpr std::size_t kMostBytesInALine = 400;

template <class Note>
std::string note_line(std::string_view label, const Note& note) {
  const std::string place = note.pointer.empty() ? "the root" : one_line(note.pointer);
  return "  " + std::string(label) + " at " + place + ": " + one_line(note.reason) + "\n";
}

}  // namespace

std::string to_text(const Report& report) {
  std::ostringstream out;
  const std::vector<std::size_t> failed = failures(report);
  for (std::size_t shown = 0; shown < failed.size() && shown < kMostFailuresShown; ++shown) {
    const Case& tested = report.cases[failed[shown]];
    const Result& result = report.results[failed[shown]];
    out << about(result.outcome).name << ": " << one_line(title(tested), kMostBytesInALine)
        << "\n  " << one_line(explanation(result), kMostBytesInALine) << '\n';
    for (const Narrowing& narrowing : result.narrowings) out << note_line("narrowed", narrowing);
    for (const Warning& warning : result.warnings) out << note_line("warning", warning);
    if (result.document) {
      const std::size_t most = report.cases.size() == 1 ? kWhole : kMostBytesInALine;
      out << "  document: " << one_line(*result.document, most) << '\n';
    }
    out << "  reproduce: " << one_line(report.command(tested)) << "\n\n";
  }
  if (failed.size() > kMostFailuresShown) {
    out << "... and " << failed.size() - kMostFailuresShown << " more, which --report lists\n\n";
  }

  const Summary summary(report);
  for (std::size_t i = 0; i < kOutcomes.size(); ++i) {
    if (summary.outcomes[i] == 0) continue;
    out << std::right << std::setw(7) << summary.outcomes[i] << "  " << std::left << std::setw(18)
        << kOutcomes[i].name << kOutcomes[i].meaning << '\n';
  }
  if (summary.warned > 0) {
    out << "warning: " << counted(summary.warned, "schema")
        << " with parts that have no effect, which `maskwright check` lists\n";
  }
  out << counted(report.cases.size(), "case") << ", " << summary.failed << " failed, "
      << summary.narrowed << " narrowed; " << counted(summary.instances, "instance") << " and "
      << counted(summary.samples, "sample") << " in " << duration_text(report.seconds * 1e6)
      << '\n';
  return out.str();
}

std::string to_text(const Check& check) {
  const Case& subject = check.subject;
  std::string out = one_line(title(subject), kMostBytesInALine) + ": " +
                    std::string(to_string(check.status)) + "\n";
  if (!subject.error.empty()) out += "  " + one_line(subject.error) + "\n";
  if (!subject.wrapped_at.empty()) {
    out += (subject.is_tag() ? "  the tag is at " : "  the schema is at ") +
           one_line(subject.wrapped_at) + "\n";
  }
  if (check.refusal) out += note_line(to_string(check.refusal->code), *check.refusal);
  for (const Narrowing& narrowing : check.narrowings) out += note_line("narrowed", narrowing);
  for (const Warning& warning : check.warnings) out += note_line("warning", warning);
  if (check.shortest) {  // Only an indent puts line breaks in JSON.
    out += "  shortest document: " +
           (subject.is_schema() ? printable : one_line)(*check.shortest, kWhole) + "\n";
  }
  return out;
}

}  // namespace maskwright::conformance
