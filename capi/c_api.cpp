#include "maskwright/c_api.h"

#include <charconv>
#include <map>
#include <new>
#include <string>
#include <vector>

#include "engine/option_names.h"
#include "maskwright/apply_mask.h"
#include "maskwright/batch_filler.h"
#include "maskwright/compiler.h"

namespace mw = maskwright;

static_assert(MW_DEFAULT_CACHE_BYTES == mw::Compiler::kDefaultCacheBytes);

// NOLINTBEGIN(readability-identifier-naming): C's names.
struct mw_vocabulary : mw::Vocabulary {};
struct mw_compiler : mw::Compiler {};
struct mw_constraint : mw::Constraint {};
struct mw_batch_filler : mw::BatchFiller {};
struct mw_matcher : mw::Matcher {
  // What the last calls returned points into these.
  std::string forced;
  std::vector<mw::Span> kept_spans;
  std::vector<mw_span> shown_spans;
};
// NOLINTEND(readability-identifier-naming)

namespace {

thread_local std::string error_message;
thread_local std::string error_pointer;

mw_status fail(mw_status status, const char* message, const char* pointer = "") noexcept try {
  error_message = message;
  error_pointer = pointer;
  return status;
} catch (const std::bad_alloc&) {
  error_message.clear();
  error_pointer.clear();
  return status;
}

mw_status status_of(mw::ErrorCode code) {
  switch (code) {
    case mw::ErrorCode::kInvalid: return MW_INVALID;
    case mw::ErrorCode::kUnsupported: return MW_UNSUPPORTED;
    case mw::ErrorCode::kUnsatisfiable: return MW_UNSATISFIABLE;
    case mw::ErrorCode::kLimit: return MW_LIMIT;
    case mw::ErrorCode::kBudget: return MW_BUDGET;
    case mw::ErrorCode::kIo: return MW_IO;
    case mw::ErrorCode::kInternal: return MW_INTERNAL;
  }
  return MW_INTERNAL;
}

mw_status status_of_current_exception() noexcept try {
  throw;
} catch (const mw::ConstraintError& error) {
  return fail(status_of(error.code()), error.what(), error.pointer().c_str());
} catch (const mw::Error& error) {
  return fail(status_of(error.code()), error.what());
} catch (const std::bad_alloc&) {
  return fail(MW_LIMIT, "out of memory");
} catch (const std::exception& error) {
  return fail(MW_INTERNAL, error.what());
} catch (...) {
  return fail(MW_INTERNAL, "unknown exception");
}

template <class Call>
mw_status guarded(Call call) noexcept try {
  call();
  return MW_OK;
} catch (...) {
  return status_of_current_exception();
}

[[noreturn]] void refuse(const std::string& reason) {
  throw mw::Error(mw::ErrorCode::kInvalid, reason);
}

template <class Value>
Value* given(Value* pointer) {
  if (pointer == nullptr) refuse("a pointer argument is NULL");
  return pointer;
}

template <class Value>
std::span<Value> array(Value* first, std::size_t count) {
  return {count == 0 ? first : given(first), count};
}

std::string_view view(mw_text text) { return {array(text.data, text.size).data(), text.size}; }
mw_text text_of(std::string_view text) { return {text.data(), text.size()}; }

/// Stores what `call` returns. Nothing is called if there is nowhere to store it.
template <class Result, class Call>
mw_status returning(Result* result, Call call) noexcept {
  return guarded([&] {
    given(result);
    *result = call();
  });
}

std::vector<mw::TokenId> token_list(const int32_t* tokens, std::size_t count) {
  const std::span ids = array(tokens, count);
  return {ids.begin(), ids.end()};
}

mw_vocabulary* load_vocabulary(const char* path, const int32_t* eos_token_ids, size_t eos_count,
                               size_t size, bool added_tokens_as_text) {
  return new mw_vocabulary{mw::Vocabulary::load(
      given(path),
      eos_count > 0 ? std::optional(token_list(eos_token_ids, eos_count)) : std::nullopt,
      size > 0 ? std::optional(size) : std::nullopt, added_tokens_as_text)};
}

mw_vocabulary* new_vocabulary(std::span<const mw_text> tokens, std::span<const mw_text> names,
                              std::vector<mw::TokenId> ends) {
  std::vector<std::string> texts;
  for (const mw_text token : tokens) texts.emplace_back(view(token));
  std::map<mw::TokenId, std::string> control_names;
  for (mw::TokenId token = 0; token < std::ssize(names); ++token) {
    if (names[token].size > 0) control_names.emplace(token, view(names[token]));
  }
  return new mw_vocabulary{{std::move(texts), std::move(ends), control_names}};
}

void set_option(std::string_view name, std::string_view value, mw::SchemaOptions& options) {
  constexpr std::string_view kResource = "resource:";
  const auto boolean = [&] {
    if (value != "true" && value != "false") refuse(std::string(name) + " must be true or false");
    return value == "true";
  };
  if (name == "key_order") {
    options.key_order = mw::engine::key_order_named(value);
  } else if (name == "extra_keys") {
    options.extra_keys = mw::engine::extra_keys_named(value);
  } else if (name == "default_dialect") {
    options.default_dialect = mw::engine::dialect_named(value);
  } else if (name == "whitespace") {
    options.whitespace = mw::engine::whitespace_named(value);
  } else if (name == "assert_formats") {
    options.assert_formats = boolean();
  } else if (name == "leading_space") {
    options.leading_space = boolean();
  } else if (name == "indent") {
    const auto [stop, error] =
        std::from_chars(value.data(), value.data() + value.size(), options.indent);
    if (stop != value.data() + value.size() || error != std::errc())
      refuse("indent must be from 0 to 255");
  } else if (name.starts_with(kResource)) {
    options.resources[std::string(name.substr(kResource.size()))] = value;
  } else {
    refuse("there is no option '" + std::string(name) + "'");
  }
}

/// Of a narrowing or a warning. Stores its pointer too.
template <class Remark>
const char* reason_at(std::span<const Remark> remarks, size_t index, const std::string& noun,
                      const char** pointer) {
  if (index >= remarks.size()) refuse("there is no " + noun + " " + std::to_string(index));
  *given(pointer) = remarks[index].pointer.c_str();
  return remarks[index].reason.c_str();
}

const mw_rejection* kept(std::optional<mw::Rejection> rejection) {
  thread_local mw::Rejection last;
  thread_local mw_rejection shown;
  if (!rejection) return nullptr;
  last = *std::move(rejection);
  shown = {last.offset, last.pointer.c_str(), last.expected.c_str(), last.message.c_str()};
  return &shown;
}

}  // namespace

const char* mw_version() { return MASKWRIGHT_VERSION; }
const char* mw_error_message() { return error_message.c_str(); }
const char* mw_error_pointer() { return error_pointer.c_str(); }

mw_status mw_vocabulary_load(const char* path, const int32_t* eos_token_ids, size_t eos_count,
                             size_t size, mw_vocabulary** vocabulary) {
  return returning(vocabulary, [&] {
    return load_vocabulary(path, eos_token_ids, eos_count, size, /*added_tokens_as_text=*/false);
  });
}

mw_status mw_vocabulary_load_added_as_text(const char* path, const int32_t* eos_token_ids,
                                           size_t eos_count, size_t size,
                                           mw_vocabulary** vocabulary) {
  return returning(vocabulary, [&] {
    return load_vocabulary(path, eos_token_ids, eos_count, size, /*added_tokens_as_text=*/true);
  });
}

mw_status mw_vocabulary_new(const mw_text* tokens, size_t size, const int32_t* eos_token_ids,
                            size_t eos_count, mw_vocabulary** vocabulary) {
  return returning(vocabulary, [&] {
    return new_vocabulary(array(tokens, size), {}, token_list(eos_token_ids, eos_count));
  });
}

mw_status mw_vocabulary_new_named(const mw_text* tokens, const mw_text* names, size_t size,
                                  const int32_t* eos_token_ids, size_t eos_count,
                                  mw_vocabulary** vocabulary) {
  return returning(vocabulary, [&] {
    return new_vocabulary(array(tokens, size), array(names, size),
                          token_list(eos_token_ids, eos_count));
  });
}

void mw_vocabulary_free(mw_vocabulary* vocabulary) { delete vocabulary; }

size_t mw_vocabulary_size(const mw_vocabulary* vocabulary) {
  return vocabulary != nullptr ? vocabulary->size() : 0;
}

size_t mw_vocabulary_mask_words(const mw_vocabulary* vocabulary) {
  return vocabulary != nullptr ? vocabulary->mask_words() : 0;
}

size_t mw_vocabulary_eos_token_ids(const mw_vocabulary* vocabulary, const int32_t** eos_token_ids) {
  if (vocabulary == nullptr) return 0;
  if (eos_token_ids != nullptr) *eos_token_ids = vocabulary->eos_token_ids().data();
  return vocabulary->eos_token_ids().size();
}

mw_status mw_vocabulary_token_bytes(const mw_vocabulary* vocabulary, int32_t token,
                                    mw_text* bytes) {
  return returning(bytes, [&] { return text_of(given(vocabulary)->bytes(token)); });
}

mw_status mw_vocabulary_token_name(const mw_vocabulary* vocabulary, int32_t token, mw_text* name) {
  return returning(name, [&] { return text_of(given(vocabulary)->name(token)); });
}

mw_status mw_compiler_new(const mw_vocabulary* vocabulary, size_t cache_bytes,
                          mw_compiler** compiler) {
  return returning(compiler,
                   [&] { return new mw_compiler{mw::Compiler(*given(vocabulary), cache_bytes)}; });
}

void mw_compiler_free(mw_compiler* compiler) { delete compiler; }

mw_status mw_compile_json_schema(const mw_compiler* compiler, const char* schema,
                                 const mw_option* options, size_t option_count,
                                 mw_constraint** constraint) {
  return returning(constraint, [&] {
    mw::SchemaOptions chosen;
    for (const mw_option& option : array(options, option_count))
      set_option(given(option.name), given(option.value), chosen);
    return new mw_constraint{given(compiler)->json_schema(given(schema), chosen)};
  });
}

mw_status mw_compile_regex(const mw_compiler* compiler, const char* pattern,
                           mw_constraint** constraint) {
  return returning(constraint,
                   [&] { return new mw_constraint{given(compiler)->regex(given(pattern))}; });
}

mw_status mw_compile_choice(const mw_compiler* compiler, const char* const* choices, size_t count,
                            mw_constraint** constraint) {
  return returning(constraint, [&] {
    std::vector<std::string> texts;
    for (const char* choice : array(choices, count)) texts.emplace_back(given(choice));
    return new mw_constraint{given(compiler)->choice(texts)};
  });
}

mw_status mw_compile_grammar(const mw_compiler* compiler, const char* text, const char* syntax,
                             mw_constraint** constraint) {
  return returning(constraint, [&] {
    const mw::Notation notation =
        syntax != nullptr ? mw::engine::notation_named(syntax) : mw::Notation::kAuto;
    return new mw_constraint{given(compiler)->grammar(given(text), notation)};
  });
}

mw_status mw_compile_substring(const mw_compiler* compiler, mw_text text,
                               mw_constraint** constraint) {
  return returning(constraint,
                   [&] { return new mw_constraint{given(compiler)->substring(view(text))}; });
}

mw_status mw_compile_structural_tag(const mw_compiler* compiler, const char* tag,
                                    mw_constraint** constraint) {
  return returning(constraint,
                   [&] { return new mw_constraint{given(compiler)->structural_tag(given(tag))}; });
}

mw_status mw_compiler_cache_stats(const mw_compiler* compiler, mw_cache_stats* stats) {
  return returning(stats, [&] {
    const mw::CacheStats now = given(compiler)->cache_stats();
    return mw_cache_stats{now.hits,    now.misses, now.evictions,
                          now.entries, now.bytes,  now.max_bytes};
  });
}

void mw_constraint_free(mw_constraint* constraint) { delete constraint; }

mw_status mw_constraint_min_tokens(const mw_constraint* constraint, size_t* min_tokens) {
  return returning(min_tokens, [&] { return given(constraint)->min_tokens(); });
}

size_t mw_constraint_narrowing_count(const mw_constraint* constraint) {
  return constraint != nullptr ? constraint->narrowings().size() : 0;
}

mw_status mw_constraint_narrowing(const mw_constraint* constraint, size_t index,
                                  const char** pointer, const char** reason) {
  return returning(reason, [&] {
    return reason_at(given(constraint)->narrowings(), index, "narrowing", pointer);
  });
}

size_t mw_constraint_warning_count(const mw_constraint* constraint) {
  return constraint != nullptr ? constraint->warnings().size() : 0;
}

mw_status mw_constraint_warning(const mw_constraint* constraint, size_t index, const char** pointer,
                                const char** reason) {
  return returning(
      reason, [&] { return reason_at(given(constraint)->warnings(), index, "warning", pointer); });
}

mw_status mw_constraint_explain(const mw_constraint* constraint, mw_text text,
                                const mw_rejection** rejection) {
  return returning(rejection, [&] { return kept(given(constraint)->explain(view(text))); });
}

mw_status mw_matcher_new(const mw_constraint* constraint, size_t max_tokens, mw_matcher** matcher) {
  return returning(matcher, [&] {
    const auto budget = max_tokens != MW_NO_BUDGET ? std::optional(max_tokens) : std::nullopt;
    return new mw_matcher{given(constraint)->matcher(budget), {}, {}, {}};
  });
}

mw_status mw_matcher_fork(const mw_matcher* matcher, mw_matcher** fork) {
  return returning(fork, [&] { return new mw_matcher{given(matcher)->fork(), {}, {}, {}}; });
}

void mw_matcher_free(mw_matcher* matcher) { delete matcher; }

mw_status mw_matcher_fill_mask(mw_matcher* matcher, uint32_t* mask, size_t words) {
  return guarded([&] { given(matcher)->fill_mask(array(mask, words)); });
}

mw_status mw_matcher_accept(mw_matcher* matcher, int32_t token, bool* accepted) {
  return returning(accepted, [&] { return given(matcher)->accept(token); });
}

mw_status mw_matcher_rollback(mw_matcher* matcher, size_t count) {
  return guarded([&] { given(matcher)->rollback(count); });
}

mw_status mw_matcher_validate(mw_matcher* matcher, const int32_t* tokens, size_t count,
                              size_t* valid) {
  return returning(valid, [&] { return given(matcher)->validate(array(tokens, count)); });
}

mw_status mw_matcher_fill_draft_masks(mw_matcher* matcher, const int32_t* draft, size_t count,
                                      uint32_t* masks, size_t words, size_t* valid) {
  return returning(valid, [&] {
    return given(matcher)->fill_draft_masks(array(draft, count), array(masks, (count + 1) * words));
  });
}

mw_status mw_matcher_forced_bytes(mw_matcher* matcher, mw_text* bytes) {
  return returning(bytes, [&] {
    given(matcher);
    matcher->forced = matcher->forced_bytes();
    return text_of(matcher->forced);
  });
}

mw_status mw_matcher_explain(mw_matcher* matcher, int32_t token, const mw_rejection** rejection) {
  return returning(rejection, [&] { return kept(given(matcher)->explain(token)); });
}

mw_status mw_matcher_budget_binds(mw_matcher* matcher, bool* binds) {
  return returning(binds, [&] { return given(matcher)->budget_binds(); });
}

bool mw_matcher_can_finish(const mw_matcher* matcher) {
  return matcher != nullptr && matcher->can_finish();
}

bool mw_matcher_finished(const mw_matcher* matcher) {
  return matcher != nullptr && matcher->finished();
}

mw_status mw_matcher_spans(mw_matcher* matcher, const mw_span** spans, size_t* count) {
  return returning(count, [&] {
    given(spans);
    given(matcher)->shown_spans.clear();
    matcher->kept_spans = matcher->spans();
    for (const mw::Span& span : matcher->kept_spans) {
      matcher->shown_spans.push_back({text_of(span.name), span.start, span.content_start,
                                      span.content_end, span.end, span.complete});
    }
    *spans = matcher->shown_spans.data();
    return matcher->shown_spans.size();
  });
}

mw_status mw_batch_filler_new(size_t threads, mw_batch_filler** filler) {
  return returning(filler, [&] { return new mw_batch_filler{mw::BatchFiller(threads)}; });
}

void mw_batch_filler_free(mw_batch_filler* filler) { delete filler; }

mw_status mw_batch_filler_fill_masks(const mw_batch_filler* filler, mw_matcher* const* matchers,
                                     size_t count, uint32_t* masks, size_t words) {
  return guarded([&] {
    const std::span handles = array(matchers, count);
    given(filler)->fill_masks(std::vector<mw::Matcher*>(handles.begin(), handles.end()),
                              array(masks, count * words));
  });
}

mw_status mw_apply_mask(float* logits, size_t size, const uint32_t* mask, size_t words) {
  return guarded([&] { mw::apply_mask(array(logits, size), array(mask, words)); });
}
