// The phases follow one another like this:
//
//   [Opener -> Thinking ->] Answer [-> Body -> Sequel [-> Body -> Sequel]...]
//
// Each holds back the tokens that those after it need, so the output always closes in time. An
// answer and the openings of sections run side by side until a token tells them apart, and the text
// is held back until then.
#include "engine/generation/guide/phase.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "engine/matcher_access.h"

namespace maskwright::generation {
namespace {

[[noreturn]] void refuse(TokenId token) {
  throw Error(ErrorCode::kInternal,
              "the constraint refused token " + std::to_string(token) + ", which its mask allowed");
}

fsm::Sequence& sequence_of(Matcher& matcher) { return engine::MatcherAccess::sequence(matcher); }

void offer_matcher(Matcher& matcher, std::size_t left, Offer& offer) {
  if (is_limited(left)) sequence_of(matcher).set_tokens_left(left);
  offer.base = engine::MatcherAccess::recipe(matcher);
  offer.budget_binds = matcher.budget_binds();
}

void offer_markers(const Markers& markers, std::size_t left, Offer& offer) {
  offer.budget_binds = markers.add_continuations(left, offer.allowed) || offer.budget_binds;
}

std::unique_ptr<Phase> start_body(const Plot& plot, const Markers& openings, std::size_t number,
                                  Written& written);

Document body_document(const Plot& plot, Matcher& matcher, std::size_t number, std::size_t kind) {
  return {&sequence_of(matcher), SectionText{number, kind}, (*plot.first_openings)[kind].reserve};
}

/// After a section: the end, or the way into another.
class Sequel final : public Phase {
 public:
  Sequel(const Plot& plot, std::size_t number, std::size_t kind, Matcher body)
      : plot_(&plot), number_(number), kind_(kind), body_(std::move(body)) {
    if (number + 1 < plot.sections.max_count) openings_ = plot.later_openings;
  }

  void offer(std::size_t left, Offer& offer) override {
    if (openings_) offer_markers(*openings_, left, offer);
  }

  std::unique_ptr<Phase> accept(TokenId token, std::size_t left, Written& written) override {
    if (!openings_ || !openings_->push(plot_->tokens->symbols(token), left, false).empty()) {
      refuse(token);
    }
    return start_body(*plot_, *openings_, number_ + 1, written);
  }

  std::string forced_bytes(std::size_t /*left*/) override {
    return may_end() ? "" : openings_->forced_bytes();
  }

  bool may_end() const override { return !openings_ || openings_->held().empty(); }
  bool fits(std::size_t left) override { return (may_end() ? 1 : openings_->cost()) <= left; }

  std::optional<Document> document() override {
    if (!may_end()) return std::nullopt;
    return body_document(*plot_, body_, number_, kind_);
  }

 private:
  const Plot* plot_;
  // Of the section that it follows:
  std::size_t number_;
  std::size_t kind_;
  Matcher body_;

  std::optional<Markers> openings_;
};

/// A section's body, and its closing marker.
class Body final : public Phase {
 public:
  Body(const Plot& plot, std::size_t number, std::size_t kind, Matcher matcher)
      : plot_(&plot),
        number_(number),
        kind_(kind),
        matcher_(std::move(matcher)),
        closing_(plot.closings[kind]) {
    find_bridges();
  }

  void offer(std::size_t left, Offer& offer) override {
    if (!is_closing()) {
      offer_matcher(matcher_, left - reserve(), offer);
      for (const Bridge& bridge : bridges_) {
        if (offer.base.allows(bridge.head) && crosses(bridge, left)) {
          offer.allowed.push_back(bridge.token);
        }
      }
    }
    if (matcher_.can_finish()) offer_markers(closing_, left, offer);
  }

  std::unique_ptr<Phase> accept(TokenId token, std::size_t left, Written& written) override {
    const auto take = [&](TokenId part) {
      if (is_closing() || !matcher_.accept(part)) return false;
      written.section = {number_, kind_, std::string(plot_->tokens->vocabulary().bytes(part))};
      written.is_in_document = true;
      return true;
    };
    if (take(token)) return nullptr;
    Symbols rest = plot_->tokens->symbols(token);
    for (const Bridge& bridge : bridges_) {
      if (bridge.token == token && !is_closing() && crosses(bridge, left) && take(bridge.head)) {
        rest = bridge.tail;
        break;
      }
    }
    if (!matcher_.can_finish() || !closing_.push(rest, left, false).empty()) refuse(token);
    if (!closing_.arrival()) return nullptr;
    return std::make_unique<Sequel>(*plot_, number_, kind_, std::move(matcher_));
  }

  bool fits(std::size_t left) override {
    if (is_closing()) return closing_.cost() <= left;
    return left > reserve() && sequence_of(matcher_).fits(left - reserve());
  }

  std::optional<Document> document() override {
    return body_document(*plot_, matcher_, number_, kind_);
  }

  std::string forced_bytes(std::size_t /*left*/) override {
    return is_closing() ? closing_.forced_bytes() : matcher_.forced_bytes();
  }

 private:
  /// A token such as `"}}\n`, whose head can end the body and whose tail begins the marker. Models
  /// close their calls with these, and without them would rather let a string run on.
  struct Bridge {
    TokenId token;
    TokenId head;
    Symbols tail;
  };

  bool is_closing() const { return !closing_.held().empty(); }
  std::size_t reserve() const { return (*plot_->first_openings)[kind_].reserve; }

  void find_bridges() {
    const ModelTokens& tokens = *plot_->tokens;
    const std::string marker = leading_bytes(closing_[0].symbols);
    for (const TokenId token : tokens.past_a_bracket()) {
      const std::string_view bytes = tokens.vocabulary().bytes(token);
      for (std::size_t cut = 1; cut < bytes.size(); ++cut) {
        const bool follows_bracket = bytes[cut - 1] == '}' || bytes[cut - 1] == ']';
        if (!follows_bracket || !marker.starts_with(bytes.substr(cut))) continue;
        if (const std::optional<TokenId> head = tokens.spelled(bytes.substr(0, cut))) {
          bridges_.push_back({token, *head, symbols_of_bytes(bytes.substr(cut))});
        }
      }
    }
  }

  bool crosses(const Bridge& bridge, std::size_t left) {
    if (!matcher_.accept(bridge.head)) return false;
    const bool is_complete = matcher_.can_finish();
    matcher_.rollback(1);
    return is_complete && closing_.continues(bridge.tail, left);
  }

  const Plot* plot_;
  std::size_t number_;
  std::size_t kind_;
  Matcher matcher_;
  Markers closing_;
  std::vector<Bridge> bridges_;
};

/// Null until `openings` has arrived.
std::unique_ptr<Phase> start_body(const Plot& plot, const Markers& openings, std::size_t number,
                                  Written& written) {
  if (!openings.arrival()) return nullptr;
  const auto [kind, overhang] = *openings.arrival();
  Matcher matcher = openings[kind].body->matcher();
  written.section = {number, kind, ""};
  if (overhang) {
    if (!matcher.accept(*overhang)) refuse(*overhang);
    written.section->text = plot.tokens->vocabulary().bytes(*overhang);
    written.is_in_document = true;
  }
  return std::make_unique<Body>(plot, number, kind, std::move(matcher));
}

/// The answer, free or constrained, beside the ways into a first section.
class Answer final : public Phase {
 public:
  explicit Answer(const Plot& plot)
      : plot_(&plot), is_open_(!plot.sections.required), openings_(plot.first_openings) {
    if (!plot.constraint || !is_open_) return;
    matcher_ = plot.constraint->matcher();
    if (plot.has_stop_strings) unbudgeted_ = plot.constraint->matcher();
  }

  void offer(std::size_t left, Offer& offer) override {
    if (is_free(left)) {
      offer.base.add({&plot_->tokens->unconstrained()});
      if (openings_) openings_->add_misfits(left, offer.denied);
      return;
    }
    if (is_open_) offer_matcher(*matcher_, left, offer);
    if (openings_) offer_markers(*openings_, left, offer);
  }

  std::unique_ptr<Phase> accept(TokenId token, std::size_t left, Written& written) override {
    const bool was_free = is_free(left);
    Symbols text = plot_->tokens->symbols(token);
    if (matcher_ && is_open_) written.is_in_document = is_open_ = follow(token);
    if (openings_) {
      const bool anywhere = was_free && plot_->sections.follow_text;
      text = openings_->push(text, left, anywhere);
      if (was_free && openings_->is_triggered()) is_open_ = false;
      if (openings_->held().empty() && !anywhere) openings_.reset();
    }
    if (!is_open_ && !openings_) refuse(token);
    written.answer = plot_->tokens->text(text, plot_->names_controls);
    return openings_ ? start_body(*plot_, *openings_, 0, written) : nullptr;
  }

  bool fits(std::size_t left) override {
    if (is_free(left) && (!openings_ || openings_->held().empty())) return true;
    if (is_open_ && matcher_ && sequence_of(*matcher_).fits(left)) return true;
    return openings_ && openings_->cost() <= left;
  }

  std::optional<Document> document() override {
    if (!matcher_ || !is_open_) return std::nullopt;
    return Document{&sequence_of(*matcher_)};
  }

  std::string forced_bytes(std::size_t /*left*/) override {
    if (!is_open_) return openings_->forced_bytes();
    return matcher_ && !openings_ ? matcher_->forced_bytes() : "";
  }

  bool is_free(std::size_t /*left*/) const override { return is_open_ && !matcher_; }
  bool may_end() const override { return is_open_ && (!matcher_ || matcher_->can_finish()); }

  bool may_end_after(std::size_t length) const override {
    if (!unbudgeted_) return true;
    const Vocabulary& vocabulary = plot_->tokens->vocabulary();
    std::size_t kept_tokens = accepted_.size();
    std::size_t kept_bytes = accepted_bytes_;
    std::string_view split_token;
    while (kept_bytes > length) {
      split_token = vocabulary.bytes(accepted_[--kept_tokens]);
      kept_bytes -= split_token.size();
    }
    Matcher probe = unbudgeted_->fork();
    probe.rollback(accepted_.size() - kept_tokens);
    for (const char byte : split_token.substr(0, length - kept_bytes)) {
      const std::optional<TokenId> token = plot_->tokens->spelled({&byte, 1});
      if (!token || !probe.accept(*token)) return false;
    }
    return probe.can_finish();
  }

  void flush(Written& written) override {
    if (!is_open_ || !openings_) return;
    written.answer += plot_->tokens->text(openings_->release(), plot_->names_controls);
  }

 private:
  bool follow(TokenId token) {
    if (!matcher_->accept(token)) return false;
    if (!unbudgeted_) return true;
    if (!unbudgeted_->accept(token)) refuse(token);
    accepted_.push_back(token);
    accepted_bytes_ += plot_->tokens->vocabulary().bytes(token).size();
    return true;
  }

  const Plot* plot_;
  bool is_open_;  ///< Whether the text so far can be an answer.
  std::optional<Matcher> matcher_;
  std::optional<Markers> openings_;  ///< While a section can still begin.

  // A stop string can begin inside a token. To judge the text before it, that token's first bytes
  // are fed one at a time, which takes more tokens than a budget may have left.
  std::optional<Matcher> unbudgeted_;
  std::vector<TokenId> accepted_;
  std::size_t accepted_bytes_ = 0;
};

class Thinking final : public Phase {
 public:
  Thinking(const Plot& plot, std::size_t left)
      : plot_(&plot), end_(plot.thinking_end()), least_left_(end_.cost()) {
    const std::size_t spare = left - least_left_;
    least_left_ += spare - std::min(spare, plot.reasoning->max_tokens.value_or(spare / 2));
  }

  void offer(std::size_t left, Offer& offer) override {
    if (is_free(left)) {
      offer.base.add({&plot_->tokens->unconstrained()});
      end_.add_misfits(left, offer.denied);
      return;
    }
    offer_markers(end_, left, offer);
    is_cut_short_ = is_cut_short_ || !end_.is_triggered();
    offer.budget_binds = is_cut_short_;
  }

  std::unique_ptr<Phase> accept(TokenId token, std::size_t left, Written& written) override {
    const Symbols text = end_.push(plot_->tokens->symbols(token), left, is_free(left));
    written.reasoning = plot_->tokens->text(text, plot_->names_controls);
    return end_.arrival() ? std::make_unique<Answer>(*plot_) : nullptr;
  }

  std::string forced_bytes(std::size_t left) override {
    return is_free(left) ? "" : end_.forced_bytes();
  }

  bool is_free(std::size_t left) const override {
    return left > least_left_ && !end_.is_triggered();
  }
  bool is_thinking() const override { return true; }
  bool fits(std::size_t /*left*/) override { return true; }  // It always has its budget.

  void flush(Written& written) override {
    if (end_.is_triggered()) return;
    written.reasoning += plot_->tokens->text(end_.release(), plot_->names_controls);
  }

 private:
  const Plot* plot_;
  Markers end_;
  std::size_t least_left_;  ///< With no more than this left, the thinking must end.
  bool is_cut_short_ = false;
};

Markers thinking_begin(const Plot& plot) {
  return {*plot.tokens,
          {{.symbols = plot.tokens->parse(plot.reasoning->begin),
            .reserve = plot.thinking_end().cost()}}};
}

/// Opens the think block, where the prompt has not.
class Opener final : public Phase {
 public:
  explicit Opener(const Plot& plot) : plot_(&plot), begin_(thinking_begin(plot)) {}

  void offer(std::size_t left, Offer& offer) override { offer_markers(begin_, left, offer); }

  std::unique_ptr<Phase> accept(TokenId token, std::size_t left, Written& /*written*/) override {
    if (!begin_.push(plot_->tokens->symbols(token), left, false).empty()) refuse(token);
    return begin_.arrival() ? std::make_unique<Thinking>(*plot_, left - 1) : nullptr;
  }

  std::string forced_bytes(std::size_t /*left*/) override { return begin_.forced_bytes(); }
  bool is_thinking() const override { return true; }
  bool fits(std::size_t /*left*/) override { return true; }  // It always has its budget.

 private:
  const Plot* plot_;
  Markers begin_;
};

void check_markers(const GenerationRequest& request) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw Error(ErrorCode::kInvalid, rule);
  };
  const Sections& sections = request.sections;
  require(!request.reasoning || !request.reasoning->end.empty(), "reasoning needs an end marker");
  require(!sections.required || !sections.kinds.empty(),
          "a section is required, but none is given");
  require(sections.max_count > 0, "max_count must be at least 1");
  for (const Section& section : sections.kinds) {
    require(!section.trigger.empty() && section.begin.starts_with(section.trigger),
            "a section must begin with its trigger, which cannot be empty");
    require(!section.end.empty(), "a section needs an end marker");
  }
}

}  // namespace

Plot::Plot(const ModelTokens& model_tokens, const GenerationRequest& request)
    : tokens(&model_tokens),
      constraint(request.constraint),
      reasoning(request.reasoning),
      sections(request.sections),
      has_stop_strings(!request.stop.empty()),
      names_controls(!request.skip_special_tokens) {
  check_markers(request);
  if (sections.kinds.empty()) return;
  std::vector<Marker> first;
  std::vector<Marker> later;
  for (const Section& section : sections.kinds) {
    closings.emplace_back(*tokens,
                          std::vector{Marker{.symbols = tokens->parse(section.end), .reserve = 1}});
    // The body's budget already counts the end token.
    first.push_back({tokens->parse(section.begin), tokens->parse(section.trigger).size(),
                     section.constraint, closings.back().cost() - 1});
    later.push_back(first.back());
    later.back().symbols.insert(0, tokens->parse(sections.separator));
  }
  first_openings.emplace(*tokens, std::move(first));
  if (sections.max_count > 1) later_openings.emplace(*tokens, std::move(later));
}

std::size_t Plot::answer_cost() const {
  if (sections.required) return first_openings->cost();
  return constraint ? constraint->min_tokens() : 1;
}

std::size_t Plot::cost() const { return reasoning ? thinking_begin(*this).cost() : answer_cost(); }

Markers Plot::thinking_end() const {
  const Symbols end = tokens->parse(reasoning->end);
  return {*tokens,
          {{.symbols = end + tokens->parse(reasoning->gap),
            .trigger = end.size(),
            .reserve = answer_cost()}}};
}

std::unique_ptr<Phase> first_phase(const Plot& plot, std::size_t budget) {
  if (!plot.reasoning) return std::make_unique<Answer>(plot);
  if (plot.reasoning->begin.empty()) return std::make_unique<Thinking>(plot, budget);
  return std::make_unique<Opener>(plot);
}

}  // namespace maskwright::generation
