// What a person wants to know of a compiled constraint before running it.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "grammar/base/work_meter.h"
#include "maskwright/compiler.h"
#include "maskwright/constraint.h"
#include "maskwright/vocabulary.h"

namespace maskwright::server {

struct Inspection {
  std::string tool;  ///< Empty for the answer's own constraint.
  std::size_t min_tokens = 0;
  std::optional<std::string> shortest;  ///< Absent if it is too long to show, or took too long.
  std::optional<Rejection> rejection;   ///< Of the text, if there is one and it does not fit.
};

/// Inspects the constraints of one request, which share limits::kInspectionTime. Use it on the
/// thread that made it.
class Inspector final : public grammar::WorkObserver {
 public:
  /// The compiler and its vocabulary must outlive this. `check_wanted`, unless it is empty, ends
  /// the work by throwing.
  Inspector(const Compiler& compiler, const Vocabulary& vocabulary,
            std::function<void()> check_wanted);

  /// Nothing if it has more than limits::kShownShortestTokens, or if the time runs out.
  std::optional<std::string> shortest(const Constraint& constraint) const;
  /// As Constraint::explain(). Throws ApiError if the time runs out.
  std::optional<Rejection> explain(const Constraint& constraint, std::string_view text);

 private:
  bool has_time() const;

  void on_long_compile() override {}
  void on_progress() override;
  void on_compile_end(std::size_t /*steps*/) noexcept override {}

  const Compiler* compiler_;
  const Vocabulary* vocabulary_;
  std::function<void()> check_wanted_;
  std::chrono::nanoseconds deadline_;
};

}  // namespace maskwright::server
