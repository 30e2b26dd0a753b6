#include "server/base/api_error.h"

namespace maskwright::server {

ApiError::ApiError(ErrorCode code, const std::string& param, const std::string& message)
    : Error(code, message),
      problem_{Status::kBadRequest, message, std::string(to_string(code)), param} {}

Problem diagnose(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const ApiError& error) {
    return error.problem();
  } catch (const ConstraintError& error) {
    return {Status::kBadRequest, error.what(), std::string(to_string(error.code())),
            error.code() == ErrorCode::kBudget ? "max_tokens" : "", error.pointer()};
  } catch (const Error& error) {
    const bool is_ours = error.code() == ErrorCode::kIo || error.code() == ErrorCode::kInternal;
    return {is_ours ? Status::kServerError : Status::kBadRequest, error.what(),
            std::string(to_string(error.code()))};
  } catch (const std::exception& error) {
    return {Status::kServerError, error.what()};
  }
}

}  // namespace maskwright::server
