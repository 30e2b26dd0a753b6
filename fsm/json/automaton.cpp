#include "fsm/json/automaton.h"

#include "fsm/json/diagnosis.h"
#include "fsm/json/json_machine.h"
#include "fsm/vocabulary/fewest_tokens.h"
#include "grammar/json/prefix.h"

namespace maskwright::fsm {

JsonAutomaton::JsonAutomaton(std::shared_ptr<const TokenTables> tables, grammar::Grammar grammar,
                             std::size_t mask_bytes)
    : tables_(std::move(tables)),
      grammar_(std::move(grammar)),
      table_bytes_(grammar_.memory_bytes()),
      masks_(tables_->text, grammar_.patterns, mask_bytes),
      literal_masks_(*tables_, grammar_.literals, mask_bytes / 4) {}

const Costs& JsonAutomaton::costs(Cost style_price) const {
  costs_once_.run([&] {
    const std::uint32_t most_opened = grammar_.styled == grammar::Embedding::Styled::kNowhere
                                          ? tables_->json.most_opened
                                          : tables_->most_opened_by_markers();
    costs_.emplace(grammar_, tables_->trie, most_opened, style_price);
    table_bytes_ += costs_->memory_bytes();
  });
  return *costs_;
}

std::unique_ptr<Machine> JsonAutomaton::start(bool with_costs) const {
  return std::make_unique<JsonMachine>(*this, with_costs);
}

Diagnosis JsonAutomaton::diagnose(std::string_view text) const {
  return diagnose_json(grammar_, tables_->alphabet, text);
}

Diagnosis JsonAutomaton::diagnose(std::span<const TokenId> output) const {
  std::string text;
  for (const TokenId token : output) text += tables_->texts[token];
  Diagnosis diagnosis = diagnose(text);
  if (!output.empty() && tables_->usable[output.back()].empty()) {
    text.resize(text.size() - tables_->texts[output.back()].size());
    diagnosis = diagnose(text);
    diagnosis.misfit =
        "token " + std::to_string(output.back()) + ", which is never allowed as text";
  }
  return diagnosis;
}

// Where costs are loose, as for unique items, the search for a witness may waste tokens on
// whitespace and short pieces. So its text is compacted and tokenised again.
std::vector<TokenId> JsonAutomaton::shortened(std::vector<TokenId> output) const {
  std::string text;
  for (const TokenId token : output) text += tables_->usable[token];
  if (grammar_.whitespace != Whitespace::kIndent) text = grammar::without_whitespace(text);
  return fewest_tokens(text, tables_->trie);
}

}  // namespace maskwright::fsm
