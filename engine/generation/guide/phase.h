// An output is written in phases: thinking, the answer, and each section's body and what follows.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/generation/guide/markers.h"
#include "fsm/sequence.h"
#include "fsm/text/recipe.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

/// The next token's mask in the making: `base`, without `denied`, and with `allowed`. End tokens
/// are not a phase's business.
struct Offer {
  fsm::Recipe base;
  std::vector<TokenId> denied;
  std::vector<TokenId> allowed;
  bool budget_binds = false;  ///< Whether the budget kept a token out.
};

/// The bytes that a token adds to each part of the output.
struct Written {
  std::string reasoning;
  std::string answer;
  std::optional<SectionText> section;
  bool is_in_document = false;  ///< Whether a constraint took the token, or a part of it.
};

/// The constrained answer, or a section's body.
struct Document {
  fsm::Sequence* sequence;
  std::optional<SectionText> section;  ///< Its number and its kind.
  std::size_t reserve = 0;             ///< The tokens of its closing marker.
  std::size_t first_token = 0;         ///< Its place in the output, which the Guide fills in.
};

/// What the phases of one request share.
struct Plot {
  /// Throws Error for markers that make no sense.
  Plot(const ModelTokens& model_tokens, const GenerationRequest& request);

  /// The fewest tokens for what follows the thinking, and for all of the output.
  std::size_t answer_cost() const;
  std::size_t cost() const;

  Markers thinking_end() const;

  const ModelTokens* tokens;
  std::optional<Constraint> constraint;
  std::optional<Reasoning> reasoning;
  Sections sections;
  bool has_stop_strings;
  bool names_controls;

  /// The ways into the first section, and into a later one, and the way out of each kind.
  std::optional<Markers> first_openings;
  std::optional<Markers> later_openings;
  std::vector<Markers> closings;
};

/// Invariant: a complete output and an end token fit in `left`, which counts the next token too.
/// It may be kUnlimited for a time, and become a budget wherever fits() says so.
class Phase {
 public:
  Phase() = default;
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  virtual ~Phase() = default;

  /// Adds to an empty offer. It leaves some token allowed, unless may_end().
  virtual void offer(std::size_t left, Offer& offer) = 0;

  /// Takes a token that was offered. Returns the next phase, or null to stay.
  virtual std::unique_ptr<Phase> accept(TokenId token, std::size_t left, Written& written) = 0;

  /// The bytes that every way forward begins with.
  virtual std::string forced_bytes(std::size_t left) = 0;

  /// Whether the invariant would hold.
  virtual bool fits(std::size_t left) = 0;
  /// The document that is being written, or that the output may end after.
  virtual std::optional<Document> document() { return std::nullopt; }

  /// Whether the model can write any text, so that no token is ever the only one.
  virtual bool is_free(std::size_t /*left*/) const { return false; }
  virtual bool is_thinking() const { return false; }
  virtual bool may_end() const { return false; }

  /// Whether the output may end after the first `length` bytes of the answer.
  virtual bool may_end_after(std::size_t /*length*/) const { return false; }

  /// At the output's end, writes what was held back in case it began a marker.
  virtual void flush(Written& /*written*/) {}
};

/// `plot` must outlive the phases, and `budget` be at least its cost.
std::unique_ptr<Phase> first_phase(const Plot& plot, std::size_t budget);

}  // namespace maskwright::generation
