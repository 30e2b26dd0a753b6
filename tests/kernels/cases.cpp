#include "tests/kernels/cases.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <set>
#include <stdexcept>
#include <string>

#include "kernels/cpu/apply.h"
#include "tests/kernels/reference.h"

namespace maskwright::kernels {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr std::array kTypes = {LogitType::kFloat32, LogitType::kFloat16, LogitType::kBfloat16};
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

void require(bool holds, const std::string& fault) {
  if (!holds) throw std::runtime_error(fault);
}

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  std::uint32_t bits() { return static_cast<std::uint32_t>(engine_()); }
  int below(std::size_t bound) { return static_cast<int>(bits() % bound); }
  float bell() {
    return static_cast<float>(below(9999) + below(9999) - below(9999) - below(9999)) / 5773;
  }

  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }

  /// In stretches of one kind of word, as real masks are.
  Words mask(std::size_t words) {
    Words mask(words);
    const int stretch = one_of({1, 1, 5, 40, 1000});
    for (int kind = 0, index = 0; std::uint32_t& word : mask) {
      if (index++ % stretch == 0) kind = below(5);
      const std::uint32_t single = 1U << below(kWordBits);
      word = std::array{0U, ~0U, single, ~single, bits()}[kind];
    }
    return mask;
  }

  std::vector<float> logits(int width) {
    std::vector<float> logits(width);
    const int shape = below(9);
    const float spread = one_of({0.1F, 1.0F, 3.0F, 20.0F});
    for (int token = 0; float& logit : logits) {
      logit = spread * bell();
      if (shape == 0) logit = std::round(logit);  // Ties, also between the two zeros.
      if (shape == 1) logit = one_of({0.0F, -0.0F});
      if (shape == 2) logit = one_of({kNan, -kInfinity});
      if (shape == 3) logit = one_of({logit, logit, kNan, -kNan, -kInfinity});
      if (shape == 4) logit = one_of({logit, kInfinity, FLT_MAX, -FLT_MAX, 1e-42F, 1e-6F});
      if (shape == 5) logit = spread * static_cast<float>(token++) / static_cast<float>(width);
    }
    return logits;
  }

  Draw draw() {
    Draw draw =
        make_draw({.temperature = one_of({0.0F, 1e-44F, 0.3F, 0.7F, 1.0F, 1.0F, 2.0F, FLT_MAX}),
                   .top_k = one_of<std::size_t>({0, 0, 0, 1, 2, 7, 40, 300, 5000, SIZE_MAX}),
                   .top_p = one_of({1.0F, 1.0F, 0.95F, 0.5F, 0.01F, 0.0F}),
                   .min_p = one_of({0.0F, 0.0F, 0.0F, 0.05F, 0.5F, 1.0F})},
                  bits(), bits());
    draw.wants_logprob = below(2) == 0;
    if (draw.wants_logprob)
      draw.top_logprobs = one_of<std::uint8_t>({0, 0, 1, 5, kMostTopLogprobs});
    return draw;
  }

  /// Often none. Otherwise they hit the best logit, a few others, or most of the row.
  std::vector<Adjustment> adjustments(LogitType type, std::span<const float> logits) {
    if (type != LogitType::kFloat32 || logits.empty() || below(3) == 0) return {};
    std::set tokens = {static_cast<int>(std::ranges::max_element(logits) - logits.begin())};
    for (int more = one_of({0, 3, 200, 2500}); more > 0; --more)
      tokens.insert(below(logits.size()));
    const float scale = one_of({0.0F, 1.0F, 1.0F, 30.0F, -FLT_MAX});
    std::vector<Adjustment> items;
    for (const int token : tokens) {
      Adjustment& item = items.emplace_back(Adjustment{token, scale < 0 ? scale : scale * bell()});
      item.output_uses = one_of({0U, 0U, 1U, 7U}) & 7U;
      item.is_in_prompt = bits() & 1U;
    }
    std::ranges::shuffle(items, engine_);
    return items;
  }

  Penalties penalties() {
    return {one_of({1.0F, 1.1F, 0.5F, FLT_MIN, FLT_MAX}), one_of({0.0F, 0.3F, -2.0F, FLT_MAX}),
            one_of({0.0F, 1.5F, -2.0F})};
  }

 private:
  std::mt19937 engine_;
};

/// Rows inside a buffer that ends with the last, so that a sanitizer sees any access past it.
struct Matrix {
  Matrix(LogitType type, int rows, int width, int lead, int gap)
      : shape{nullptr, type, rows, width, width + gap},
        offset(lead),
        bytes((lead + rows * shape.stride - gap) * size_of(type)) {}

  std::byte* at(int row, int token) {
    return bytes.data() + (offset + row * shape.stride + token) * size_of(shape.type);
  }

  /// Returns the values as they were stored.
  std::vector<float> fill(int row, std::vector<float> values) {
    for (int token = 0; float& value : values) {
      const std::uint32_t bits = bits_of(shape.type, value);
      std::memcpy(at(row, token++), &bits, size_of(shape.type));
      value = value_of(shape.type, bits);
    }
    return values;
  }

  void mask_one_by_one(int row, std::span<const std::uint32_t> mask) {
    const std::uint32_t fill = bits_of(shape.type, -kInfinity);
    if (shape.type == LogitType::kFloat32) {
      apply_one_by_one(std::span(reinterpret_cast<std::uint32_t*>(at(row, 0)), shape.width), mask,
                       fill);
    } else {
      apply_one_by_one(std::span(reinterpret_cast<std::uint16_t*>(at(row, 0)), shape.width), mask,
                       static_cast<std::uint16_t>(fill));
    }
  }

  Logits lend(Processor& processor) {
    Logits lent = shape;
    lent.data = processor.lend(bytes) + offset * size_of(shape.type);
    return lent;
  }

  std::string name() const {
    return "type " + std::to_string(static_cast<int>(shape.type)) + ", width " +
           std::to_string(shape.width) + ", offset " + std::to_string(offset);
  }

  Logits shape;
  int offset;
  std::vector<std::byte> bytes;
};

/// A mask for each row, or one for all, that may be shorter or longer than the rows.
struct MaskMatrix {
  MaskMatrix(const Logits& logits, Random& random) {
    const auto exact = static_cast<int>(words_for(logits.width));
    words = random.one_of({exact, exact, exact, exact / 2, exact + 2});
    stride = random.one_of({words, words, words + 3, 0});
    for (int row = 0; row < (stride == 0 ? 1 : logits.rows); ++row) {
      data.resize(row * stride, random.bits());
      const Words mask = random.mask(words);
      data.insert(data.end(), mask.begin(), mask.end());
    }
  }

  std::span<const std::uint32_t> row(int index) const {
    return std::span(data).subspan(index * stride, words);
  }
  Masks lend(Processor& processor) { return {processor.lend(data), words, stride}; }

  Words data;
  int words;
  int stride;
};

/// All the rows, or a list that leaves one out and names two that are not there.
struct Selection {
  Selection(int rows, Random& random) : is_listed(random.below(2) == 0), indices(rows) {
    std::iota(indices.rbegin(), indices.rend(), 0);
    if (!is_listed) return;
    indices[random.below(rows)] = -1;
    indices.push_back(rows);
  }

  bool has(int row) const { return std::ranges::count(indices, row) > 0; }
  RowList lend(Processor& processor) {
    return {static_cast<int>(indices.size()), is_listed ? processor.lend(indices) : nullptr};
  }

  bool is_listed;
  std::vector<std::int32_t> indices;
};

void require_choice(const Choice& got, const Choice& expected, const std::string& where) {
  // The float32 subtraction of the best logit can be off by a part in 10^7.
  const float tolerance = 1e-4F + 1e-6F * std::abs(expected.logprob);
  require(
      got.token == expected.token &&
          (got.logprob == expected.logprob || std::abs(got.logprob - expected.logprob) < tolerance),
      where + ": got token " + std::to_string(got.token) + " at " + std::to_string(got.logprob) +
          ", not " + std::to_string(expected.token) + " at " + std::to_string(expected.logprob));
}

void require_sorted(const Choice& choice, const TopLogprobs& top, const Sorted& expected,
                    const std::string& where) {
  require_choice(choice, expected.choice, where);
  for (std::size_t rank = 0; rank < expected.top.size(); ++rank) {
    require_choice(top.ranked[rank], expected.top[rank], where + ", rank " + std::to_string(rank));
  }
}

void check_apply(Processor& processor, Matrix logits, Random& random) {
  for (std::byte& byte : logits.bytes) byte = static_cast<std::byte>(random.bits());
  MaskMatrix masks(logits.shape, random);
  Selection rows(logits.shape.rows, random);
  Matrix expected = logits;
  for (int row = 0; row < logits.shape.rows; ++row) {
    if (rows.has(row)) expected.mask_one_by_one(row, masks.row(row));
  }
  processor.kernels().apply({logits.lend(processor), masks.lend(processor), rows.lend(processor)});
  processor.collect();
  require(logits.bytes == expected.bytes, logits.name());
}

void check_sample(Processor& processor, Matrix logits, Random& random,
                  Launch launch = Launch::kBlockPerRow) {
  constexpr Choice kUntouched{-7, 7};
  // What lies between the rows would win, if it were read.
  std::ranges::fill(logits.bytes, std::byte{0x7B});
  MaskMatrix masks(logits.shape, random);
  Selection rows(logits.shape.rows, random);
  std::vector<Draw> draws;
  std::vector<std::vector<Adjustment>> items;
  std::vector<Adjustments> adjustments;
  std::vector<Sorted> expected;
  for (int row = 0; row < logits.shape.rows; ++row) {
    const std::vector<float> values = logits.fill(row, random.logits(logits.shape.width));
    const Draw& draw = draws.emplace_back(random.draw());
    std::vector<Adjustment>& own =
        items.emplace_back(random.adjustments(logits.shape.type, values));
    adjustments.push_back({processor.lend(own), static_cast<int>(own.size()), random.penalties()});
    expected.push_back(rows.has(row) ? sample_by_sorting(values, masks.row(row), draw, own,
                                                         adjustments.back().penalties)
                                     : Sorted{kUntouched});
  }
  const std::vector<std::byte> before = logits.bytes;
  std::vector<Choice> choices(draws.size(), kUntouched);
  std::vector<TopLogprobs> top(draws.size());
  for (TopLogprobs& one : top) std::ranges::fill(one.ranked, kUntouched);
  std::vector<Survey> surveys(rows.indices.size());
  processor.kernels().sample({logits.lend(processor), masks.lend(processor), rows.lend(processor),
                              processor.lend(draws), processor.lend(choices),
                              processor.lend(adjustments), processor.lend(top),
                              launch == Launch::kSplitRows ? processor.lend(surveys) : nullptr});
  processor.collect();
  require(logits.bytes == before, logits.name() + ": the logits changed");
  for (std::size_t row = 0; row < choices.size(); ++row) {
    require_sorted(choices[row], top[row], expected[row],
                   logits.name() + ", row " + std::to_string(row));
  }
}

void apply_at_every_width_and_alignment(Processor& processor) {
  Random random(1);
  for (const LogitType type : kTypes) {
    for (const int around : {0, 1024}) {
      for (int width = std::max(around - 8, 0); width <= around + (around == 0 ? 70 : 1); ++width) {
        // An odd stride takes the eight rows through every alignment.
        check_apply(processor, {type, 8, width, random.below(8), 1 + width % 2}, random);
        check_apply(processor, {type, 2, width, 0, 0}, random);
      }
    }
    for (const int width : {32000, 50257, 128256}) {
      check_apply(processor, {type, 3, width, random.below(2), random.below(2)}, random);
    }
  }
}

void apply_to_rows_in_reverse(Processor& processor) {
  std::vector<float> logits = {1, 2, 3, 4, 5, 6};
  Words masks = {0b011, 0b110};
  processor.kernels().apply({{processor.lend(logits) + 3, LogitType::kFloat32, 2, 3, -3},
                             {processor.lend(masks), 1, 1},
                             {2}});
  processor.collect();
  require(logits == std::vector<float>{-kInfinity, 2, 3, 4, 5, -kInfinity}, "wrong logits");
}

void apply_to_more_rows_than_a_grid_has(Processor& processor) {
  std::vector<float> logits = {1, 2};
  Words mask = {0};
  std::vector<std::int32_t> rows(65537, -1);
  rows.back() = 1;
  processor.kernels().apply({{processor.lend(logits), LogitType::kFloat32, 2, 1, 1},
                             {processor.lend(mask), 1, 0},
                             {static_cast<int>(rows.size()), processor.lend(rows)}});
  processor.collect();
  require(logits == std::vector<float>{1, -kInfinity}, "wrong logits");
}

void sample_as_a_full_sort_does(Processor& processor) {
  Random random(2);
  for (const LogitType type : kTypes) {
    for (const int width : {0, 1, 2, 31, 33, 100, 129, 510, 513, 1500, 5003, 24000}) {
      check_sample(processor, {type, 16, width, random.below(8), random.below(4)}, random);
    }
  }
}

void sample_wide_rows(Processor& processor) {
  Random random(3);
  for (const LogitType type : kTypes) check_sample(processor, {type, 5, 128256, 1, 1}, random);
  check_sample(processor, {LogitType::kFloat32, 3, 530'001, 0, 0}, random);
}

void sample_split_rows(Processor& processor) {
  Random random(6);
  for (const LogitType type : kTypes) {
    for (const int width : {0, 1, 513, 2047, 9001}) {
      check_sample(processor, {type, 16, width, random.below(8), random.below(4)}, random,
                   Launch::kSplitRows);
    }
  }
  check_sample(processor, {LogitType::kFloat32, 6, 128256, 1, 1}, random, Launch::kSplitRows);
  check_sample(processor, {LogitType::kBfloat16, 2, 530'001, 0, 0}, random, Launch::kSplitRows);
}

/// Narrow rows meet the corners often, such as a bias that takes the last candidate away.
void sample_with_adjustments(Processor& processor) {
  Random random(7);
  for (const int width : {1, 2, 3, 5, 40, 700, 3000}) {
    for (const Launch launch : {Launch::kBlockPerRow, Launch::kSplitRows}) {
      check_sample(processor, {LogitType::kFloat32, 20, width, random.below(4), 1}, random, launch);
    }
  }
}

void make_draws_from_settings(Processor& processor) {
  constexpr int kRows = 130;
  Random random(8);
  std::vector<float> temperatures;
  std::vector<float> shares;
  std::vector<std::int64_t> counts;
  for (int row = 0; row < kRows; ++row) {
    temperatures.push_back(random.one_of({0.0F, 0.7F, 1.0F, -1.0F, kNan, kInfinity}));
    shares.push_back(random.one_of({0.0F, 0.05F, 0.9F, 1.0F, -1.0F, 2.0F, kNan}));
    counts.push_back(random.one_of<std::int64_t>({-1, 0, 1, 40, INT64_MAX}));
  }
  std::vector<Draw> draws(kRows);
  std::vector<Draw> shared(kRows);
  const PerRow<float> share{0, processor.lend(shares)};
  const PerRow<std::int64_t> count{0, processor.lend(counts)};
  processor.kernels().make_draws({{0, processor.lend(temperatures)},
                                  count,
                                  share,
                                  share,
                                  count,
                                  {kRows},
                                  processor.lend(draws)});
  processor.kernels().make_draws(
      {{0.5F}, {3}, {0.9F}, {0.1F}, {77}, {kRows}, processor.lend(shared)});
  processor.collect();
  const auto is_same = [](const Draw& a, const Draw& b) {
    return a.key == b.key && a.scale == b.scale && a.widest_gap == b.widest_gap &&
           a.top_p == b.top_p && a.top_k == b.top_k && !a.wants_logprob && a.top_logprobs == 0;
  };
  for (int row = 0; row < kRows; ++row) {
    const float nearest = std::fmin(std::fmax(shares[row], 0.0F), 1.0F);
    const DrawSettings settings{std::fmin(std::fmax(temperatures[row], 0.0F), FLT_MAX),
                                static_cast<std::size_t>(std::max<std::int64_t>(counts[row], 0)),
                                nearest, nearest};
    require(is_same(draws[row], make_draw(settings, counts[row], 0)) &&
                is_same(shared[row], make_draw({0.5F, 3, 0.9F, 0.1F}, 77, row)),
            "the draw of row " + std::to_string(row));
  }
}

/// The logits that need not be touched do not exist, which only a sanitizer can notice.
void touch_only_what_is_needed(Processor& processor) {
  constexpr int kPresent = 96;
  constexpr int kWidth = 4096;
  for (const LogitType type : kTypes) {
    Matrix logits(type, 1, kPresent, 0, 0);
    std::vector<float> values(kPresent);
    values[40] = 9;
    values[70] = 8;
    logits.fill(0, values);
    Words all_but_one(words_for(kWidth), ~0U);
    all_but_one[1] = ~(1U << 8U);
    Words the_start(words_for(kWidth));
    std::fill_n(the_start.begin(), words_for(kPresent), ~0U);
    std::vector<Draw> draws = {make_draw({.temperature = 0.01F, .top_k = 5, .top_p = 0.9F}, 1, 1)};
    std::vector<Choice> choices(1);

    Logits wide = logits.lend(processor);
    wide.width = kWidth;
    processor.kernels().apply({wide, {processor.lend(all_but_one), kWidth / kWordBits}, {1}});
    processor.kernels().sample({wide,
                                {processor.lend(the_start), kWidth / kWordBits},
                                {1},
                                processor.lend(draws),
                                processor.lend(choices)});
    processor.collect();
    require_choice(choices[0], {70}, logits.name());
  }
}

/// Token 600 is the likeliest of all, and is masked. The expected odds are worked out by hand.
void follow_the_distribution(Processor& processor) {
  constexpr std::array kTokens = {3, 130, 131, 690};
  constexpr std::array kModel = {2.0, 4.0, 1.0, 3.0};
  const std::vector<std::pair<DrawSettings, std::array<double, 4>>> table = {
      {{}, kModel},
      {{.temperature = 0.5F}, {4, 16, 1, 9}},
      {{.top_k = 2}, {0, 4, 0, 3}},
      {{.top_p = 0.75F}, {2, 4, 0, 3}},
      {{.min_p = 0.4F}, {2, 4, 0, 3}},
      {{.top_k = 3, .top_p = 0.75F}, {0, 4, 0, 3}},
      {{.temperature = 0.5F, .top_p = 0.75F}, {0, 16, 0, 9}},
      {{.temperature = 0.5F, .min_p = 0.4F}, {0, 16, 0, 9}},
      {{.top_p = 0.5F, .min_p = 0.6F}, {0, 4, 0, 3}},
  };
  std::vector<float> logits(700, -50.0F);
  for (std::size_t i = 0; i < kTokens.size(); ++i)
    logits[kTokens[i]] = std::log(static_cast<float>(kModel[i]));
  logits[600] = 9;
  Words mask(words_for(logits.size()), ~0U);
  mask[600 / kWordBits] = 0;

  for (int line = 0; const auto& [settings, odds] : table) {
    std::vector<Draw> draws(processor.draws);
    // Neighbouring seeds, and neighbouring steps, must both be independent.
    for (int i = 0; i < processor.draws; ++i) draws[i] = make_draw(settings, i / 100, i % 100);
    std::vector<Choice> choices(draws.size());
    processor.kernels().sample(
        {{processor.lend(logits), LogitType::kFloat32, processor.draws, 700, 0},
         {processor.lend(mask), static_cast<int>(mask.size()), 0},
         {processor.draws},
         processor.lend(draws),
         processor.lend(choices)});
    processor.collect();

    double chi_square = 0;
    std::ptrdiff_t possible = 0;
    for (std::size_t i = 0; i < kTokens.size(); ++i) {
      if (odds[i] == 0) continue;
      const double expected = processor.draws * odds[i] / std::reduce(odds.begin(), odds.end());
      const auto count = std::ranges::count(choices, kTokens[i], &Choice::token);
      chi_square += std::pow(static_cast<double>(count) - expected, 2) / expected;
      possible += count;
    }
    const std::string where = "line " + std::to_string(line++) + " of the table";
    require(possible == processor.draws, where + ": a token was drawn that has no chance");
    // Chance alone exceeds this once in 10,000 times, with three degrees of freedom.
    require(chi_square < 21.1, where + ": chi-square is " + std::to_string(chi_square));
  }
}

/// The sets and lists that recipes point into. They change in place, as when memory is reused.
class Pantry {
 public:
  Pantry(int width, Random& random) : width_(width), random_(random), sets_(6), tokens_(600) {
    for (TokenSet& set : sets_) set = random.mask(words_for(width));
    for (std::int32_t& token : tokens_) token = random.below(width);
  }

  void change() {
    sets_[random_.below(sets_.size())][random_.below(words_for(width_))] ^= random_.bits();
    tokens_[random_.below(tokens_.size())] = random_.below(width_);
  }

  std::int32_t listed_token() { return tokens_[random_.below(tokens_.size())]; }

  /// Also writes the mask, one token at a time.
  Recipe recipe(Words& mask) {
    Recipe recipe;
    Words forbidden(words_for(width_));
    mask.assign(words_for(width_), 0);
    maybe_forbid(recipe, forbidden);
    for (int terms = random_.one_of({1, 1, 2, 3, 6}); terms > 0; --terms) {
      const Words term = add_term(recipe);
      for (std::size_t i = 0; i < mask.size(); ++i) mask[i] |= term[i];
      maybe_forbid(recipe, forbidden);
      if (terms > 1 || random_.below(4) == 0) recipe.begin_term();
    }
    for (std::size_t i = 0; i < mask.size(); ++i) mask[i] &= ~forbidden[i];
    return recipe;
  }

 private:
  /// Returns the term's own mask.
  Words add_term(Recipe& recipe) {
    Words mask(words_for(width_));
    for (int bases = random_.below(3); bases > 0; --bases) {
      Recipe::Base base{&sets_[random_.below(sets_.size())]};
      // Plain bases often repeat, within a term and between terms.
      if (random_.below(3) != 0) base = {base.all, filter(), {filter(), filter()}};
      recipe.add(base);
      for (std::size_t i = 0; i < mask.size(); ++i) mask[i] |= base.word(i);
    }
    for (int singles = random_.one_of({0, 0, 0, 2, 30, 200}); singles > 0; --singles) {
      const int token = random_.below(width_);
      recipe.add(token);
      set(mask, token, true);
    }
    for (int patches = random_.one_of({0, 1, 1, 2, 6, 6, 40}); patches > 0; --patches) {
      const Recipe::Tokens tokens = list();
      const bool allows = random_.below(3) != 0;
      allows ? recipe.allow(tokens) : recipe.deny(tokens);
      for (const std::int32_t token : tokens) set(mask, token, allows);
    }
    return mask;
  }

  void maybe_forbid(Recipe& recipe, Words& forbidden) {
    if (random_.below(5) != 0) return;
    const Recipe::Tokens tokens = list();
    recipe.forbid(tokens);
    for (const std::int32_t token : tokens) set(forbidden, token, true);
  }

  /// One list often ends where the next starts, which lets a recipe join them.
  Recipe::Tokens list() {
    return std::span(tokens_).subspan(50 * random_.below(8), random_.one_of({0, 1, 2, 50, 200}));
  }

  const TokenSet* filter() {
    return random_.below(2) == 0 ? nullptr : &sets_[random_.below(sets_.size())];
  }

  static void set(Words& mask, int token, bool allowed) {
    std::uint32_t& word = mask[token / kWordBits];
    word = (word & ~(1U << token % kWordBits)) | (allowed ? 1U : 0U) << token % kWordBits;
  }

  int width_;
  Random& random_;
  std::vector<TokenSet> sets_;
  std::vector<std::int32_t> tokens_;
};

void check_step(Processor& processor, BatchSampler& sampler, Pantry& pantry, Matrix logits,
                Random& random) {
  const int rows = logits.shape.rows;
  std::vector<Recipe> recipes(rows);
  std::vector<RowPlan> plans(rows);
  std::vector<std::vector<Adjustment>> adjustments(rows);
  std::vector<Sorted> expected(rows);
  Matrix masked = logits;
  for (int row = 0; row < rows; ++row) {
    Words mask;
    recipes[row] = pantry.recipe(mask);
    plans[row].mask = &recipes[row];
    for (int tries = 0; tries < 20; ++tries) {
      const int token = tries % 2 == 0 ? pantry.listed_token() : random.below(logits.shape.width);
      require(
          recipes[row].allows(token) == ((mask[token / kWordBits] >> token % kWordBits & 1U) != 0),
          "a recipe is wrong about one token");
    }
    const std::vector<float> values = logits.fill(row, random.logits(logits.shape.width));
    masked.fill(row, values);
    if (random.below(3) == 0) {
      RowPlan& plan = plans[row];
      plan.adjustments = adjustments[row] = random.adjustments(logits.shape.type, values);
      plan.penalties = random.penalties();
      expected[row] = sample_by_sorting(values, mask, plan.draw.emplace(random.draw()),
                                        plan.adjustments, plan.penalties);
    } else {
      masked.mask_one_by_one(row, mask);
    }
  }
  sampler.prepare(plans);
  recipes.clear();
  adjustments.clear();
  pantry.change();
  if (random.below(8) == 0) return;  // As when the model fails.

  std::vector<Choice> choices(rows);
  std::vector<TopLogprobs> top(rows);
  Logits part = logits.lend(processor);
  for (int first = 0; first < rows; first += part.rows) {
    part.rows = 1 + random.below(rows - first);
    sampler.run(part, first, std::span(choices).subspan(first, part.rows),
                std::span(top).subspan(first, part.rows));
    part.data = static_cast<std::byte*>(part.data) + part.rows * part.stride * size_of(part.type);
  }
  processor.collect();
  require(logits.bytes == masked.bytes, logits.name() + ": wrong logits");
  for (int row = 0; row < rows; ++row) {
    require_sorted(choices[row], top[row], expected[row], logits.name());
  }
}

void run_steps_from_recipes(Processor& processor) {
  constexpr int kWidth = 3001;
  Random random(4);
  Pantry pantry(kWidth, random);
  // Pools that hold nothing, no set, a few sets, and everything.
  for (const std::size_t pool_bytes : {0, 300, 2000, 1 << 20}) {
    const auto sampler = processor.sampler(
        6, words_for(kWidth),
        {pool_bytes, pool_bytes == 2000 ? Launch::kSplitRows : Launch::kBlockPerRow});
    for (int step = 0; step < 20; ++step) {
      const int rows = 1 + random.below(6);
      check_step(processor, *sampler, pantry, {kTypes[step % 3], rows, kWidth, 1, 2}, random);
    }
  }
}

/// The rows are wide enough that their recipes are shorter than bitmasks, and so travel as they
/// are.
void expand_unions_of_terms(Processor& processor) {
  constexpr int kWidth = 20'001;
  constexpr int kRows = 6;
  Random random(5);
  Pantry pantry(kWidth, random);
  const auto sampler = processor.sampler(kRows, words_for(kWidth), {1 << 20});
  for (int step = 0; step < 30; ++step) {
    check_step(processor, *sampler, pantry, {LogitType::kFloat32, kRows, kWidth, 0, 0}, random);
  }
}

class CpuProcessor final : public Processor {
 public:
  explicit CpuProcessor(InstructionSet set) : kernels_(cpu_kernels(set)) {}

  Kernels& kernels() override { return *kernels_; }
  std::unique_ptr<BatchSampler> sampler(std::size_t rows, std::size_t mask_words,
                                        const DeviceOptions& /*options*/) override {
    return BatchSampler::on_cpu(rows, mask_words);
  }
  void collect() override {}

 private:
  void* lend_bytes(std::span<std::byte> bytes) override { return bytes.data(); }

  std::unique_ptr<Kernels> kernels_;
};

}  // namespace

std::unique_ptr<Processor> cpu_processor(InstructionSet set) {
  return std::make_unique<CpuProcessor>(set);
}

std::span<const Case> cases() {
  static constexpr auto kCases = std::to_array<Case>({
      {"ApplyAtEveryWidthAndAlignment", apply_at_every_width_and_alignment},
      {"ApplyToRowsInReverse", apply_to_rows_in_reverse},
      {"ApplyToMoreRowsThanAGridHas", apply_to_more_rows_than_a_grid_has},
      {"SampleAsAFullSortDoes", sample_as_a_full_sort_does},
      {"SampleWideRows", sample_wide_rows},
      {"SampleSplitRows", sample_split_rows},
      {"SampleWithAdjustments", sample_with_adjustments},
      {"MakeDrawsFromSettings", make_draws_from_settings},
      {"TouchOnlyWhatIsNeeded", touch_only_what_is_needed},
      {"FollowTheDistribution", follow_the_distribution},
      {"RunStepsFromRecipes", run_steps_from_recipes},
      {"ExpandUnionsOfTerms", expand_unions_of_terms},
  });
  return kCases;
}

}  // namespace maskwright::kernels
