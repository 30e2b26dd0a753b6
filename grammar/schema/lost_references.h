// Finds the target of a JSON pointer in a `$ref` that, read strictly, points at nothing.
//
// Generators leave the `/` of a name unescaped, as in `#/$defs/Box[shop/Lamp]`, and paste a model
// under a property together with its `$defs`, so that `#/$defs/Knot` is no longer at the root. The
// target is sought from the schemas around the reference, the nearest first, and then in every
// other `$defs`. Where a step finds different targets, none is chosen.
//
// A search costs the depth of the reference, times the square of the pointer's tokens.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/base/work_meter.h"
#include "grammar/schema/resources.h"

namespace maskwright::grammar {

class LostReferences {
 public:
  LostReferences(Resources& resources, WorkMeter& work) : resources_(resources), work_(work) {}

  /// `pointer` is the reference's decoded fragment, and `root` its resource's root.
  /// Throws ConstraintError unless there is one target.
  const Json& find(const Json& reference, const Json& root, std::string_view pointer);

 private:
  using Targets = std::vector<const Json*>;

  void add_targets(const Json& from, std::string_view pointer, Targets& targets);
  void add_definitions(const Json& schema, std::string_view name, Targets& targets);
  const Targets& definitions_anywhere(std::string_view name);
  void drop_copies(Targets& targets);

  Resources& resources_;
  WorkMeter& work_;
  std::map<std::string, Targets, std::less<>> anywhere_;
};

}  // namespace maskwright::grammar
