/* Constrains a decoding loop from C. Random logits stand in for the model.
 *
 *   example_fill_masks TOKENIZER_OR_MODEL
 */
#include <maskwright/c_api.h>
#include <stdio.h>
#include <stdlib.h>

static const char* const kSchema =
    "{\"type\": \"object\", \"required\": [\"name\", \"age\"], \"additionalProperties\": false,"
    " \"properties\": {\"name\": {\"type\": \"string\"},"
    "                  \"age\": {\"type\": \"integer\", \"minimum\": 0}}}";

static void check(mw_status status) {
  if (status == MW_OK) return;
  fprintf(stderr, "%s\n", mw_error_message());
  exit(2);
}

int main(int argc, char** argv) {
  mw_vocabulary* vocabulary;
  mw_compiler* compiler;
  mw_constraint* constraint;
  mw_matcher* matcher;
  check(mw_vocabulary_load(argc > 1 ? argv[1] : ".", NULL, 0, 0, &vocabulary));
  check(mw_compiler_new(vocabulary, MW_DEFAULT_CACHE_BYTES, &compiler));
  check(mw_compile_json_schema(compiler, kSchema, NULL, 0, &constraint));
  check(mw_matcher_new(constraint, 60, &matcher));

  const size_t size = mw_vocabulary_size(vocabulary);
  const size_t words = mw_vocabulary_mask_words(vocabulary);
  float* logits = malloc(size * sizeof *logits);
  uint32_t* mask = malloc(words * sizeof *mask);
  if (logits == NULL || mask == NULL) abort();
  while (!mw_matcher_finished(matcher)) {
    for (size_t token = 0; token < size; ++token) logits[token] = (float)rand();
    check(mw_matcher_fill_mask(matcher, mask, words));
    check(mw_apply_mask(logits, size, mask, words));

    int32_t best = 0;
    for (int32_t token = 0; (size_t)token < size; ++token) {
      if (logits[token] > logits[best]) best = token;
    }
    bool accepted;
    mw_text text;
    check(mw_matcher_accept(matcher, best, &accepted));
    check(mw_vocabulary_token_bytes(vocabulary, best, &text));
    fwrite(text.data, 1, text.size, stdout);
  }
  putchar('\n');

  free(mask);
  free(logits);
  mw_matcher_free(matcher);
  mw_constraint_free(constraint);
  mw_compiler_free(compiler);
  mw_vocabulary_free(vocabulary);
  return 0;
}
