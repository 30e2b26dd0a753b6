#include "fsm/automaton.h"

#include "fsm/witness.h"

namespace maskwright::fsm {

const std::vector<TokenId>& Automaton::witness(grammar::WorkObserver* observer) const {
  if (witness_bytes_ == 0) grammar::limits::kShortestDocument.check(start(true)->cost());
  witness_once_.run([&] {
    witness_ = shortened(find_witness(*start(true), tokens(), observer));
    witness_bytes_ = sizeof(std::vector<TokenId>) + witness_.capacity() * sizeof(TokenId);
  });
  return witness_;
}

}  // namespace maskwright::fsm
