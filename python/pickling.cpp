// A vocabulary's tokens are packed into one string, since an object for each is slow to pickle.
// Each token is a 32-bit little-endian header and its spelling. The header is twice the size of the
// spelling, plus one if that is a control token's name.
#include "python/pickling.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "engine/matcher_access.h"
#include "maskwright/error.h"

namespace maskwright::python {
namespace {

namespace nb = nanobind;

constexpr std::size_t kHeaderBytes = 4;

template <class... State>
nb::object reduce(const char* kind, State&&... state) {
  return nb::module_::import_("maskwright._pickling")
      .attr("reduce")(kind, std::forward<State>(state)...);
}

nb::object to_tuple(std::span<const TokenId> tokens) {
  return nb::tuple(nb::cast(std::vector(tokens.begin(), tokens.end())));
}

std::string_view take(std::string_view& rest, std::size_t size) {
  if (size > rest.size()) throw Error(ErrorCode::kInvalid, "the vocabulary is cut short");
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

}  // namespace

nb::object reduce_vocabulary(const Vocabulary& vocabulary) {
  std::string packed;
  for (TokenId token = 0; token < std::ssize(vocabulary); ++token) {
    const bool is_name = vocabulary.bytes(token).empty();
    const std::string_view spelling = is_name ? vocabulary.name(token) : vocabulary.bytes(token);
    const std::size_t header = 2 * spelling.size() + (is_name ? 1 : 0);
    for (std::size_t i = 0; i < kHeaderBytes; ++i) packed += static_cast<char>(header >> (8 * i));
    packed += spelling;
  }
  return reduce("vocabulary", nb::bytes(packed.data(), packed.size()),
                to_tuple(vocabulary.eos_token_ids()));
}

Vocabulary unpack_vocabulary(const nb::bytes& packed, std::vector<TokenId> ends) {
  std::string_view rest(packed.c_str(), packed.size());
  const nb::gil_scoped_release released;
  std::vector<std::string> texts;
  std::map<TokenId, std::string> names;
  while (!rest.empty()) {
    const std::string_view header_bytes = take(rest, kHeaderBytes);
    std::size_t header = 0;
    for (std::size_t i = 0; i < kHeaderBytes; ++i)
      header |= std::size_t{static_cast<std::uint8_t>(header_bytes[i])} << (8 * i);
    const std::string_view spelling = take(rest, header / 2);
    const bool is_name = header % 2 == 1;
    if (is_name) names.emplace(static_cast<TokenId>(texts.size()), spelling);
    texts.emplace_back(is_name ? std::string_view() : spelling);
  }
  return {std::move(texts), std::move(ends), names};
}

nb::object reduce_constraint(const SourcedConstraint& constraint) {
  if (!constraint.source.is_valid())
    throw nb::type_error("only a constraint from maskwright.Compiler can be pickled");
  return reduce("constraint", *constraint.source);
}

nb::object reduce_matcher(GuardedMatcher& matcher) {
  const nb::object tokens =
      to_tuple(engine::MatcherAccess::sequence(*matcher.operator->()).tokens());
  return reduce("matcher", matcher.origin().constraint, matcher.origin().max_tokens, tokens);
}

}  // namespace maskwright::python
