// Gathers a request's tools, whichever protocol they are written in.
#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "server/protocol/field.h"
#include "server/service/chat_service.h"

namespace maskwright::server {

/// What a tool takes: arguments under a schema, or a custom tool's text.
struct ToolInput {
  std::string parameters;
  std::optional<InputFormat> custom;
};

/// The schema in `field`. Without one, the tool takes `{}`.
ToolInput read_parameters(const Field& field);

/// Throws for any of these that is there, since a constraint must not be ignored.
void refuse_misplaced(std::initializer_list<Field> fields, const std::string& hint);

/// The name under which the model knows a tool of a namespace, which may be empty.
std::string full_name(const std::string& name_space, const std::string& name);

/// Agents offer many tools that they did not write. So a malformed one is left out and reported,
/// unless it is strict, is the one named, or leaves no other.
class ToolList {
 public:
  /// `request` must outlive this.
  explicit ToolList(ChatRequest& request) : request_(&request) {}

  /// `definition` is `item`, or the object in it that has the name. `read_input` may throw
  /// ApiError.
  void add(const Field& item, const Field& definition, const std::function<ToolInput()>& read_input,
           const std::string& name_space = "");
  /// Reports a tool that the protocol's owner would run or define, such as a web search.
  void leave_out_hosted(const Field& item);
  /// Call it after the last add().
  void finish() const;

  /// The index of a tool. Without a namespace, `name` may also be of a tool that has one, if that
  /// is the only tool of that name. Throws ApiError if it was left out, or there is none.
  std::size_t find(const Field& name, const std::string& name_space = "") const;
  /// Asks for exactly one call of that tool.
  void require(std::size_t index);

 private:
  ChatRequest* request_;
  std::size_t offered_ = 0;
  std::map<std::string, std::size_t> indices_;
  std::map<std::string, std::exception_ptr> faults_;  ///< By the name of the tool.
};

}  // namespace maskwright::server
