#include "engine/conformance/report/report.h"

#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

namespace maskwright::conformance {
namespace {

std::string shell_word(std::string word) {
  static const RE2 plain(R"([\w./:=+,@%-]+)");
  if (RE2::FullMatch(word, plain)) return word;
  for (std::size_t at = word.find('\''); at != std::string::npos; at = word.find('\'', at + 4)) {
    word.replace(at, 1, R"('\'')");
  }
  return "'" + word + "'";
}

/// Leaves out names and places, so that the same cause reads the same in every schema.
std::string in_general(std::string reason) {
  static const RE2 quoted(R"(\B'.*?'\B)");
  static const RE2 pointer(R"(\S*#\S*/)");
  static const RE2 value(R"(^the value at #.*? (fails|cannot be judged by) )");
  static const RE2 position(R"( at line \d+, column \d+.*)");
  RE2::Replace(&reason, value, R"(a value \1 )");
  RE2::Replace(&reason, position, "");
  RE2::GlobalReplace(&reason, quoted, "'…'");
  RE2::GlobalReplace(&reason, pointer, "");
  return reason;
}

}  // namespace

std::string Report::command(const Case& tested) const {
  const bool looks_like_a_flag = tested.file.starts_with('-') && tested.file != "-";
  std::string line = shell_word(program) + " conform " +
                     shell_word((looks_like_a_flag ? "./" : "") + tested.file) + " --case " +
                     std::to_string(tested.number);
  for (const std::string& flag : flags) line += " " + shell_word(flag);
  return line;
}

Summary::Summary(const Report& report) {
  std::map<std::pair<std::string_view, std::string>, std::size_t> counts;
  for (const Result& result : report.results) {
    ++outcomes[static_cast<int>(result.outcome)];
    if (is_failure(result.outcome)) ++failed;
    if (!result.narrowings.empty()) ++narrowed;
    instances += result.instances;
    samples += result.samples;
    if (result.first_mask_us) first_masks.add(*result.first_mask_us);
    masks.add(result.masks);
    if (result.outcome != Outcome::kPass) {
      ++counts[{about(result.outcome).name, in_general(result.reason)}];
    }
    std::set<std::string> reasons;
    for (const Narrowing& narrowing : result.narrowings)
      reasons.insert(in_general(narrowing.reason));
    for (const std::string& reason : reasons) ++counts[{"narrowed", reason}];
  }
  for (const auto& [cause, count] : counts) {
    causes.push_back({std::string(cause.first), cause.second, count});
  }
  std::ranges::stable_sort(causes, std::greater(), &Cause::cases);
}

std::vector<std::size_t> failures(const Report& report) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    if (is_failure(report.results[i].outcome)) places.push_back(i);
  }
  std::ranges::stable_sort(places, std::greater(),
                           [&](std::size_t i) { return report.results[i].outcome; });
  return places;
}

std::string title(const Case& tested) {
  const std::string place = tested.file + ":" + std::to_string(tested.number);
  return tested.name.empty() ? place : place + " (" + tested.name + ")";
}

std::string explanation(const Result& result) {
  if (result.pointer.empty()) return result.reason;
  return result.reason + ", at " + result.pointer;
}

}  // namespace maskwright::conformance
