#include "grammar/schema/graph_builder.h"

namespace maskwright::grammar {

GraphBuilder::GraphBuilder(Resources& resources, WorkMeter& work)
    : resources_(resources), work_(work) {
  const Json* root = &resources.root();
  graph_.add({root});
  graph_.add({root, {{root, Types{0, false}}}});
  scopes_[{}];
}

SchemaId GraphBuilder::schema(const Json& json, const DynamicScope& outer) {
  if (json.is_boolean()) return json.is_true() ? kTrueSchema : kFalseSchema;
  if (!json.is_object())
    resources_.fail(ErrorCode::kInvalid, json, "a schema must be an object or a boolean");
  if (json.size == 0) return kTrueSchema;
  const DynamicScope& anchors = resources_.resource_of(json).dynamic_anchors;
  DynamicScope inner = outer;
  inner.insert(anchors.begin(), anchors.end());
  work_.spend(20 * (1 + inner.size()));
  auto& [scope, ids] = *scopes_.try_emplace(std::move(inner)).first;
  const auto [entry, is_new] = ids.try_emplace(&json);
  if (is_new) entry->second = enqueue(json, &scope);
  return entry->second;
}

SchemaId GraphBuilder::constant(const Json& value) { return enqueue(value, nullptr); }

SchemaId GraphBuilder::enqueue(const Json& json, const DynamicScope* scope) {
  limits::kValueSets.check(graph_.schemas.size());
  unread_.push_back({graph_.add({&json}), &json, scope});
  return unread_.back().id;
}

const CompiledRegex& GraphBuilder::pattern(std::string_view text) {
  if (const auto known = patterns_.find(text); known != patterns_.end()) return known->second;
  return patterns_[text] = compile_regex_narrowing(text, Anchoring::kAnywhere, work_);
}

const TextSet& GraphBuilder::widest_reading(std::string_view pattern) {
  const TextSet*& known = widest_readings_[pattern];
  if (known == nullptr) {
    known = &graph_.text_sets.emplace_back(compile_regex_narrowing(pattern, Anchoring::kAnywhere,
                                                                   work_, Dot::kNoLineBreak,
                                                                   DisputedCases::kMatched)
                                               .texts);
  }
  return *known;
}

std::optional<GraphBuilder::Unread> GraphBuilder::next_unread() {
  if (read_ == unread_.size()) return std::nullopt;
  return unread_[read_++];
}

SchemaGraph GraphBuilder::finish(SchemaId root) && {
  graph_.root = root;
  return std::move(graph_);
}

}  // namespace maskwright::grammar
