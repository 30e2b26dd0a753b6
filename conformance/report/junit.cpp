#include "conformance/report/junit.h"

#include <sstream>

#include "conformance/display.h"

namespace maskwright::conformance {
namespace {

constexpr std::size_t kMostDocumentBytes = 4000;

/// To JUnit, a failure is a wrong answer and an error is the lack of one.
bool is_error(Outcome outcome) {
  return outcome == Outcome::kUnreadable || outcome == Outcome::kTimeout ||
         outcome == Outcome::kCrash;
}

void write_totals(std::ostream& out, std::span<const Result> results) {
  std::size_t failed = 0;
  std::size_t errors = 0;
  std::size_t unjudged = 0;
  double seconds = 0;
  for (const Result& result : results) {
    if (is_failure(result.outcome)) ++(is_error(result.outcome) ? errors : failed);
    if (result.outcome == Outcome::kUnjudged) ++unjudged;
    seconds += result.seconds;
  }
  out << " tests=\"" << results.size() << "\" failures=\"" << failed << "\" errors=\"" << errors
      << "\" skipped=\"" << unjudged << "\" time=\"" << seconds << "\">\n";
}

void write_case(std::ostream& out, const Report& report, std::size_t i) {
  const Case& tested = report.cases[i];
  const Result& result = report.results[i];
  const std::string& name = tested.name.empty() && tested.is_part ? tested.wrapped_at : tested.name;
  out << "    <testcase classname=\"" << markup(tested.file) << "\" name=\"" << tested.number
      << (name.empty() ? "" : ": ") << markup(name) << "\" time=\"" << result.seconds;
  if (result.outcome == Outcome::kUnjudged) {
    out << "\">\n      <skipped message=\"" << markup(explanation(result))
        << "\"/>\n    </testcase>\n";
    return;
  }
  if (!is_failure(result.outcome)) {
    out << "\"/>\n";
    return;
  }
  const char* element = is_error(result.outcome) ? "error" : "failure";
  out << "\">\n      <" << element << " type=\"" << about(result.outcome).name << "\" message=\""
      << markup(explanation(result)) << "\">";
  const std::string_view excerpt = Excerpted(result.reason).excerpt;
  if (!excerpt.empty()) out << markup(excerpt) << '\n';
  if (result.document) out << "document: " << markup(*result.document, kMostDocumentBytes) << '\n';
  out << "reproduce: " << markup(report.command(tested)) << "</" << element
      << ">\n    </testcase>\n";
}

}  // namespace

std::string to_junit(const Report& report) {
  std::ostringstream out;
  out.precision(3);
  out << std::fixed << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      << "<testsuites name=\"maskwright conform\"";
  write_totals(out, report.results);
  for (std::size_t begin = 0, end = 0; begin < report.cases.size(); begin = end) {
    const std::string& file = report.cases[begin].file;
    while (end < report.cases.size() && report.cases[end].file == file) ++end;
    out << "  <testsuite name=\"" << markup(file) << '"';
    write_totals(out, std::span(report.results).subspan(begin, end - begin));
    for (std::size_t i = begin; i < end; ++i) write_case(out, report, i);
    out << "  </testsuite>\n";
  }
  out << "</testsuites>\n";
  return out.str();
}

}  // namespace maskwright::conformance
