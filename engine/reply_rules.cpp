// A reply is
//
//   [begin thought end gap]  (answer | [free text] section (separator section)*)
//
// The constraints of the answer and the sections are compiled already, and become its leaves.
#include "engine/reply_rules.h"

#include <map>

#include "fsm/rules/vocabulary_names.h"
#include "grammar/notations/styles.h"
#include "grammar/rules/symbols.h"
#include "maskwright/error.h"

namespace maskwright::engine {
namespace {

using grammar::Rules;
using grammar::StateId;
using Kind = grammar::Edge::Kind;

void check_markers(const ReplyParts& parts) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw Error(ErrorCode::kInvalid, rule);
  };
  const Sections& sections = parts.sections;
  require(!parts.reasoning || !parts.reasoning->end.empty(), "reasoning needs an end marker");
  require(!sections.required || !sections.kinds.empty(),
          "a section is required, but none is given");
  require(sections.max_count > 0, "max_count must be at least 1");
  for (const Section& section : sections.kinds) {
    require(!section.trigger.empty() && section.begin.starts_with(section.trigger),
            "a section must begin with its trigger, which cannot be empty");
    require(!section.end.empty(), "a section needs an end marker");
  }
}

class ReplyBuilder {
 public:
  ReplyBuilder(const ReplyParts& parts, std::shared_ptr<const fsm::TokenTables> tables,
               const AutomatonOf& automaton_of)
      : parts_(parts), tables_(std::move(tables)), automaton_of_(automaton_of) {}

  std::shared_ptr<fsm::RulesAutomaton> build() && {
    const StateId start = parts_.reasoning ? add_reasoning(*parts_.reasoning) : Rules::kStart;
    const Sections& sections = parts_.sections;
    std::vector<StateId> openings;
    if (sections.required || parts_.answer || !sections.follow_text)
      openings.assign(sections.kinds.size(), builder_.then(start, Kind::kEmpty));
    if (!sections.required) {
      const StateId answer = mark(start, true, reply_spans::kAnswer);
      if (parts_.answer) {
        add_constraint(answer, Rules::kFinal, *parts_.answer);
      } else if (sections.follow_text) {
        openings = add_free_answer(answer);
      } else {
        add_untriggered_answer(answer);
      }
    }
    add_sections(openings);
    return std::make_shared<fsm::RulesAutomaton>(tables_, std::move(builder_).finish(),
                                                 std::move(leaves_),
                                                 fsm::JsonAutomaton::kDefaultMaskBytes, parsers_);
  }

 private:
  StateId mark(StateId from, bool opens, std::string_view name) {
    return builder_.then(from, Kind::kMark,
                         builder_.mark(opens, builder_.string(std::string(name)), ""));
  }

  /// Free text up to a trigger. Nobody parses a reply's text again, so where a trigger is a control
  /// token, ordinary tokens may spell its name.
  grammar::RulesBuilder::Dispatch add_text(StateId from, std::span<const std::string> triggers,
                                           grammar::TextRule text) {
    std::vector<std::string> spelled;
    std::vector<bool> is_token;
    for (const std::string& trigger : triggers) {
      const std::string symbols = builder_.symbols(trigger);
      is_token.push_back(symbols.size() == grammar::kTokenSymbolSize &&
                         grammar::starts_with_token(symbols));
      if (is_token.back()) {
        text.excluded.push_back(grammar::first_token(symbols));
      } else {
        spelled.push_back(trigger);
      }
    }
    grammar::RulesBuilder::Dispatch dispatch =
        builder_.add_dispatch(from, spelled, {}, std::move(text));
    for (std::size_t i = 0; i < triggers.size(); ++i) {
      if (is_token[i])
        dispatch.triggered.insert(dispatch.triggered.begin() + static_cast<std::ptrdiff_t>(i),
                                  dispatch.after_text);
    }
    return dispatch;
  }

  StateId add_reasoning(const Reasoning& reasoning) {
    StateId at = mark(Rules::kStart, true, reply_spans::kReasoning);
    at = builder_.then_literal(at, builder_.symbols(reasoning.begin));
    at = add_text(mark(at, true, reply_spans::kThought), {&reasoning.end, 1}, {}).triggered[0];
    at = builder_.then_literal(mark(at, false, reply_spans::kThought),
                               builder_.symbols(reasoning.end) + builder_.symbols(reasoning.gap));
    return mark(at, false, reply_spans::kReasoning);
  }

  /// Returns the state from which each kind of section opens.
  std::vector<StateId> add_free_answer(StateId from) {
    std::map<std::string, std::size_t> places;
    std::vector<std::string> triggers;
    for (const Section& section : parts_.sections.kinds) {
      if (places.try_emplace(section.trigger, triggers.size()).second)
        triggers.push_back(section.trigger);
    }
    grammar::RulesBuilder::Dispatch dispatch = add_text(from, triggers, {.may_be_cut_off = true});
    builder_.add_edge(dispatch.after_text, Rules::kFinal);
    for (StateId& state : dispatch.triggered) state = mark(state, false, reply_spans::kAnswer);
    std::vector<StateId> openings;
    for (const Section& section : parts_.sections.kinds)
      openings.push_back(dispatch.triggered[places[section.trigger]]);
    return openings;
  }

  void add_untriggered_answer(StateId from) {
    std::vector<std::string> triggers;
    for (const Section& section : parts_.sections.kinds)
      triggers.push_back(grammar::kAnchor + section.trigger);
    builder_.add_text(from, Rules::kFinal, {},
                      {.banned = builder_.scanner(triggers),
                       .is_anchored = !triggers.empty(),
                       .may_be_cut_off = true});
  }

  void add_sections(std::vector<StateId> openings) {
    const Sections& sections = parts_.sections;
    // A count that the tokens cannot reach needs no counting.
    const bool loops = sections.max_count >= parts_.max_tokens && sections.max_count > 1;
    std::string separator;
    StateId after = builder_.add_state();
    for (std::size_t count = 0; count < (loops ? 2 : sections.max_count) && !openings.empty();
         ++count) {
      if (count > 0 && !loops) after = builder_.add_state();
      for (std::size_t kind = 0; kind < openings.size(); ++kind)
        add_section(openings[kind], after, separator, kind);
      builder_.add_edge(after, Rules::kFinal);
      openings.assign(openings.size(), after);
      separator = builder_.symbols(sections.separator);
    }
  }

  void add_section(StateId from, StateId to, const std::string& separator, std::size_t kind) {
    const Section& section = parts_.sections.kinds[kind];
    const std::string name = std::to_string(kind);
    const StateId begun = builder_.then_literal(from, separator + builder_.symbols(section.begin));
    const StateId written = builder_.add_state();
    add_constraint(mark(begun, true, name), written, section.constraint);
    builder_.add_literal(mark(written, false, name), to, builder_.symbols(section.end));
  }

  void add_constraint(StateId from, StateId to, const Constraint& constraint) {
    const std::shared_ptr<const fsm::Automaton> automaton = automaton_of_(constraint);
    const auto first_leaf = static_cast<std::uint32_t>(leaves_.size());
    if (const auto* tag = dynamic_cast<const fsm::RulesAutomaton*>(automaton.get())) {
      leaves_.insert(leaves_.end(), tag->leaves().begin(), tag->leaves().end());
      parsers_.insert(parsers_.end(), tag->parsers().begin(), tag->parsers().end());
      return builder_.add_rules(from, to, tag->rules(), first_leaf);
    }
    leaves_.push_back(std::static_pointer_cast<const fsm::JsonAutomaton>(automaton));
    builder_.add_edge(from, to, Kind::kValue, builder_.value({first_leaf, json_style_}));
  }

  const ReplyParts& parts_;
  std::shared_ptr<const fsm::TokenTables> tables_;
  const AutomatonOf& automaton_of_;
  fsm::VocabularyNames names_{*tables_};
  grammar::WorkMeter work_;
  grammar::RulesBuilder builder_{names_, work_};
  StateId json_style_ = add_style(*grammar::style_named("json"), grammar::kUnbounded, builder_);
  std::vector<fsm::RulesAutomaton::Leaf> leaves_;
  fsm::RulesAutomaton::Parsers parsers_;
};

}  // namespace

std::shared_ptr<fsm::RulesAutomaton> compile_reply(const ReplyParts& parts,
                                                   std::shared_ptr<const fsm::TokenTables> tables,
                                                   const AutomatonOf& automaton_of) {
  check_markers(parts);
  return ReplyBuilder(parts, std::move(tables), automaton_of).build();
}

}  // namespace maskwright::engine
