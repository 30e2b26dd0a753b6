#include "conformance/report/json.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

namespace maskwright::conformance {
namespace {

using Tree = nlohmann::ordered_json;

/// Raised when a field is removed or changes its meaning.
constexpr int kFormatVersion = 1;

std::string dump(const Tree& tree, int indent) {
  return tree.dump(indent, ' ', false, Tree::error_handler_t::replace) + "\n";
}

double rounded(double value) { return std::round(value * 1000) / 1000; }

template <class Value>
Tree or_null(const std::optional<Value>& value) {
  return value ? Tree(*value) : Tree();
}

template <class Note>
Tree notes(const std::vector<Note>& all) {
  Tree list = Tree::array();
  for (const Note& note : all) list.push_back({{"pointer", note.pointer}, {"reason", note.reason}});
  return list;
}

template <class Note>
void read_notes(const Tree& list, std::vector<Note>& all) {
  for (const Tree& note : list) all.push_back({note["pointer"], note["reason"]});
}

Tree fields(const Case& subject) {
  constexpr std::array kNotations = {"schema", "regex", "structural_tag", "grammar"};
  const char* notation = kNotations[static_cast<int>(subject.notation)];
  return {{"file", subject.file},
          {"case", subject.number},
          {"name", subject.name},
          {"notation", subject.error.empty() ? Tree(notation) : Tree()},
          {"wrapped_at", subject.wrapped_at}};
}

Tree skipped_paths(std::span<const Skipped> skipped) {
  Tree list = Tree::array();
  for (const auto& [path, reason] : skipped) list.push_back({{"path", path}, {"reason", reason}});
  return list;
}

Tree error_of(const Check& check) {
  if (check.refusal) {
    const auto& [code, pointer, reason] = *check.refusal;
    return {{"code", to_string(code)}, {"pointer", pointer}, {"reason", reason}};
  }
  if (check.subject.error.empty()) return nullptr;
  return {{"code", nullptr}, {"pointer", ""}, {"reason", check.subject.error}};
}

Tree figures(const Timings& timings) {
  return {{"count", timings.count},
          {"mean_us", rounded(timings.mean_us())},
          {"max_us", rounded(timings.max_us)}};
}

Tree histogram(const Timings& timings) {
  Tree tree = figures(timings);
  tree["bucket_ends_us"] = Timings::kBucketEnds;
  tree["buckets"] = timings.buckets;
  return tree;
}

Tree fields(const Result& result) {
  return {{"outcome", about(result.outcome).name},
          {"reason", result.reason},
          {"pointer", result.pointer},
          {"document", or_null(result.document)},
          {"narrowings", notes(result.narrowings)},
          {"warnings", notes(result.warnings)},
          {"instances", result.instances},
          {"samples", result.samples},
          {"first_mask_us", result.first_mask_us ? Tree(rounded(*result.first_mask_us)) : Tree()},
          {"masks", figures(result.masks)},
          {"seconds", rounded(result.seconds)}};
}

Tree fields(const Summary& summary, const Report& report) {
  Tree outcomes = Tree::object();
  for (std::size_t i = 0; i < kOutcomes.size(); ++i) {
    outcomes[std::string(kOutcomes[i].name)] = summary.outcomes[i];
  }
  Tree causes = Tree::array();
  for (const Cause& cause : summary.causes) {
    causes.push_back({{"kind", cause.kind}, {"reason", cause.reason}, {"cases", cause.cases}});
  }
  return {{"cases", report.cases.size()},       {"failed", summary.failed},
          {"narrowed", summary.narrowed},       {"warned", summary.warned},
          {"instances", summary.instances},     {"samples", summary.samples},
          {"seconds", rounded(report.seconds)}, {"outcomes", std::move(outcomes)},
          {"causes", std::move(causes)},        {"first_masks", histogram(summary.first_masks)},
          {"masks", histogram(summary.masks)}};
}

}  // namespace

std::string to_json(const Report& report) {
  Tree cases = Tree::array();
  for (std::size_t i = 0; i < report.cases.size(); ++i) {
    const Case& tested = report.cases[i];
    Tree entry = fields(tested);
    entry.update(fields(report.results[i]));
    if (is_failure(report.results[i].outcome)) entry["reproduce"] = report.command(tested);
    cases.push_back(std::move(entry));
  }
  return dump({{"version", kFormatVersion},
               {"flags", report.flags},
               {"summary", fields(Summary(report), report)},
               {"cases", std::move(cases)},
               {"skipped", skipped_paths(report.skipped)}},
              2);
}

std::string to_json(std::span<const Check> checks, std::span<const Skipped> skipped) {
  Tree schemas = Tree::array();
  for (const Check& check : checks) {
    Tree entry = fields(check.subject);
    entry.update({{"status", to_string(check.status)},
                  {"error", error_of(check)},
                  {"narrowings", notes(check.narrowings)},
                  {"warnings", notes(check.warnings)},
                  {"shortest", or_null(check.shortest)}});
    schemas.push_back(std::move(entry));
  }
  return dump({{"version", kFormatVersion},
               {"schemas", std::move(schemas)},
               {"skipped", skipped_paths(skipped)}},
              2);
}

bool is_json_report(std::string_view text) {
  const Tree tree = Tree::parse(text, nullptr, false);
  return tree.contains("version") && tree.contains("summary") && tree.contains("cases");
}

std::string to_json(const Result& result) {
  Tree tree = fields(result);
  tree["seconds"] = result.seconds;  // Not rounded.
  tree["masks"]["total_us"] = result.masks.total_us;
  tree["masks"]["buckets"] = result.masks.buckets;
  return dump(tree, -1);
}

Result result_from_json(std::string_view text) {
  const Tree tree = Tree::parse(text);
  const Tree& masks = tree["masks"];
  const auto outcome =
      std::ranges::find(kOutcomes, tree["outcome"].get<std::string>(), &OutcomeName::name);
  Result result{
      .outcome = static_cast<Outcome>(outcome - kOutcomes.begin()),
      .reason = tree["reason"],
      .pointer = tree["pointer"],
      .instances = tree["instances"],
      .samples = tree["samples"],
      .masks = {.count = masks["count"], .total_us = masks["total_us"], .max_us = masks["max_us"]},
      .seconds = tree["seconds"]};
  masks["buckets"].get_to(result.masks.buckets);
  if (!tree["document"].is_null()) result.document = tree["document"].get<std::string>();
  if (!tree["first_mask_us"].is_null()) result.first_mask_us = tree["first_mask_us"].get<double>();
  read_notes(tree["narrowings"], result.narrowings);
  read_notes(tree["warnings"], result.warnings);
  return result;
}

}  // namespace maskwright::conformance
