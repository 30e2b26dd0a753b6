#include "conformance/report/report.h"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "conformance/display.h"

namespace maskwright::conformance {
namespace {

std::string shell_word(const std::string& word) {
  static const RE2 plain(R"([\w./:=+,@%-]+)");
  if (RE2::FullMatch(word, plain)) return word;
  if (one_line(word) == word) return "'" + replaced(word, {{'\'', R"('\'')"}}) + "'";
  // A report shows such bytes only as escapes, which these quotes undo.
  return "$'" + one_line(replaced(word, {{'\\', R"(\\)"}, {'\'', R"(\')"}})) + "'";
}

/// Leaves out names and places, so that the same cause reads the same in every schema.
std::string in_general(std::string_view message) {
  std::string reason(Excerpted(message).reason);
  static const RE2 quoted(R"(\B'.*?'\B)");
  static const RE2 pointer(R"(\S*#\S*/)");
  static const RE2 value(R"(^the value at #.*? (fails|cannot be judged by) )");
  static const RE2 position(
      R"(^line \d+, column \d+: | at line \d+, column \d+.*| after \d+ bytes?)");
  RE2::Replace(&reason, value, R"(a value \1 )");
  RE2::Replace(&reason, position, "");
  RE2::GlobalReplace(&reason, quoted, "'…'");
  RE2::GlobalReplace(&reason, pointer, "");
  return reason;
}

/// The case's file, as it was named.
std::string argument_of(const Case& tested) {
  return tested.pointer ? tested.file + "#" + *tested.pointer : tested.file;
}

/// The other files that the case needs, as the values of --resource.
std::set<std::string> other_files(const Case& tested) {
  std::set<std::string> files(tested.searched_files.begin(), tested.searched_files.end());
  for (const Excerpt& excerpt : tested.excerpts) {
    std::error_code ignored;
    const std::filesystem::path& file = excerpt.document->file();
    if (std::filesystem::is_regular_file(file, ignored)) files.insert(file);
  }
  files.erase(tested.file);
  return files;
}

std::string path_word(const std::string& path) {
  const bool looks_like_a_flag = path.starts_with('-') && path != "-" && !path.starts_with("-#");
  return shell_word((looks_like_a_flag ? "./" : "") + path);
}

}  // namespace

std::string Report::command(const Case& tested) const {
  std::string line = shell_word(program) + " conform " + path_word(argument_of(tested)) +
                     " --case " + std::to_string(tested.number);
  for (const std::string& file : other_files(tested)) {
    if (std::ranges::count(flags, file) == 0) line += " --resource " + path_word(file);
  }
  for (const std::string& flag : flags) line += " " + shell_word(flag);
  return line;
}

Summary::Summary(const Report& report) {
  std::map<std::tuple<std::string_view, std::string, bool>, std::size_t> counts;
  const auto count_once_each = [&counts](std::string_view kind, const auto& notes) {
    std::set<std::string> reasons;
    for (const auto& note : notes) reasons.insert(in_general(note.reason));
    for (const std::string& reason : reasons) ++counts[{kind, reason, false}];
  };
  for (const Result& result : report.results) {
    ++outcomes[static_cast<int>(result.outcome)];
    if (result.outcome <= Outcome::kPassAnyOrder) ++passed;
    if (is_failure(result.outcome)) ++failed;
    if (!result.narrowings.empty()) ++narrowed;
    if (!result.warnings.empty()) ++warned;
    instances += result.instances;
    samples += result.samples;
    if (result.first_mask_us) first_masks.add(*result.first_mask_us);
    masks.add(result.masks);
    if (result.outcome != Outcome::kPass) {
      ++counts[{about(result.outcome).name, in_general(result.reason), is_failure(result.outcome)}];
    }
    count_once_each("narrowed", result.narrowings);
    count_once_each("warning", result.warnings);
  }
  for (const auto& [cause, count] : counts) {
    const auto& [kind, reason, fails] = cause;
    causes.push_back({std::string(kind), reason, count, fails});
  }
  std::ranges::stable_sort(causes, std::greater(), [](const Cause& cause) {
    return std::pair(cause.is_failure, cause.cases);
  });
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
  if (tested.is_part) return tested.file + "#" + tested.wrapped_at;
  const std::string place =
      argument_of(tested) + (tested.is_whole_file ? "" : ":" + std::to_string(tested.number));
  return tested.name.empty() ? place : place + " (" + tested.name + ")";
}

std::string explanation(const Result& result) {
  const std::string reason(Excerpted(result.reason).reason);
  return result.pointer.empty() ? reason : reason + ", at " + result.pointer;
}

}  // namespace maskwright::conformance
