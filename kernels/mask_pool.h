// The host's side of the masks that stay on a device. It decides what is uploaded, and makes no
// CUDA call itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "kernels/recipe.h"

namespace maskwright::kernels {

class MaskPool {
 public:
  /// `storage` is the host's copy of the pool, and its size is the limit.
  MaskPool(std::span<std::uint32_t> storage, std::size_t mask_words);

  /// The most that one row adds to a program.
  static std::size_t most_program_words(std::size_t mask_words) { return 2 + mask_words; }

  /// Only this call reuses a place, so nothing may be reading the pool when it is made.
  void begin_step(std::size_t rows);
  void add_row(const Recipe& recipe);

  /// The step's rows, in the format of kernels/recipe_code.h.
  std::span<const std::uint32_t> program() const { return program_; }

  /// The device has the start of the storage. The program also needs the words that follow.
  std::size_t sent_words() const { return sent_; }
  std::size_t unsent_words() const { return used_ - sent_; }
  void mark_sent() { sent_ = used_; }

 private:
  using Words = std::span<const std::uint32_t>;

  // These return false if the row has to travel as a bitmask.
  bool add_passes(const Recipe& recipe);
  bool add_bases(const Recipe::Pass& pass);

  void add_runs(const Recipe::Pass& pass);
  void add_to_run(std::span<const std::int32_t> tokens);
  void end_run();

  // These return kAbsent if there is no room.
  std::uint32_t place_of_set(const TokenSet& set);
  std::uint32_t place_of(Words words);

  bool holds(std::uint32_t place, Words words) const;

  std::span<std::uint32_t> storage_;
  std::size_t mask_words_;
  std::size_t used_ = 0;
  std::size_t sent_ = 0;
  bool is_full_ = false;
  std::unordered_map<std::size_t, std::uint32_t> by_hash_;
  std::unordered_map<const TokenSet*, std::uint32_t> by_address_;

  std::vector<std::uint32_t> program_;
  std::size_t next_row_ = 0;
  std::vector<std::uint32_t> run_tokens_;
  std::vector<std::uint32_t> run_lists_;
};

}  // namespace maskwright::kernels
