// The model's slots and the tokens that each holds, which a new request can start from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "maskwright/model.h"

namespace maskwright::generation {

std::size_t common_prefix(std::span<const TokenId> a, std::span<const TokenId> b);

/// Belongs to the decode thread.
class PrefixCache {
 public:
  explicit PrefixCache(Model& model);

  /// Whether a slot is free, and cache for a sequence of `length` tokens and for all to grow a bit.
  bool has_room_for(std::size_t length) const;

  /// Gives a slot to such a sequence. The slot starts with the longest prefix of `reusable` that
  /// any slot held.
  SequenceId acquire(std::size_t length, std::span<const TokenId> reusable);
  /// Sets the tokens that a slot in use may hold. False if the others in use leave too few.
  bool try_reserve(SequenceId slot, std::size_t length);
  /// Leaves a slot with at most `length` tokens. If the model cannot go back there, with none.
  void truncate(SequenceId slot, std::size_t length);
  /// Copies a longer prefix of `reusable`, if another slot now holds one.
  void catch_up(SequenceId slot, std::span<const TokenId> reusable);
  /// What the slot holds is kept for as long as there is room.
  void release(SequenceId slot);

  std::size_t size(SequenceId slot) const { return slots_[slot].tokens.size(); }
  void append(SequenceId slot, TokenId token) { slots_[slot].tokens.push_back(token); }
  void clear(SequenceId slot);
  /// Clears the slots that are not in use.
  void clear_idle();

 private:
  struct Slot {
    std::vector<TokenId> tokens;
    std::size_t prompt_size = 0;
    std::size_t reserved = 0;  ///< Zero while it is idle.
    std::uint64_t released_at = 0;
  };

  bool can_copy(SequenceId slot, std::size_t length) const;
  std::size_t tokens_claimed() const;
  SequenceId id_of(const Slot& slot) const;

  Model* model_;
  ModelCapacity capacity_;
  std::vector<Slot> slots_;
  std::size_t reserved_ = 0;
  std::uint64_t clock_ = 0;
};

}  // namespace maskwright::generation
