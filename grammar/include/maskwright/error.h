// The one error convention: bad input throws an Error with a code. Assertions are for bugs.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace maskwright {

enum class ErrorCode : std::uint8_t {
  kInvalid,        ///< The input is malformed.
  kUnsupported,    ///< The input is well formed, but asks for something that is not implemented.
  kUnsatisfiable,  ///< No output satisfies the constraint.
  kLimit,          ///< The input is past a size or work limit.
  kBudget,         ///< No valid output fits the token budget.
  kIo,             ///< A file, the network or a device failed. Never the code of a ConstraintError.
  kInternal,       ///< An invariant is broken: a fault in Maskwright, or in a Model.
};

/// "invalid", "unsupported", "unsatisfiable", "limit", "budget", "io" or "internal".
std::string_view to_string(ErrorCode code);

class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

/// A constraint that cannot be compiled or started. what() holds the reason and the pointer.
class ConstraintError : public Error {
 public:
  ConstraintError(ErrorCode code, const std::string& pointer, const std::string& reason);

  /// The JSON pointer of the part of the schema at fault. Empty for the root.
  const std::string& pointer() const { return pointer_; }
  const std::string& reason() const { return reason_; }

 private:
  std::string pointer_;
  std::string reason_;
};

}  // namespace maskwright
