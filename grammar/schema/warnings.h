// The warnings of one compile.
#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "grammar/json/document.h"
#include "grammar/schema/resources.h"
#include "maskwright/warning.h"

namespace maskwright::grammar {

class SchemaWarnings {
 public:
  /// The rest get one warning between them.
  static constexpr std::size_t kMostListed = 1000;

  explicit SchemaWarnings(const Resources& resources) : resources_(resources) {}

  /// A schema may be read more than once, so a repeat is dropped.
  void add(const Json& at, std::string reason) {
    if (listed_.size() == kMostListed) {
      has_more_ = has_more_ || !seen_.contains({&at, reason});
    } else if (seen_.emplace(&at, reason).second) {
      listed_.push_back({resources_.pointer(at), std::move(reason)});
    }
  }

  std::vector<Warning> take() {
    if (has_more_) listed_.push_back({"", "there are more warnings than are listed"});
    return std::move(listed_);
  }

 private:
  const Resources& resources_;
  std::set<std::pair<const Json*, std::string>> seen_;
  std::vector<Warning> listed_;
  bool has_more_ = false;
};

}  // namespace maskwright::grammar
