// A recipe is a mask written as a few references to sets that already exist, and short lists of
// corrections. Inside a string with room for five more characters, it might be "the tokens of any
// text, within those of at most five characters, plus these closing tokens".
//
// That is tens of times smaller than the mask. The CPU expands it by plain copies. A device keeps
// the sets and lists, and is sent only the references.
//
// The mask is a union of terms, less the forbidden tokens. Each live alternative of a constraint
// writes a term of its own, so a token that one of them denies stays allowed if another takes it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace maskwright::kernels {

/// Laid out as a mask. All the sets of a recipe are as long as the mask that it expands to.
using TokenSet = std::vector<std::uint32_t>;

/// The sets and lists that a recipe is given must outlive it.
class Recipe {
 public:
  using Tokens = std::span<const std::int32_t>;

  /// The tokens of `all` that are in `within` and in neither `without`. Null stands for no filter.
  struct Base {
    const TokenSet* all;
    const TokenSet* within = nullptr;
    std::array<const TokenSet*, 2> without{};

    std::uint32_t word(std::size_t index) const {
      std::uint32_t tokens = (*all)[index];
      if (within != nullptr) tokens &= (*within)[index];
      for (const TokenSet* excluded : without) {
        if (excluded != nullptr) tokens &= ~(*excluded)[index];
      }
      return tokens;
    }
    bool operator==(const Base&) const = default;
  };

  struct Patch {
    Tokens tokens;
    bool allows;
  };

  /// One stage of the expansion: a term, or the forbidden tokens as patches that deny.
  struct Pass {
    std::span<const Base> bases;
    Tokens singles;
    std::span<const Patch> patches;
    /// It is expanded apart and then ORed on, since it might deny what an earlier term allowed.
    bool needs_scratch = false;

    bool is_empty() const { return bases.empty() && singles.empty() && patches.empty(); }
    bool denies() const { return !std::ranges::all_of(patches, &Patch::allows); }
  };

  void clear();

  /// What is added from here on is a new term. An empty term costs nothing.
  void begin_term();

  /// A term's bases and single tokens are applied before its patches, whenever they were added.
  void add(const Base& base);
  void add(std::int32_t token) { singles_.push_back(token); }

  /// These add patches, which are applied in order, and affect only their own term.
  void allow(Tokens tokens) { append(patches_, last_.patches, {tokens, true}); }
  void deny(Tokens tokens) { append(patches_, last_.patches, {tokens, false}); }

  /// Keeps the tokens out of the mask, whichever term allows them, before or after this call.
  void forbid(Tokens tokens) { append(forbidden_, 0, {tokens, false}); }

  void expand(std::span<std::uint32_t> mask) const;

  /// One bit of the mask, without the rest.
  bool allows(std::int32_t token) const;

  /// Calls `visit` with each Pass, at least once. The first pass overwrites the mask, and the
  /// others work on top of it. One term that denies tokens goes first, where it cannot clear
  /// another term's bits and so needs no scratch row.
  template <class Visit>
  void for_each_pass(Visit visit) const {
    std::size_t first = 0;
    for (std::size_t index = term_count(); index > 1 && first == 0; --index) {
      if (term(index - 1).denies()) first = index - 1;
    }
    visit(term(first));
    for (std::size_t index = 0; index < term_count(); ++index) {
      if (index == first) continue;
      Pass pass = term(index);
      pass.needs_scratch = pass.denies();
      if (!pass.is_empty()) visit(pass);
    }
    if (!forbidden_.empty()) visit(Pass{{}, {}, forbidden_});
  }

 private:
  /// Where a term starts in each array.
  struct Start {
    std::size_t bases = 0;
    std::size_t singles = 0;
    std::size_t patches = 0;

    bool operator==(const Start&) const = default;
  };

  /// Joins the patch to the one before where it can, unless that is among the first `closed`.
  static void append(std::vector<Patch>& patches, std::size_t closed, Patch patch) {
    if (patch.tokens.empty()) return;
    if (patches.size() > closed && patches.back().allows == patch.allows) {
      if (Tokens& last = patches.back().tokens; last.data() + last.size() == patch.tokens.data()) {
        last = {last.data(), last.size() + patch.tokens.size()};
        return;
      }
    }
    patches.push_back(patch);
  }

  Start end() const { return {bases_.size(), singles_.size(), patches_.size()}; }
  std::size_t term_count() const { return later_terms_.size() + 1; }
  Pass term(std::size_t index) const;

  std::vector<Base> bases_;
  std::vector<std::int32_t> singles_;
  std::vector<Patch> patches_;
  std::vector<Patch> forbidden_;
  std::vector<Start> later_terms_;  ///< All but the first, so that one term allocates nothing.
  Start last_;                      ///< Of the term that is being written.
};

}  // namespace maskwright::kernels
