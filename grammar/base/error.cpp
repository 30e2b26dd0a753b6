#include "maskwright/error.h"

namespace maskwright {

std::string_view to_string(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalid: return "invalid";
    case ErrorCode::kUnsupported: return "unsupported";
    case ErrorCode::kUnsatisfiable: return "unsatisfiable";
    case ErrorCode::kLimit: return "limit";
    case ErrorCode::kBudget: return "budget";
    case ErrorCode::kIo: return "io";
    case ErrorCode::kInternal: return "internal";
  }
  return "invalid";
}

ConstraintError::ConstraintError(ErrorCode code, const std::string& pointer,
                                 const std::string& reason)
    : Error(code, pointer.empty() ? reason : reason + " (at " + pointer + ")"),
      pointer_(pointer),
      reason_(reason) {}

}  // namespace maskwright
