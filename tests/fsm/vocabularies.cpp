#include "tests/fsm/vocabularies.h"

#include "tests/grammar/random_schema.h"

namespace maskwright::test {
namespace {

/// Adds whitespace and spells letters in other ways. The result need not be JSON.
std::string respelled(const std::string& document, Random& random) {
  std::string text;
  for (const char c : document) {
    if (c == 'a' && random.one_in(6)) {
      text += random.pick({"\\u0061", "\\u00e9", "\\ud83d\\uDE00", "😀", "\\\\", "\\/", "\\u000a"});
    } else if (c == '1' && random.one_in(4)) {
      text += random.pick({"1.0", "1e1", "1E+0", "10e-1", "01", "-0"});
    } else {
      text += c;
    }
    if (std::string_view(",:[{}]\"").find(c) != std::string_view::npos && random.one_in(7))
      text += random.pick({" ", " ", "\n", "\n  ", "\t", "\r\n", "\n\n\n", "       "});
  }
  return text;
}

void add_fragments(Tokens& tokens, Random& random, int count) {
  while (count > 0) {
    const std::string document = random_document(random, 3);
    const std::string text = random.one_in(2) ? document : respelled(document, random);
    for (std::size_t i = 0; i < text.size() / 8; ++i, --count) {
      const std::size_t start = random.below(text.size() - 1);
      tokens.push_back(text.substr(start, random.between(2, random.one_in(3) ? 12 : 4)));
    }
  }
}

std::string random_word(Random& random) {
  std::string word = random.pick({"", "", "", " ", " ", "T", "_", "-", ".", "/"});
  const std::size_t script = random.below(12);
  for (int i = random.between(1, random.one_in(20) ? 14 : 4); i > 0; --i) {
    if (script == 0) {
      word += random.pick({"日", "本", "é", "à", "ß", "я", "😀", "a", "\u00a0", "\u2028"});
    } else if (script == 1) {
      word += std::to_string(random.below(10));
    } else if (script == 2) {
      word +=
          random.pick({"\"", "\\", "\\n", "\n", " ", "@", ":", "\",", "\":", "a", "\x7f", "\1"});
    } else {
      word +=
          random.pick({"a", "b", "e", "the", "na", "me", "s", "da", "ta", "f", "in", "z", "nd"});
    }
  }
  if (script == 0 && random.one_in(4)) word.pop_back();
  if (script == 0 && random.one_in(6)) word.erase(0, 1);
  return word;
}

void remove_bytes(Tokens& tokens, std::string_view missing) {
  for (const char byte : missing) std::erase(tokens, std::string(1, byte));
}

}  // namespace

Tokens tiny_tokens(std::string_view bytes, const Tokens& longer) {
  Tokens tokens{""};
  for (const char byte : bytes) tokens.emplace_back(1, byte);
  tokens.insert(tokens.end(), longer.begin(), longer.end());
  return tokens;
}

Tokens byte_tokens() {
  Tokens tokens{""};
  for (int byte = 0; byte < 256; ++byte) tokens.emplace_back(1, static_cast<char>(byte));
  return tokens;
}

Tokens fragment_tokens(Random& random, int count, std::string_view missing) {
  Tokens tokens = tiny_tokens("{}[],:\"\\/ \n\t\r-+.0123456789abcdefABCDEFnultrsé😀",
                              {"", "a", "\"", "ab", "ba", "aa", "é", "null", "true", "false"});
  add_fragments(tokens, random, count);
  remove_bytes(tokens, missing);
  return tokens;
}

Tokens wordy_tokens(Random& random, int words, std::string_view missing) {
  Tokens tokens = byte_tokens();
  for (int i = 0; i < words; ++i) tokens.push_back(random_word(random));
  add_fragments(tokens, random, words / 8);
  for (const int length : {2, 4, 8, 9, 40, 101}) {
    tokens.emplace_back(length, ' ');
    tokens.push_back("\n" + std::string(length, ' '));
    tokens.emplace_back(length, 'a');
    tokens.emplace_back(length, '0');
  }
  tokens.resize(tokens.size() + 5);  // Padding.
  remove_bytes(tokens, missing);
  return tokens;
}

}  // namespace maskwright::test
