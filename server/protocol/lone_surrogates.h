// JavaScript clients that shorten a text can cut an emoji in half, and send the rest as "\ud83c".
#pragma once

#include <string>
#include <string_view>

namespace maskwright::server {

/// A request's JSON, or a batch line's, with "\ufffd" for each lone surrogate in a prompt, a
/// message or a description. One in a constraint stays, to be refused, since no output could match
/// it.
std::string mend_lone_surrogates(std::string_view json);

}  // namespace maskwright::server
