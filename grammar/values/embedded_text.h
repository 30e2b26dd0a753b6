// What an Embedding does to the strings and keys of a schema.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "grammar/text/marker_scanner.h"
#include "grammar/text/text_set.h"
#include "grammar/values/embedding.h"

namespace maskwright::grammar {

class EmbeddedText {
 public:
  /// Both must outlive this.
  EmbeddedText(const Embedding& embedding, WorkMeter& work);

  bool allows(std::string_view text) const { return !banned_ || !banned_->is_in(text); }
  /// The texts that hold no banned marker. If the machine scans for markers, the set may be
  /// returned as it is. That is not done if a text `must_differ` from others, because the only
  /// texts left that differ might be banned ones.
  TextSet allowed(TextSet texts, bool must_differ);

  bool allows_raw_key(std::string_view name) const;
  std::string spell_raw_key(std::string_view name) const;
  /// Those of the keys that can be written raw, where the schema does not name them.
  TextSet raw_keys(const TextSet& keys);

 private:
  bool may_hold_banned(const Dfa& dfa) const;

  const Embedding& embedding_;
  WorkMeter& work_;
  std::optional<MarkerScanner> banned_;
  DfaPtr without_banned_;
  DfaPtr raw_keys_;
};

}  // namespace maskwright::grammar
