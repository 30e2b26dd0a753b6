/* Maskwright for C, and for every language that can call it. Link maskwright::c (-lmaskwright).
 *
 * It mirrors the C++ classes, whose headers have the details. No exception leaves a function: one
 * that can fail returns a status, and writes its results only if that is MW_OK.
 *
 * Each object is freed by its own function, which also takes NULL, and in any order: an object
 * keeps what it needs of the one that made it. A matcher belongs to one thread at a time, and the
 * rest can be shared. Text is UTF-8. A result of type `const char*` lasts as long as its object,
 * unless its function says otherwise.
 */
#ifndef MASKWRIGHT_C_API_H
#define MASKWRIGHT_C_API_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): this is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct mw_vocabulary mw_vocabulary;
typedef struct mw_compiler mw_compiler;
typedef struct mw_constraint mw_constraint;
typedef struct mw_matcher mw_matcher;
typedef struct mw_batch_filler mw_batch_filler;

/** Bytes that need not end in a zero, and may hold one. */
typedef struct mw_text {
  const char* data;
  size_t size;
} mw_text;

const char* mw_version(void);

/* Errors */

typedef enum mw_status {
  MW_OK = 0,
  MW_INVALID = 1,       /**< The input is malformed, or a pointer is NULL. */
  MW_UNSUPPORTED = 2,   /**< It asks for something that is not implemented. */
  MW_UNSATISFIABLE = 3, /**< No output satisfies the constraint. */
  MW_LIMIT = 4,         /**< It is past a size or work limit, or memory ran out. */
  MW_BUDGET = 5,        /**< No valid output fits max_tokens. */
  MW_IO = 6,            /**< A file cannot be read. */
  MW_INTERNAL = 7
} mw_status;

/** Of this thread's last failure, until its next one. The pointer is into the schema or tag. */
const char* mw_error_message(void);
const char* mw_error_pointer(void);

/* Vocabularies */

/** With no end tokens, takes those that the files declare. With a `size` of 0, takes theirs. */
mw_status mw_vocabulary_load(const char* path, const int32_t* eos_token_ids, size_t eos_count,
                             size_t size, mw_vocabulary** vocabulary);
/** As mw_vocabulary_load, but only special tokens are control tokens: <tool_call> may be text. */
mw_status mw_vocabulary_load_added_as_text(const char* path, const int32_t* eos_token_ids,
                                           size_t eos_count, size_t size,
                                           mw_vocabulary** vocabulary);
/** A control token, or padding, is empty. */
mw_status mw_vocabulary_new(const mw_text* tokens, size_t size, const int32_t* eos_token_ids,
                            size_t eos_count, mw_vocabulary** vocabulary);
/** `names` is as long as `tokens`. A token whose name is not empty is a control token. */
mw_status mw_vocabulary_new_named(const mw_text* tokens, const mw_text* names, size_t size,
                                  const int32_t* eos_token_ids, size_t eos_count,
                                  mw_vocabulary** vocabulary);
void mw_vocabulary_free(mw_vocabulary* vocabulary);

size_t mw_vocabulary_size(const mw_vocabulary* vocabulary);
size_t mw_vocabulary_mask_words(const mw_vocabulary* vocabulary);
/** Returns how many there are. */
size_t mw_vocabulary_eos_token_ids(const mw_vocabulary* vocabulary, const int32_t** eos_token_ids);
mw_status mw_vocabulary_token_bytes(const mw_vocabulary* vocabulary, int32_t token, mw_text* bytes);
/** Of a control or end token. Empty if it has none, and for other tokens. */
mw_status mw_vocabulary_token_name(const mw_vocabulary* vocabulary, int32_t token, mw_text* name);

/* Compilers */

#define MW_DEFAULT_CACHE_BYTES (256U << 20U)

mw_status mw_compiler_new(const mw_vocabulary* vocabulary, size_t cache_bytes,
                          mw_compiler** compiler);
void mw_compiler_free(mw_compiler* compiler);

/** The names and values are Python's, as text: {"key_order", "any"}, {"assert_formats", "false"},
 * {"indent", "4"}. The name "resource:URI" gives the schema at that URI. */
typedef struct mw_option {
  const char* name;
  const char* value;
} mw_option;

mw_status mw_compile_json_schema(const mw_compiler* compiler, const char* schema,
                                 const mw_option* options, size_t option_count,
                                 mw_constraint** constraint);
mw_status mw_compile_regex(const mw_compiler* compiler, const char* pattern,
                           mw_constraint** constraint);
mw_status mw_compile_choice(const mw_compiler* compiler, const char* const* choices, size_t count,
                            mw_constraint** constraint);
/** `syntax` is "gbnf", "lark", or "auto", for which NULL also stands. The message of a failure has
 * the line and the column. */
mw_status mw_compile_grammar(const mw_compiler* compiler, const char* text, const char* syntax,
                             mw_constraint** constraint);
/** The output is a span of `text`, which may be empty. */
mw_status mw_compile_substring(const mw_compiler* compiler, mw_text text,
                               mw_constraint** constraint);
/** `tag` is the JSON text of one of xgrammar's structural tags, new or legacy. */
mw_status mw_compile_structural_tag(const mw_compiler* compiler, const char* tag,
                                    mw_constraint** constraint);

typedef struct mw_cache_stats {
  size_t hits, misses, evictions, entries, bytes, max_bytes;
} mw_cache_stats;

mw_status mw_compiler_cache_stats(const mw_compiler* compiler, mw_cache_stats* stats);

/* Constraints */

void mw_constraint_free(mw_constraint* constraint);
mw_status mw_constraint_min_tokens(const mw_constraint* constraint, size_t* min_tokens);
size_t mw_constraint_narrowing_count(const mw_constraint* constraint);
mw_status mw_constraint_narrowing(const mw_constraint* constraint, size_t index,
                                  const char** pointer, const char** reason);
/** What compiled, but may be a mistake, such as a rule that is never used. */
size_t mw_constraint_warning_count(const mw_constraint* constraint);
mw_status mw_constraint_warning(const mw_constraint* constraint, size_t index, const char** pointer,
                                const char** reason);

typedef struct mw_rejection {
  size_t offset;
  const char* pointer; /**< Into the output. */
  const char* expected;
  const char* message;
} mw_rejection;

/** Gives NULL if `text` is a whole output. A rejection lasts until this thread asks for another. */
mw_status mw_constraint_explain(const mw_constraint* constraint, mw_text text,
                                const mw_rejection** rejection);

/* Matchers. A mask is mw_vocabulary_mask_words() words, and token t is bit t % 32 of word t / 32.
 */

#define MW_NO_BUDGET SIZE_MAX

mw_status mw_matcher_new(const mw_constraint* constraint, size_t max_tokens, mw_matcher** matcher);
mw_status mw_matcher_fork(const mw_matcher* matcher, mw_matcher** fork);
void mw_matcher_free(mw_matcher* matcher);

mw_status mw_matcher_fill_mask(mw_matcher* matcher, uint32_t* mask, size_t words);
/** A token that is not allowed is no failure: it gives false, and changes nothing. */
mw_status mw_matcher_accept(mw_matcher* matcher, int32_t token, bool* accepted);
mw_status mw_matcher_rollback(mw_matcher* matcher, size_t count);
mw_status mw_matcher_validate(mw_matcher* matcher, const int32_t* tokens, size_t count,
                              size_t* valid);
/** `masks` is `count` + 1 rows of `words`. */
mw_status mw_matcher_fill_draft_masks(mw_matcher* matcher, const int32_t* draft, size_t count,
                                      uint32_t* masks, size_t words, size_t* valid);
/** The bytes last until this is next called on the matcher. */
mw_status mw_matcher_forced_bytes(mw_matcher* matcher, mw_text* bytes);
/** Gives NULL if the token is allowed. A rejection lasts until this thread asks for another. */
mw_status mw_matcher_explain(mw_matcher* matcher, int32_t token, const mw_rejection** rejection);
mw_status mw_matcher_budget_binds(mw_matcher* matcher, bool* binds);
bool mw_matcher_can_finish(const mw_matcher* matcher);
bool mw_matcher_finished(const mw_matcher* matcher);

/** Where a tag or a capture is. The offsets count the output's bytes, in which a control token is
 * its name. */
typedef struct mw_span {
  mw_text name; /**< The tag's opening marker, or the capture's name. */
  size_t start, content_start;
  size_t content_end, end; /**< Until the tag is complete, the end of the output so far. */
  bool complete;
} mw_span;

/** The tags and captures that the output has opened, in the order of their starts. They last until
 * this is next called on the matcher. */
mw_status mw_matcher_spans(mw_matcher* matcher, const mw_span** spans, size_t* count);

/* Batches and logits */

mw_status mw_batch_filler_new(size_t threads, mw_batch_filler** filler);
void mw_batch_filler_free(mw_batch_filler* filler);
/** `masks` is `count` rows of `words`. The row of a NULL matcher allows everything. */
mw_status mw_batch_filler_fill_masks(const mw_batch_filler* filler, mw_matcher* const* matchers,
                                     size_t count, uint32_t* masks, size_t words);

/** Sets the logits that the mask does not allow, or does not reach, to minus infinity. */
mw_status mw_apply_mask(float* logits, size_t size, const uint32_t* mask, size_t words);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */

#endif
