// The charts are boxes sized by CSS. Every text from a corpus goes through markup().
#include "conformance/report/html.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>
#include <sstream>

#include "conformance/display.h"

namespace maskwright::conformance {
namespace {

constexpr std::size_t kMostCauses = 15;
constexpr std::size_t kMostSlowCases = 5;
constexpr std::size_t kMostListed = 500;  // In one section.
constexpr std::size_t kMostTextBytes = 4000;
constexpr std::size_t kMostLabelBytes = 200;

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="maskwright conform, report version 1">
<title>Conformance report</title>
<style>
:root { color-scheme: light dark; --text: #1c2128; --quiet: #59636e; --page: #fff; --panel: #f3f5f7;
        --good: #1a7f37; --fair: #b07a00; --bad: #cf222e; --plain: #3b6fb6; }
@media (prefers-color-scheme: dark) {
  :root { --text: #e6edf3; --quiet: #9aa4af; --page: #0d1117; --panel: #1a212b;
          --good: #3fb950; --fair: #d29922; --bad: #f85149; --plain: #6ca4f0; }
}
body { font: 15px/1.45 system-ui, sans-serif; color: var(--text); background: var(--page);
       max-width: 64rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { margin-bottom: .2rem; } h2 { margin-top: 2.2rem; } h3, p { margin: .4rem 0; }
small, dt { color: var(--quiet); }
.good { --tone: var(--good); } .fair { --tone: var(--fair); } .bad { --tone: var(--bad); }
.plain { --tone: var(--plain); }
.tag { color: var(--tone); font-weight: 600; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(6.4rem, 1fr)); gap: .6rem;
           margin-top: 1.2rem; }
.figures div { background: var(--panel); border-radius: 6px; padding: .6rem; font-size: 14px; }
.figures b { display: block; font-size: 1.7rem; color: var(--tone); }
table { width: 100%; border-collapse: collapse; table-layout: fixed; }
td { padding: .25rem .6rem .25rem 0; }
td:nth-child(1) { width: 55%; }
td:nth-child(2) { width: 4.5rem; text-align: right; font-variant-numeric: tabular-nums; }
.bar { height: 1rem; min-width: 2px; background: var(--tone); border-radius: 2px; }
.timings { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr));
           gap: 1rem 2rem; }
.timings td { padding-block: 1px; } .timings td:nth-child(1) { width: 7rem; }
details { border-top: 1px solid var(--panel); padding: .4rem 0; } summary { cursor: pointer; }
dd { margin: 0 0 .5rem; }
pre { background: var(--panel); border-radius: 6px; margin: 0; padding: .5rem; white-space: pre-wrap; }
pre.excerpt { white-space: pre; overflow-x: auto; }
@media (max-width: 40rem) { td:nth-child(1) { width: 60%; } td:nth-child(2) { width: 3.8rem; } }
</style>
</head>
<body>
<h1>Conformance report</h1>
)";

std::string_view tone(std::string_view kind) {
  const auto known = std::ranges::find(kOutcomes, kind, &OutcomeName::name);
  if (known == kOutcomes.end()) return "fair";
  const auto outcome = static_cast<Outcome>(known - kOutcomes.begin());
  return is_failure(outcome) ? "bad" : outcome <= Outcome::kPassAnyOrder ? "good" : "fair";
}

std::string tag(std::string_view kind) {
  return "<span class=\"tag " + std::string(tone(kind)) + "\">" + std::string(kind) + "</span> ";
}

struct Bar {
  std::string label;  ///< HTML.
  std::string figure;
  double size;
  std::string_view tone = "plain";
};

Bar count_bar(std::string label, std::uint64_t count, std::string_view tone) {
  return {std::move(label), std::to_string(count), static_cast<double>(count), tone};
}

void write_chart(std::ostream& out, const std::vector<Bar>& bars) {
  double longest = 0;
  for (const Bar& bar : bars) longest = std::max(longest, bar.size);
  out << "<table>\n";
  for (const Bar& bar : bars) {
    out << "<tr><td>" << bar.label << "</td><td>" << bar.figure << "</td><td>";
    if (bar.size > 0) {
      out << "<div class=\"bar " << bar.tone << "\" style=\"width:" << 100 * bar.size / longest
          << "%\"></div>";
    }
    out << "</td></tr>\n";
  }
  out << "</table>\n";
}

void write_figures(std::ostream& out, const Report& report, const Summary& summary) {
  out << "<p><small>" << counted(report.cases.size(), "case") << " in "
      << duration_text(report.seconds * 1e6) << (report.flags.empty() ? "" : ", with");
  for (const std::string& flag : report.flags) out << ' ' << markup(flag);
  out << "</small></p>\n<div class=\"figures\">\n";
  const auto figure = [&](std::size_t count, const char* label, const char* tone) {
    out << "<div><b class=\"" << (count > 0 ? tone : "") << "\">" << count << "</b>" << label
        << "</div>\n";
  };
  figure(summary.passed, "passed", "good");
  figure(summary.failed, "failed", "bad");
  figure(summary.outcomes[static_cast<int>(Outcome::kUnjudged)], "unjudged", "fair");
  const std::size_t unsatisfiable = summary.outcomes[static_cast<int>(Outcome::kUnsatisfiable)];
  if (unsatisfiable > 0) figure(unsatisfiable, "unsatisfiable", "fair");
  figure(summary.narrowed, "narrowed", "fair");
  figure(summary.warned, "warned", "fair");
  if (!report.skipped.empty()) figure(report.skipped.size(), "skipped", "fair");
  figure(summary.instances, "instances replayed", "");
  figure(summary.samples, "samples judged", "");
  out << "</div>\n";
}

void write_outcomes(std::ostream& out, const Summary& summary) {
  std::vector<Bar> bars;
  for (std::size_t i = 0; i < kOutcomes.size(); ++i) {
    const auto [name, meaning] = kOutcomes[i];
    if (summary.outcomes[i] == 0) continue;
    bars.push_back(count_bar(tag(name) + "<small>" + markup(meaning) + "</small>",
                             summary.outcomes[i], tone(name)));
  }
  out << "<h2>Outcomes</h2>\n";
  write_chart(out, bars);
}

void write_causes(std::ostream& out, const Summary& summary) {
  out << "<h2>Causes</h2>\n";
  if (summary.causes.empty()) out << "<p>Every case passed, and is enforced exactly.</p>\n";
  std::vector<Bar> bars;
  for (const Cause& cause : summary.causes) {
    if (bars.size() == kMostCauses) break;
    bars.push_back(count_bar(tag(cause.kind) + markup(cause.reason, kMostLabelBytes), cause.cases,
                             tone(cause.kind)));
  }
  write_chart(out, bars);
  if (summary.causes.size() > bars.size()) {
    out << "<p><small>The JSON report has all " << summary.causes.size() << ".</small></p>\n";
  }
}

void write_histogram(std::ostream& out, const char* heading, const Timings& timings) {
  std::vector<Bar> bars;
  std::uint64_t left = timings.count;
  for (std::size_t i = 0; left > 0; left -= timings.buckets[i++]) {
    if (bars.empty() && timings.buckets[i] == 0) continue;
    const std::string label = i < Timings::kBucketEnds.size()
                                  ? "up to " + duration_text(Timings::kBucketEnds[i])
                                  : "longer";
    bars.push_back(count_bar(label, timings.buckets[i], "plain"));
  }
  out << "<div><h3>" << heading << "</h3>\n<p><small>" << timings.count << " timed; mean "
      << duration_text(timings.mean_us()) << ", longest " << duration_text(timings.max_us)
      << "</small></p>\n";
  write_chart(out, bars);
  out << "</div>\n";
}

void write_timings(std::ostream& out, const Report& report, const Summary& summary) {
  out << "<h2>Timings</h2>\n<div class=\"timings\">\n";
  write_histogram(out, "From schema to first mask", summary.first_masks);
  write_histogram(out, "Each mask", summary.masks);
  out << "</div>\n<h2>Slowest cases</h2>\n";

  std::vector<std::size_t> places(report.cases.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, std::greater(),
                    [&](std::size_t i) { return report.results[i].seconds; });
  places.resize(std::min(places.size(), kMostSlowCases));
  std::vector<Bar> bars;
  for (const std::size_t i : places) {
    const double seconds = report.results[i].seconds;
    bars.push_back(
        {markup(title(report.cases[i]), kMostLabelBytes), duration_text(seconds * 1e6), seconds});
  }
  write_chart(out, bars);
}

template <class Note>
std::string placed(const Note& note) {
  return note.pointer.empty() ? note.reason : note.pointer + ": " + note.reason;
}

void write_case(std::ostream& out, const Report& report, std::size_t i, bool is_open) {
  const Case& tested = report.cases[i];
  const Result& result = report.results[i];
  out << (is_open ? "<details open>" : "<details>") << "<summary>"
      << tag(about(result.outcome).name) << markup(title(tested), kMostLabelBytes)
      << "</summary>\n";
  if (!result.reason.empty())
    out << "<p>" << markup(explanation(result), kMostTextBytes) << "</p>\n";
  out << "<dl>\n";
  const auto entry = [&](const std::string& label, std::string_view text) {
    out << "<dt>" << label << "</dt><dd><pre>" << markup(text, kMostTextBytes) << "</pre></dd>\n";
  };
  // Its caret is in the right place only if its lines are not wrapped.
  if (const std::string_view excerpt = Excerpted(result.reason).excerpt; !excerpt.empty()) {
    out << "<dt>At</dt><dd><pre class=\"excerpt\">" << markup(excerpt, kMostTextBytes)
        << "</pre></dd>\n";
  }
  for (const Narrowing& narrowing : result.narrowings) {
    entry("Narrowed", placed(narrowing));
  }
  for (const Warning& warning : result.warnings) {
    entry("Warning", placed(warning));
  }
  entry("Reproduce", report.command(tested));
  if (result.document) entry("Document", *result.document);
  constexpr std::array kNotations = {"Schema", "Regex", "Tag", "Grammar"};
  if (!tested.source.empty()) entry(kNotations[static_cast<int>(tested.notation)], tested.source);
  out << "</dl></details>\n";
}

void write_rest(std::ostream& out, std::size_t count) {
  if (count > kMostListed)
    out << "<p><small>The JSON report has all " << count << ".</small></p>\n";
}

void write_cases(std::ostream& out, const char* heading, const Report& report,
                 const std::vector<std::size_t>& places) {
  if (places.empty()) return;
  out << "<h2>" << heading << "</h2>\n";
  for (std::size_t shown = 0; shown < std::min(places.size(), kMostListed); ++shown) {
    write_case(out, report, places[shown], shown == 0);
  }
  write_rest(out, places.size());
}

/// Each case that is not a clean pass is in every section that applies to it.
void write_sections(std::ostream& out, const Report& report) {
  const auto section = [&](const char* heading, const auto& applies) {
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < report.results.size(); ++i) {
      if (applies(report.results[i])) places.push_back(i);
    }
    write_cases(out, heading, report, places);
  };
  write_cases(out, "Failures", report, failures(report));
  section("Unjudged", [](const Result& each) { return each.outcome == Outcome::kUnjudged; });
  section("Unsatisfiable",
          [](const Result& each) { return each.outcome == Outcome::kUnsatisfiable; });
  section("Narrowed", [](const Result& each) { return !each.narrowings.empty(); });
  section("Warned", [](const Result& each) { return !each.warnings.empty(); });
}

void write_skipped(std::ostream& out, std::span<const Skipped> skipped) {
  if (skipped.empty()) return;
  out << "<h2>Skipped</h2>\n";
  for (const auto& [path, reason] : skipped.first(std::min(skipped.size(), kMostListed))) {
    out << "<p>" << markup(path, kMostLabelBytes) << " <small>" << markup(reason, kMostTextBytes)
        << "</small></p>\n";
  }
  write_rest(out, skipped.size());
}

}  // namespace

std::string to_html(const Report& report) {
  const Summary summary(report);
  std::ostringstream out;
  out.precision(2);
  out << std::fixed << kHead;
  write_figures(out, report, summary);
  write_outcomes(out, summary);
  write_causes(out, summary);
  write_sections(out, report);
  write_skipped(out, report.skipped);
  write_timings(out, report, summary);
  out << "</body>\n</html>\n";
  return out.str();
}

}  // namespace maskwright::conformance
