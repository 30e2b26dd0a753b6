// Renders small conversations whose every text is known, to see what a template writes around them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/chat/dialect.h"

namespace maskwright::model {

namespace probe {
inline constexpr const char* kSystem = "Probe instructions.";
inline constexpr const char* kQuestion = "Probe question?";
inline constexpr const char* kThought = "Probe pondering.";
inline constexpr const char* kAnswer = "Probe answer.";
inline constexpr const char* kResult = "Probe result.";
inline constexpr const char* kFirstTool = "probe_first";
inline constexpr const char* kSecondTool = "probe_second";
// The arguments. The keys are in order, since some templates sort them.
inline constexpr const char* kTextKey = "alpha_key";
inline constexpr const char* kText = "probe text";
inline constexpr const char* kNumberKey = "omega_key";
inline constexpr const char* kNumber = "4826";

Turn said(const char* role, const char* text);
Turn result_of(const ToolCall& call);
}  // namespace probe

struct ProbeOptions {
  bool has_tools = false;
  bool asks = false;  ///< For the assistant's next turn.
  std::optional<bool> thinks;
};

class Prober {
 public:
  /// Finds the template's dialect. `program` must outlive this.
  Prober(const TemplateProgram& program, std::string_view source);

  const Dialect& dialect() const { return dialect_; }

  /// Empty if the template fails.
  std::string render(std::vector<Turn> turns, const ProbeOptions& options) const;
  /// What is written after the question, when these turns follow it. Empty if the template fails.
  std::string after_question(std::vector<Turn> turns, const ProbeOptions& options) const;

  /// Of the first tool or the second, with an id that the template takes.
  ToolCall call(std::size_t number) const;
  /// An assistant's turn, with the first call or with both.
  Turn calling(std::size_t count) const;
  /// As after_question(), for an answer or a call that has a thought. Empty if that is not shown.
  std::string with_thought(bool calls) const;

 private:
  bool find_basics();
  void find_tools();
  void find_ids();
  void find_reasoning_key();

  const TemplateProgram* program_;
  Dialect dialect_;
  bool renders_ = true;  ///< Whether any probe is worth its time.
};

}  // namespace maskwright::model
