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
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <map>
#include <utility>

#include "engine/option_names.h"
#include "kernels/kernels.h"
#include "maskwright/compiler.h"
#include "python/arrays.h"
#include "python/pickling.h"
#include "python/resident_masks.h"
#include "python/sampling.h"

namespace maskwright::python {
namespace {

namespace nb = nanobind;
using nb::literals::operator""_a;
using ReleaseGil = nb::call_guard<nb::gil_scoped_release>;

const char* doc(std::string_view name) {
  static const std::map<std::string_view, const char*> docstrings{
#include "docstrings.inc"
  };
  return docstrings.at(name);
}

nb::object report_type(const char* name) {
  return nb::module_::import_("maskwright._errors").attr(name);
}

// A message may quote part of a character.
nb::object to_str(std::string_view text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

void raise_in_python(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const ConstraintError& error) {
    const nb::object type = report_type("ConstraintError");
    const nb::object value =
        type(to_str(error.what()), to_string(error.code()), to_str(error.pointer()));
    PyErr_SetObject(type.ptr(), value.ptr());
  } catch (const Error& error) {
    PyErr_SetObject(error.code() == ErrorCode::kIo ? PyExc_OSError : PyExc_ValueError,
                    to_str(error.what()).ptr());
  } catch (const kernels::DeviceError& error) {
    PyErr_SetObject(PyExc_OSError, to_str(error.what()).ptr());
  }
}

// Takes any integer, NumPy's and torch's too. One that is past every vocabulary becomes -1.
TokenId to_token(nb::handle object) {
  int overflow = 0;
  const long value = PyLong_AsLongAndOverflow(object.ptr(), &overflow);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return std::in_range<TokenId>(value) ? static_cast<TokenId>(value) : -1;
}

std::vector<TokenId> to_tokens(const nb::iterable& objects) {
  std::vector<TokenId> tokens;
  for (const nb::handle object : objects) tokens.push_back(to_token(object));
  return tokens;
}

nb::object to_python(const std::optional<Rejection>& rejection) {
  if (!rejection) return nb::none();
  return report_type("Rejection")(rejection->offset, to_str(rejection->pointer),
                                  to_str(rejection->expected), to_str(rejection->message));
}

nb::dict to_python(const std::vector<Span>& spans) {
  const nb::object type = report_type("Span");
  nb::dict by_name;
  for (const Span& span : spans) {
    by_name.attr("setdefault")(to_str(span.name), nb::list())
        .attr("append")(
            type(span.start, span.end, span.content_start, span.content_end, span.complete));
  }
  return by_name;
}

std::size_t to_count(std::int64_t value, const char* name) {
  if (value < 0) throw Error(ErrorCode::kInvalid, std::string(name) + " cannot be negative");
  return static_cast<std::size_t>(value);
}

TokenId token_of(const Vocabulary& vocabulary, nb::handle token) {
  const TokenId id = to_token(token);
  if (id < 0 || std::cmp_greater_equal(id, vocabulary.size())) {
    throw nb::index_error("the token is not in the vocabulary");
  }
  return id;
}

/// For a class whose objects never change, so that a copy can be the object itself.
template <class Class>
nb::class_<Class> immutable_class(nb::module_& module, const char* name) {
  nb::class_<Class> type(module, name, doc(name));
  type.def("__copy__", [](nb::handle self) { return nb::borrow(self); });
  type.def("__deepcopy__", [](nb::handle self, nb::handle /*memo*/) { return nb::borrow(self); });
  return type;
}

nb::object load_vocabulary(nb::handle source, const std::optional<std::vector<TokenId>>& eos,
                           std::optional<std::size_t> size, bool added_tokens_as_text) {
  std::filesystem::path path;
  if (!nb::try_cast(source, path)) {
    return nb::module_::import_("maskwright._vocabulary")
        .attr("from_tokenizer")(source, eos, size, added_tokens_as_text);
  }
  return nb::cast([&] {
    const nb::gil_scoped_release released;
    return Vocabulary::load(path, eos, size, added_tokens_as_text);
  }());
}

void bind_vocabulary(nb::module_& module) {
  using Names = std::map<TokenId, std::string>;
  module.def("unpack_vocabulary", &unpack_vocabulary);
  immutable_class<Vocabulary>(module, "Vocabulary")
      .def("__reduce__", &reduce_vocabulary)
      .def(
          "__init__",
          [](Vocabulary* self, const std::vector<nb::bytes>& tokens, std::vector<TokenId> eos,
             const std::optional<Names>& names) {
            std::vector<std::string> texts;
            texts.reserve(tokens.size());
            for (const nb::bytes& token : tokens) texts.emplace_back(token.c_str(), token.size());
            const nb::gil_scoped_release released;
            new (self) Vocabulary(std::move(texts), std::move(eos), names.value_or(Names()));
          },
          "tokens"_a, "eos_token_ids"_a, "control_names"_a = nb::none(), doc("Vocabulary.__init__"))
      .def_static("load", &load_vocabulary, "path"_a, "eos_token_ids"_a = nb::none(),
                  "size"_a = nb::none(), nb::kw_only(), "added_tokens_as_text"_a = false,
                  doc("Vocabulary.load"))
      .def_static(
          "from_transformers",
          [](nb::handle tokenizer, nb::handle eos, nb::handle size, bool added_tokens_as_text) {
            return nb::module_::import_("maskwright._vocabulary")
                .attr("from_transformers")(tokenizer, eos, size, added_tokens_as_text);
          },
          "tokenizer"_a, "eos_token_ids"_a = nb::none(), "size"_a = nb::none(), nb::kw_only(),
          "added_tokens_as_text"_a = false, doc("Vocabulary.from_transformers"))
      .def_prop_ro("size", &Vocabulary::size, doc("Vocabulary.size"))
      .def_prop_ro("mask_words", &Vocabulary::mask_words, doc("Vocabulary.mask_words"))
      .def_prop_ro(
          "eos_token_ids",
          [](const Vocabulary& self) {
            return std::vector(self.eos_token_ids().begin(), self.eos_token_ids().end());
          },
          doc("Vocabulary.eos_token_ids"))
      .def(
          "token_bytes",
          [](const Vocabulary& self, nb::handle token) {
            const std::string_view bytes = self.bytes(token_of(self, token));
            return nb::bytes(bytes.data(), bytes.size());
          },
          "token"_a, doc("Vocabulary.token_bytes"))
      .def(
          "token_name",
          [](const Vocabulary& self, nb::handle token) {
            // An end token's name can be the bytes that it was given, which need not be UTF-8.
            const std::string name(self.name(token_of(self, token)));
            return nb::bytes(name.data(), name.size()).attr("decode")("utf-8", "replace");
          },
          "token"_a, doc("Vocabulary.token_name"));
}

void bind_matcher(nb::module_& module) {
  nb::class_<GuardedMatcher>(module, "Matcher", doc("Matcher"))
      .def("__reduce__", &reduce_matcher)
      .def("__copy__", &GuardedMatcher::fork)
      .def("__deepcopy__", [](GuardedMatcher& self, nb::handle /*memo*/) { return self.fork(); })
      .def("fill_mask", &fill_mask, "mask"_a, doc("Matcher.fill_mask"))
      .def(
          "accept",
          [](GuardedMatcher& self, nb::handle token) {
            const TokenId id = to_token(token);
            return self->accept(id);
          },
          "token"_a, doc("Matcher.accept"))
      .def(
          "rollback",
          [](GuardedMatcher& self, std::int64_t n) { self->rollback(to_count(n, "n")); }, "n"_a,
          doc("Matcher.rollback"))
      .def("fork", &GuardedMatcher::fork, doc("Matcher.fork"))
      .def(
          "validate",
          [](GuardedMatcher& self, const nb::iterable& tokens) {
            const std::vector<TokenId> ids = to_tokens(tokens);
            return self->validate(ids);
          },
          "tokens"_a, doc("Matcher.validate"))
      .def(
          "fill_draft_masks",
          [](GuardedMatcher& self, const nb::iterable& draft, nb::handle masks) {
            return fill_draft_masks(self, to_tokens(draft), masks);
          },
          "draft"_a, "masks"_a, doc("Matcher.fill_draft_masks"))
      .def(
          "explain",
          [](GuardedMatcher& self, nb::handle token) {
            const TokenId id = to_token(token);
            return to_python(self->explain(id));
          },
          "token"_a, doc("Matcher.explain"))
      .def(
          "forced_bytes",
          [](GuardedMatcher& self) {
            const std::string forced = self->forced_bytes();
            return nb::bytes(forced.data(), forced.size());
          },
          doc("Matcher.forced_bytes"))
      .def(
          "spans", [](GuardedMatcher& self) { return to_python(self->spans()); },
          doc("Matcher.spans"))
      .def_prop_ro(
          "can_finish", [](GuardedMatcher& self) { return self->can_finish(); },
          doc("Matcher.can_finish"))
      .def_prop_ro(
          "finished", [](GuardedMatcher& self) { return self->finished(); },
          doc("Matcher.finished"))
      .def_prop_ro(
          "budget_binds", [](GuardedMatcher& self) { return self->budget_binds(); },
          doc("Matcher.budget_binds"));
}

void bind_batch_filler(nb::module_& module) {
  nb::class_<BatchFiller>(module, "BatchFiller", doc("BatchFiller"))
      .def(
          "__init__",
          [](BatchFiller* self, std::int64_t threads) {
            new (self) BatchFiller(to_count(threads, "threads"));
          },
          "threads"_a, doc("BatchFiller.__init__"))
      .def("fill_masks", &fill_masks, "matchers"_a, "masks"_a, doc("BatchFiller.fill_masks"));
}

/// Of things that have a pointer and a reason.
template <class Note>
nb::list to_notes(std::span<const Note> notes, const char* type_name) {
  const nb::object type = report_type(type_name);
  nb::list list;
  for (const Note& note : notes) list.append(type(to_str(note.pointer), to_str(note.reason)));
  return list;
}

GuardedMatcher start_matcher(nb::pointer_and_handle<SourcedConstraint> constraint,
                             std::optional<std::int64_t> max_tokens) {
  // A budget that has run below zero is too small, like any other.
  std::optional<std::size_t> budget;
  if (max_tokens) budget = static_cast<std::size_t>(std::max<std::int64_t>(*max_tokens, 0));
  Matcher matcher = [&] {
    const nb::gil_scoped_release released;
    return constraint.p->matcher(budget);
  }();
  return {std::move(matcher), {nb::borrow(constraint.h), max_tokens}};
}

void bind_constraint(nb::module_& module) {
  immutable_class<SourcedConstraint>(module, "Constraint")
      .def("__reduce__", &reduce_constraint)
      .def_rw("_source", &SourcedConstraint::source)
      .def("matcher", &start_matcher, "max_tokens"_a = nb::none(), doc("Constraint.matcher"))
      .def_prop_ro("min_tokens", &Constraint::min_tokens, ReleaseGil(),
                   doc("Constraint.min_tokens"))
      .def_prop_ro("memory_bytes", &Constraint::memory_bytes, doc("Constraint.memory_bytes"))
      .def_prop_ro("mask_words", &Constraint::mask_words, doc("Constraint.mask_words"))
      .def(
          "explain",
          [](const SourcedConstraint& self, const std::variant<nb::bytes, std::string>& text) {
            const auto* bytes = std::get_if<nb::bytes>(&text);
            return to_python(self.explain(bytes != nullptr
                                              ? std::string_view(bytes->c_str(), bytes->size())
                                              : std::get<std::string>(text)));
          },
          "text"_a, doc("Constraint.explain"))
      .def_prop_ro(
          "narrowings",
          [](const SourcedConstraint& self) { return to_notes(self.narrowings(), "Narrowing"); },
          doc("Constraint.narrowings"))
      .def_prop_ro(
          "warnings",
          [](const SourcedConstraint& self) {
            return to_notes(self.warnings(), "ConstraintWarning");
          },
          doc("Constraint.warnings"));
}

template <Constraint (Compiler::*Compile)(std::string_view) const>
SourcedConstraint compile_text(const Compiler& compiler, std::string_view text) {
  return {(compiler.*Compile)(text)};
}

SourcedConstraint compile_schema(const Compiler& compiler, std::string_view schema,
                                 std::string_view key_order, bool assert_formats,
                                 std::string_view dialect,
                                 std::map<std::string, std::string> resources,
                                 std::string_view whitespace, std::uint8_t indent,
                                 std::string_view extra_keys, bool leading_space) {
  return {compiler.json_schema(schema, {.key_order = engine::key_order_named(key_order),
                                        .assert_formats = assert_formats,
                                        .default_dialect = engine::dialect_named(dialect),
                                        .resources = std::move(resources),
                                        .whitespace = engine::whitespace_named(whitespace),
                                        .indent = indent,
                                        .extra_keys = engine::extra_keys_named(extra_keys),
                                        .leading_space = leading_space})};
}

void bind_compiler(nb::module_& module) {
  module.attr("DEFAULT_CACHE_BYTES") = Compiler::kDefaultCacheBytes;
  nb::class_<Compiler>(module, "Compiler")
      .def(nb::init<const Vocabulary&, std::size_t>(), "vocabulary"_a, "cache_bytes"_a)
      .def("json_schema", &compile_schema, "schema"_a, "key_order"_a, "assert_formats"_a,
           "default_dialect"_a, "resources"_a, "whitespace"_a, "indent"_a, "extra_keys"_a,
           "leading_space"_a, ReleaseGil())
      .def("regex", &compile_text<&Compiler::regex>, "pattern"_a, ReleaseGil())
      .def("structural_tag", &compile_text<&Compiler::structural_tag>, "tag"_a, ReleaseGil())
      .def("substring", &compile_text<&Compiler::substring>, "text"_a, ReleaseGil())
      .def(
          "grammar",
          [](const Compiler& self, std::string_view text, std::string_view syntax) {
            return SourcedConstraint{self.grammar(text, engine::notation_named(syntax))};
          },
          "text"_a, "syntax"_a, ReleaseGil())
      .def(
          "choice",
          [](const Compiler& self, const std::vector<std::string>& choices) {
            return SourcedConstraint{self.choice(choices)};
          },
          "choices"_a, ReleaseGil())
      .def("cache_stats", [](const Compiler& self) {
        const CacheStats now = self.cache_stats();
        return report_type("CacheStats")(now.hits, now.misses, now.evictions, now.entries,
                                         now.bytes, now.max_bytes);
      });
}

void bind_kernels(nb::module_& module) {
  module.def("apply_mask", &apply_masks, "logits"_a, "mask"_a, "rows"_a = nb::none(),
             doc("apply_mask"));
  nb::class_<ResidentMasks>(module, "ResidentMasks", doc("ResidentMasks"))
      .def(nb::init<>())
      .def("apply", &ResidentMasks::apply, "logits"_a, "matchers"_a, doc("ResidentMasks.apply"));
  module.attr("DRAW_WORDS") = sizeof(kernels::Draw) / sizeof(std::int64_t);
  module.def("sample_rows", &sample_rows);
  module.def("cuda_device_name", &kernels::cuda_device_name);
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
  bind_kernels(module);
}

}  // namespace maskwright::python
