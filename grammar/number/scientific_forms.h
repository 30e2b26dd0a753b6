// The spellings of a range of numbers that have an exponent, as a machine over their characters.
//
// An exponent must bring the value into range, and may follow three kinds of mantissa: one that is
// normalised (3e-4), one that is itself in range (0.5e2), and one that is at least 1 but below the
// range (25e3, above 1,000). Other mantissas get none. Otherwise a model that wrote 150 under a
// maximum of 100 would be forced on to "150e-1", and one that wrote 0 under a minimum of 1 to
// "0.5e1".
//
// While it reads the mantissa, the machine keeps its order of magnitude, and how its significant
// digits compare with those of each bound. At the `e` that settles the exponents exactly: under a
// maximum of 0.3, "2.5" may take up to -1, and "3.5" up to -2.
//
// There are a few states for each order and each digit of a bound, so a few hundred in all.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "grammar/number/number_set.h"

namespace maskwright::grammar {

class ScientificForms {
 public:
  /// A Mantissa or an Exponent, packed. Equal states accept the same endings.
  using State = std::array<std::int64_t, 2>;

  /// It also accepts all that `plain` does: the range's numbers without an exponent.
  ScientificForms(const Dfa& plain, const std::optional<NumberBound>& lower,
                  const std::optional<NumberBound>& upper);

  static State start();
  /// False if no number starts so.
  bool step(State& state, char c) const;
  bool accepts(const State& state) const;

 private:
  struct Mantissa;
  struct Exponent;
  /// Of the numbers in range that have one sign, and that a double can hold.
  struct Magnitudes {
    Magnitudes(const std::optional<NumberBound>& lower, const std::optional<NumberBound>& upper);

    NumberBound least;
    NumberBound most;
  };

  const Magnitudes& magnitudes(const Mantissa& mantissa) const;
  bool read(Mantissa& mantissa, char c) const;
  bool may_be_out_of_range(const Mantissa& mantissa) const;
  void read_significant(Mantissa& mantissa, char digit) const;
  void forget_far_bounds(Mantissa& mantissa) const;
  std::optional<Exponent> exponent_after(const Mantissa& mantissa) const;

  const Dfa& plain_;
  Magnitudes positive_;
  Magnitudes negative_;
};

}  // namespace maskwright::grammar
