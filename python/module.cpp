// maskwright._core. Its types and documentation are in maskwright/_core.pyi.
//
// Loads and compiles release the GIL. A matcher's calls take about a microsecond, so they keep it,
// which also means that two threads are never inside one matcher. For batches, see
// guarded_matcher.h.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <utility>

#include "maskwright/compiler.h"
#include "python/arrays.h"

namespace maskwright::python {
namespace {

namespace nb = nanobind;
using nb::literals::operator""_a;
using ReleaseGil = nb::call_guard<nb::gil_scoped_release>;

// A message may quote part of a character.
nb::object to_str(std::string_view text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

void raise_in_python(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const ConstraintError& error) {
    const nb::object type = nb::module_::import_("maskwright._errors").attr("ConstraintError");
    const nb::object value =
        type(to_str(error.what()), to_string(error.code()), to_str(error.pointer()));
    PyErr_SetObject(type.ptr(), value.ptr());
  } catch (const Error& error) {
    PyErr_SetObject(error.code() == ErrorCode::kIo ? PyExc_OSError : PyExc_ValueError,
                    to_str(error.what()).ptr());
  }
}

// Takes any integer, NumPy's and torch's too. One that is past every vocabulary becomes -1.
TokenId to_token(nb::handle object) {
  int overflow = 0;
  const long value = PyLong_AsLongAndOverflow(object.ptr(), &overflow);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return std::in_range<TokenId>(value) ? static_cast<TokenId>(value) : -1;
}

std::size_t to_count(std::int64_t value, const char* name) {
  if (value < 0) throw Error(ErrorCode::kInvalid, std::string(name) + " cannot be negative");
  return static_cast<std::size_t>(value);
}

void bind_vocabulary(nb::module_& module) {
  nb::class_<Vocabulary>(module, "Vocabulary")
      .def(
          "__init__",
          [](Vocabulary* self, const std::vector<nb::bytes>& tokens, std::vector<TokenId> eos) {
            std::vector<std::string> texts;
            texts.reserve(tokens.size());
            for (const nb::bytes& token : tokens) texts.emplace_back(token.c_str(), token.size());
            const nb::gil_scoped_release released;
            new (self) Vocabulary(std::move(texts), std::move(eos));
          },
          "tokens"_a, "eos_token_ids"_a)
      .def_static("load", &Vocabulary::load, "path"_a, "eos_token_ids"_a = nb::none(),
                  "size"_a = nb::none(), ReleaseGil())
      .def_prop_ro("size", &Vocabulary::size)
      .def_prop_ro("mask_words", &Vocabulary::mask_words)
      .def_prop_ro("eos_token_ids",
                   [](const Vocabulary& self) {
                     return std::vector(self.eos_token_ids().begin(), self.eos_token_ids().end());
                   })
      .def(
          "token_bytes",
          [](const Vocabulary& self, nb::handle token) {
            const TokenId id = to_token(token);
            if (id < 0 || std::cmp_greater_equal(id, self.size())) {
              throw nb::index_error("the token is not in the vocabulary");
            }
            return nb::bytes(self.bytes(id).data(), self.bytes(id).size());
          },
          "token"_a);
}

void bind_matcher(nb::module_& module) {
  nb::class_<GuardedMatcher>(module, "Matcher")
      .def("fill_mask", &fill_mask, "mask"_a)
      .def(
          "accept",
          [](GuardedMatcher& self, nb::handle token) {
            const TokenId id = to_token(token);
            return self->accept(id);
          },
          "token"_a)
      .def(
          "rollback",
          [](GuardedMatcher& self, std::int64_t n) { self->rollback(to_count(n, "n")); }, "n"_a)
      .def("fork", [](GuardedMatcher& self) { return GuardedMatcher(self->fork()); })
      .def(
          "validate",
          [](GuardedMatcher& self, const nb::iterable& tokens) {
            std::vector<TokenId> ids;
            for (const nb::handle token : tokens) ids.push_back(to_token(token));
            return self->validate(ids);
          },
          "tokens"_a)
      .def("forced_bytes",
           [](GuardedMatcher& self) {
             const std::string forced = self->forced_bytes();
             return nb::bytes(forced.data(), forced.size());
           })
      .def_prop_ro("can_finish", [](GuardedMatcher& self) { return self->can_finish(); })
      .def_prop_ro("finished", [](GuardedMatcher& self) { return self->finished(); })
      .def_prop_ro("budget_binds", [](GuardedMatcher& self) { return self->budget_binds(); });
}

void bind_batch_filler(nb::module_& module) {
  nb::class_<BatchFiller>(module, "BatchFiller")
      .def(
          "__init__",
          [](BatchFiller* self, std::int64_t threads) {
            new (self) BatchFiller(to_count(threads, "threads"));
          },
          "threads"_a)
      .def("fill_masks", &fill_masks, "matchers"_a, "masks"_a);
}

void bind_constraint(nb::module_& module) {
  nb::class_<Constraint>(module, "Constraint")
      .def(
          "matcher",
          [](const Constraint& self, std::optional<std::int64_t> max_tokens) {
            if (!max_tokens) return GuardedMatcher(self.matcher());
            // A budget that has run below zero is too small, like any other.
            return GuardedMatcher(
                self.matcher(static_cast<std::size_t>(std::max<std::int64_t>(*max_tokens, 0))));
          },
          "max_tokens"_a = nb::none(), ReleaseGil())
      .def_prop_ro("min_tokens", &Constraint::min_tokens, ReleaseGil())
      .def_prop_ro("narrowings", [](const Constraint& self) {
        const nb::object type = nb::module_::import_("maskwright._errors").attr("Narrowing");
        nb::list list;
        for (const Narrowing& narrowing : self.narrowings()) {
          list.append(type(to_str(narrowing.pointer), to_str(narrowing.reason)));
        }
        return list;
      });
}

template <typename Value>
Value option(std::string_view name, std::string_view given,
             std::initializer_list<std::pair<std::string_view, Value>> values) {
  std::string known;
  for (const auto& [spelling, value] : values) {
    if (spelling == given) return value;
    known.append(known.empty() ? "" : ", ").append(spelling);
  }
  throw ConstraintError(
      ErrorCode::kInvalid, "",
      std::string(name) + " must be one of " + known + ", not '" + std::string(given) + "'");
}

Constraint compile_schema(const Compiler& compiler, std::string_view schema,
                          std::string_view key_order, bool assert_formats, std::string_view dialect,
                          std::map<std::string, std::string> resources, std::string_view whitespace,
                          std::uint8_t indent) {
  return compiler.json_schema(
      schema,
      {.key_order = option<KeyOrder>("key_order", key_order,
                                     {{"schema", KeyOrder::kSchema}, {"any", KeyOrder::kAny}}),
       .assert_formats = assert_formats,
       .default_dialect = option<Dialect>("default_dialect", dialect,
                                          {{"draft4", Dialect::kDraft4},
                                           {"draft6", Dialect::kDraft6},
                                           {"draft7", Dialect::kDraft7},
                                           {"2019-09", Dialect::kDraft2019},
                                           {"2020-12", Dialect::kDraft2020},
                                           {"openapi-3.0", Dialect::kOpenApi30}}),
       .resources = std::move(resources),
       .whitespace = option<Whitespace>("whitespace", whitespace,
                                        {{"flexible", Whitespace::kFlexible},
                                         {"compact", Whitespace::kCompact},
                                         {"indent", Whitespace::kIndent}}),
       .indent = indent});
}

void bind_compiler(nb::module_& module) {
  module.attr("DEFAULT_CACHE_BYTES") = Compiler::kDefaultCacheBytes;
  nb::class_<Compiler>(module, "Compiler")
      .def(nb::init<const Vocabulary&, std::size_t>(), "vocabulary"_a, "cache_bytes"_a)
      .def("json_schema", &compile_schema, "schema"_a, "key_order"_a, "assert_formats"_a,
           "default_dialect"_a, "resources"_a, "whitespace"_a, "indent"_a, ReleaseGil())
      .def("regex", &Compiler::regex, "pattern"_a, ReleaseGil())
      .def(
          "choice",
          [](const Compiler& self, const std::vector<std::string>& choices) {
            return self.choice(choices);
          },
          "choices"_a, ReleaseGil());
}

}  // namespace

NB_MODULE(_core, module) {
  import_numpy();
  // A daemon thread or an exit from a handler leaves objects alive, which is not worth a warning.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  module.attr("__version__") = MASKWRIGHT_VERSION;
  bind_vocabulary(module);
  bind_matcher(module);
  bind_batch_filler(module);
  bind_constraint(module);
  bind_compiler(module);
  module.def("apply_mask", &apply_masks, "logits"_a, "mask"_a, "rows"_a = nb::none());
}

}  // namespace maskwright::python
