/* Calls every function of the C API, over the tokens of kTokens. */
#include <maskwright/c_api.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                         \
  do {                                                                                            \
    if (!(condition)) {                                                                           \
      fprintf(stderr, "line %d: %s; last error: %s\n", __LINE__, #condition, mw_error_message()); \
      exit(1);                                                                                    \
    }                                                                                             \
  } while (0)
#define OK(call) EXPECT((call) == MW_OK)

enum { END, OTHER_END, OPEN, CLOSE, ONE, TWO, COMMA, QUOTE, PADDING, SIZE };
static const mw_text kTokens[SIZE] = {{NULL, 0}, {"", 0},  {"[", 1},  {"]", 1}, {"1", 1},
                                      {"2", 1},  {",", 1}, {"\"", 1}, {"", 0}};
static const int32_t kEnds[] = {END, OTHER_END};

static void check_names(void) {
  const mw_text names[SIZE] = {[END] = {"<end>", 5}, [TWO] = {"<two>", 5}};
  mw_vocabulary* vocabulary = NULL;
  EXPECT(mw_vocabulary_new_named(kTokens, NULL, SIZE, kEnds, 2, &vocabulary) == MW_INVALID);
  OK(mw_vocabulary_new_named(kTokens, names, SIZE, kEnds, 2, &vocabulary));
  mw_text text;
  OK(mw_vocabulary_token_name(vocabulary, TWO, &text));
  EXPECT(text.size == 5 && memcmp(text.data, "<two>", 5) == 0);
  OK(mw_vocabulary_token_bytes(vocabulary, TWO, &text));
  EXPECT(text.size == 0);
  OK(mw_vocabulary_token_name(vocabulary, ONE, &text));
  EXPECT(text.size == 0);
  EXPECT(mw_vocabulary_token_name(vocabulary, SIZE, &text) == MW_INVALID);
  mw_vocabulary_free(vocabulary);
}

static mw_compiler* new_compiler(void) {
  mw_vocabulary* vocabulary = NULL;
  EXPECT(mw_vocabulary_load("no/such/file", NULL, 0, 0, &vocabulary) == MW_IO && !vocabulary);
  EXPECT(mw_vocabulary_load_added_as_text("no/such/file", NULL, 0, 0, &vocabulary) == MW_IO);
  OK(mw_vocabulary_new(kTokens, SIZE, kEnds, 2, &vocabulary));
  EXPECT(mw_vocabulary_size(vocabulary) == SIZE && mw_vocabulary_mask_words(vocabulary) == 1);
  const int32_t* ends;
  EXPECT(mw_vocabulary_eos_token_ids(vocabulary, &ends) == 2 && ends[1] == OTHER_END);
  mw_text text;
  OK(mw_vocabulary_token_bytes(vocabulary, COMMA, &text));
  EXPECT(text.size == 1 && text.data[0] == ',');
  EXPECT(mw_vocabulary_token_bytes(vocabulary, SIZE, &text) == MW_INVALID);

  mw_compiler* compiler;
  OK(mw_compiler_new(vocabulary, MW_DEFAULT_CACHE_BYTES, &compiler));
  mw_vocabulary_free(vocabulary);
  return compiler;
}

static void check_compiling(const mw_compiler* compiler) {
  mw_constraint* constraint = NULL;
  EXPECT(mw_compile_json_schema(compiler, "{\"type\":1}", NULL, 0, &constraint) == MW_INVALID);
  EXPECT(strcmp(mw_error_pointer(), "/type") == 0);
  EXPECT(mw_compile_json_schema(compiler, "false", NULL, 0, &constraint) == MW_UNSATISFIABLE);
  EXPECT(mw_compile_regex(compiler, NULL, &constraint) == MW_INVALID);
  EXPECT(mw_compile_regex(NULL, "1", &constraint) == MW_INVALID);
  EXPECT(mw_compile_regex(compiler, "1", NULL) == MW_INVALID);
  const mw_option bad[] = {{"key_order", "?"},  {"indent", "256"},      {"assert_formats", ""},
                           {"extra_keys", "?"}, {"leading_space", "1"}, {"?", ""}};
  for (int i = 0; i < 6; ++i)
    EXPECT(mw_compile_json_schema(compiler, "true", &bad[i], 1, &constraint) == MW_INVALID);
  EXPECT(constraint == NULL);

  const char* const choices[] = {"12", "21"};
  for (int i = 0; i < 2; ++i) {
    OK(mw_compile_choice(compiler, choices, 2, &constraint));
    mw_constraint_free(constraint);
  }
  mw_cache_stats stats;
  OK(mw_compiler_cache_stats(compiler, &stats));
  EXPECT(stats.hits == 1 && stats.misses == 3 && stats.entries == 1);

  const char *pointer, *reason;
  OK(mw_compile_json_schema(compiler, "{\"type\":\"string\",\"format\":\"regex\"}", NULL, 0,
                            &constraint));
  EXPECT(mw_constraint_narrowing_count(constraint) == 1);
  OK(mw_constraint_narrowing(constraint, 0, &pointer, &reason));
  EXPECT(strcmp(pointer, "/format") == 0 && reason[0] != '\0');
  EXPECT(mw_constraint_narrowing(constraint, 1, &pointer, &reason) == MW_INVALID);
  mw_constraint_free(constraint);
}

static bool takes(const mw_constraint* constraint, const char* text) {
  const mw_rejection* rejection;
  OK(mw_constraint_explain(constraint, (mw_text){text, strlen(text)}, &rejection));
  return rejection == NULL;
}

static void check_grammars(const mw_compiler* compiler) {
  const char* gbnf = "root ::= \"[\" root \"]\" | \"1\"\nspare ::= \"2\"";
  mw_constraint* constraint = NULL;
  EXPECT(mw_compile_grammar(compiler, NULL, NULL, &constraint) == MW_INVALID);
  EXPECT(mw_compile_grammar(compiler, gbnf, "yacc", &constraint) == MW_INVALID);
  EXPECT(mw_compile_grammar(compiler, gbnf, "lark", &constraint) == MW_INVALID);
  EXPECT(strstr(mw_error_message(), "line 1, column 6") != NULL && constraint == NULL);

  const char *pointer, *reason;
  OK(mw_compile_grammar(compiler, gbnf, NULL, &constraint));
  EXPECT(takes(constraint, "[[1]]") && !takes(constraint, "[[1]"));
  EXPECT(mw_constraint_warning_count(constraint) == 1 && mw_constraint_warning_count(NULL) == 0);
  OK(mw_constraint_warning(constraint, 0, &pointer, &reason));
  EXPECT(pointer[0] == '\0' && strstr(reason, "line 2, column 1") != NULL);
  EXPECT(mw_constraint_warning(constraint, 1, &pointer, &reason) == MW_INVALID);
  mw_constraint_free(constraint);

  OK(mw_compile_grammar(compiler, "start: \"1\" (\",\" \"2\")*", "lark", &constraint));
  EXPECT(takes(constraint, "1,2,2") && mw_constraint_warning_count(constraint) == 0);
  mw_constraint_free(constraint);

  EXPECT(mw_compile_substring(compiler, (mw_text){NULL, 1}, &constraint) == MW_INVALID);
  OK(mw_compile_substring(compiler, (mw_text){"[1,2]", 4}, &constraint));
  EXPECT(takes(constraint, "1,2") && !takes(constraint, "2]") && !takes(constraint, "12"));
  mw_constraint_free(constraint);
}

static mw_matcher* new_matcher(const mw_compiler* compiler) {
  const mw_option options[] = {
      {"whitespace", "compact"},
      {"resource:urn:list", "{\"type\":\"array\",\"items\":{\"enum\":[1,2]},\"minItems\":1}"}};
  mw_constraint* constraint;
  OK(mw_compile_json_schema(compiler, "{\"$ref\":\"urn:list\"}", options, 2, &constraint));
  const mw_rejection* rejection;
  OK(mw_constraint_explain(constraint, (mw_text){"[1]", 3}, &rejection));
  EXPECT(rejection == NULL);
  OK(mw_constraint_explain(constraint, (mw_text){"[1,]", 4}, &rejection));
  EXPECT(rejection->offset == 3 && strcmp(rejection->pointer, "/1") == 0);

  size_t least;
  OK(mw_constraint_min_tokens(constraint, &least));
  mw_matcher* matcher;
  EXPECT(least == 4 && mw_matcher_new(constraint, 3, &matcher) == MW_BUDGET);
  OK(mw_matcher_new(constraint, least, &matcher));
  mw_constraint_free(constraint);
  return matcher;
}

static void check_matching(mw_matcher* matcher) {
  mw_text forced;
  OK(mw_matcher_forced_bytes(matcher, &forced));
  EXPECT(forced.size == 1 && forced.data[0] == '[');
  const int32_t draft[] = {OPEN, TWO, COMMA};
  uint32_t masks[4];
  size_t valid;
  OK(mw_matcher_validate(matcher, draft, 3, &valid));
  EXPECT(valid == 2);
  OK(mw_matcher_fill_draft_masks(matcher, draft, 3, masks, 1, &valid));
  EXPECT(valid == 2 && masks[0] == 1 << OPEN && masks[2] == 1 << CLOSE && masks[3] == UINT32_MAX);

  mw_matcher* fork;
  OK(mw_matcher_fork(matcher, &fork));
  const int32_t whole[] = {OPEN, ONE, CLOSE, OTHER_END};
  bool yes;
  for (int i = 0; i < 4; ++i) EXPECT(mw_matcher_accept(fork, whole[i], &yes) == MW_OK && yes);
  EXPECT(mw_matcher_finished(fork) && mw_matcher_can_finish(fork));
  EXPECT(mw_matcher_rollback(fork, 5) == MW_INVALID);
  OK(mw_matcher_rollback(fork, 2));
  EXPECT(mw_matcher_budget_binds(fork, &yes) == MW_OK && yes);
  EXPECT(mw_matcher_accept(fork, PADDING, &yes) == MW_OK && !yes);
  const mw_rejection* rejection;
  OK(mw_matcher_explain(fork, COMMA, &rejection));
  EXPECT(strstr(rejection->message, "max_tokens") != NULL);

  mw_batch_filler* filler;
  OK(mw_batch_filler_new(2, &filler));
  OK(mw_batch_filler_fill_masks(filler, (mw_matcher*[]){matcher, NULL, fork}, 3, masks, 1));
  EXPECT(masks[0] == 1 << OPEN && masks[1] == UINT32_MAX && masks[2] == 1 << CLOSE);
  mw_batch_filler_free(filler);
  mw_matcher_free(fork);

  float logits[SIZE] = {0};
  EXPECT(mw_matcher_fill_mask(matcher, masks, 2) == MW_INVALID);
  OK(mw_matcher_fill_mask(matcher, masks, 1));
  OK(mw_apply_mask(logits, SIZE, masks, 1));
  for (int token = 0; token < SIZE; ++token)
    EXPECT(logits[token] == (token == OPEN ? 0 : -INFINITY));
}

/* The control token "<two>" opens the tag, and counts as its name. */
static mw_matcher* new_tag_matcher(void) {
  const mw_text names[SIZE] = {[TWO] = {"<two>", 5}};
  mw_vocabulary* vocabulary;
  OK(mw_vocabulary_new_named(kTokens, names, SIZE, kEnds, 2, &vocabulary));
  mw_compiler* compiler;
  OK(mw_compiler_new(vocabulary, 0, &compiler));
  mw_constraint* constraint = NULL;
  EXPECT(mw_compile_structural_tag(compiler, NULL, &constraint) == MW_INVALID);
  EXPECT(mw_compile_structural_tag(compiler, "{\"format\":{\"type\":\"?\"}}", &constraint) ==
         MW_INVALID);
  EXPECT(strcmp(mw_error_pointer(), "/format/type") == 0 && constraint == NULL);
  OK(mw_compile_structural_tag(
      compiler,
      "{\"type\":\"structural_tag\",\"format\":{\"type\":\"tag\",\"begin\":\"<two>\","
      "\"content\":{\"type\":\"regex\",\"pattern\":\"1+\"},\"end\":\"]\"}}",
      &constraint));
  mw_matcher* matcher;
  OK(mw_matcher_new(constraint, MW_NO_BUDGET, &matcher));
  mw_constraint_free(constraint);
  mw_compiler_free(compiler);
  mw_vocabulary_free(vocabulary);
  return matcher;
}

static void check_spans(void) {
  mw_matcher* matcher = new_tag_matcher();
  const mw_span* spans;
  size_t count = 7;
  EXPECT(mw_matcher_spans(NULL, &spans, &count) == MW_INVALID);
  EXPECT(mw_matcher_spans(matcher, NULL, &count) == MW_INVALID && count == 7);
  EXPECT(mw_matcher_spans(matcher, &spans, NULL) == MW_INVALID);
  EXPECT(mw_matcher_spans(matcher, &spans, &count) == MW_OK && count == 0);

  const int32_t whole[] = {TWO, ONE, ONE, CLOSE};
  bool yes;
  for (int i = 0; i < 4; ++i) EXPECT(mw_matcher_accept(matcher, whole[i], &yes) == MW_OK && yes);
  EXPECT(mw_matcher_spans(matcher, &spans, &count) == MW_OK && count == 1);
  OK(mw_matcher_rollback(matcher, 2));
  EXPECT(spans[0].name.size == 5 && memcmp(spans[0].name.data, "<two>", 5) == 0);
  EXPECT(spans[0].start == 0 && spans[0].content_start == 5 && spans[0].content_end == 7);
  EXPECT(spans[0].end == 8 && spans[0].complete);
  EXPECT(mw_matcher_spans(matcher, &spans, &count) == MW_OK && count == 1);
  EXPECT(spans[0].content_end == 6 && spans[0].end == 6 && !spans[0].complete);
  mw_matcher_free(matcher);
}

int main(void) {
  check_names();
  check_spans();
  EXPECT(strchr(mw_version(), '.') != NULL);
  mw_compiler* compiler = new_compiler();
  check_compiling(compiler);
  check_grammars(compiler);
  mw_matcher* matcher = new_matcher(compiler);
  mw_compiler_free(compiler);
  check_matching(matcher);
  mw_matcher_free(matcher);
  mw_matcher_free(NULL);
  return 0;
}
