// Errors as OpenAI's clients expect them.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "maskwright/error.h"

namespace maskwright::server {

enum class Status : std::uint16_t {
  kBadRequest = 400,
  kUnauthorized = 401,
  kNotFound = 404,
  kTooLarge = 413,
  kTooManyRequests = 429,
  kServerError = 500,
  kUnavailable = 503,
};

/// A narrowing or a warning.
struct Remark {
  std::string pointer;
  std::string reason;
  std::string tool;  ///< Empty for the answer's own constraint.
};

/// The contents of an error reply. An empty string is sent as null.
struct Problem {
  Status status = Status::kBadRequest;
  std::string message;
  std::string code;
  std::string param;                   ///< The request field at fault.
  std::optional<std::string> pointer;  ///< Into the schema or the tag.
  std::vector<Remark> warnings;
};

/// An Error that knows its reply.
class ApiError : public Error {
 public:
  /// A bad value in the request field `param`.
  ApiError(ErrorCode code, const std::string& param, const std::string& message);
  explicit ApiError(Problem problem)
      : Error(ErrorCode::kInvalid, problem.message), problem_(std::move(problem)) {}

  const Problem& problem() const { return problem_; }

 private:
  Problem problem_;
};

inline Problem shutting_down() {
  return {Status::kUnavailable, "the server is shutting down", "shutting_down"};
}

/// The reply for an exception that a request raised.
Problem diagnose(const std::exception_ptr& exception);

}  // namespace maskwright::server
